export const probeCodes = {};
