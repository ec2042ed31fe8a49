export const catalogCodes = {
  BUILD_FOLDER_IN_USE: "The output folder holds something other than an earlier build, or cannot be replaced.",
  BUILD_FAILED: "The site's pages could not be rendered.",
};
