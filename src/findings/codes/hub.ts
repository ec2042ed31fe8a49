export const hubCodes = {};
