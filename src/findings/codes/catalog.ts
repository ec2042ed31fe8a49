export const catalogCodes = {
  BUILD_FOLDER_IN_USE: "The output folder holds something other than an earlier build, or cannot be replaced.",
  BUILD_FAILED: "The site's pages could not be rendered.",
  REGISTRY_FOLDER_IN_USE: "`registry init` would have to overwrite a file.",
  PULL_UNVERIFIED: "An upstream entry's files are missing, or are not those that its index was built from.",
  PULL_LOCAL_ENTRY: "An included name is an entry of your own, or a pulled entry that was edited here.",
  PULL_NOT_UPSTREAM: "The upstream index does not list an included name.",
  PULL_NOT_TAKEN: "The upstream's release is withdrawn, is malware, or is older than the copy here.",
  PULL_NOT_INCLUDED: "An entry was pulled, and no upstream includes it now.",
  PULL_INCLUDED_TWICE: "Two upstreams include the same name.",
};
