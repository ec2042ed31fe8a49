export const catalogCodes = {};
