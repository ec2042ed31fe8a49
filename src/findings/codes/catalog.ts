export const catalogCodes = {
  BUILD_FOLDER_IN_USE: "The output folder holds something other than an earlier build.",
  BUILD_FAILED: "The site's pages could not be rendered.",
};
