export const reviewCodes = {};
