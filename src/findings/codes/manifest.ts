export const manifestCodes = {
  LAUNCH_MISSING: "A transport has no launch block.",
};
