export const clientsCodes = {};
