export const contractCodes = {};
