export const skillsCodes = {};
