export const packagesCodes = {};
