export const packagesCodes = {
  PACKAGE_NOT_FOUND: "A package is not on its registry.",
  PACKAGE_VERSION_NOT_FOUND: "A package has no such version.",
  PACKAGE_YANKED: "A PyPI release has been withdrawn by its maker.",
  PACKAGE_DEPRECATED: "An npm release is deprecated, and the entry is not.",
  PACKAGE_DIGEST_CHANGED: "A release's digest is not the one that the contract records.",
  PACKAGE_LOOKUP_UNAVAILABLE: "A package's registry gave no usable answer.",
};
