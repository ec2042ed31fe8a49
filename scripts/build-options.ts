const { REGISTRY_ROOT, SITE_URL, OUT_DIR } = process.env;

/** What `npm run build` and `npm start` take from the environment. An empty variable is not set. */
export const buildOptions = {
  root: REGISTRY_ROOT || undefined,
  siteUrl: SITE_URL || undefined,
  out: OUT_DIR || "dist",
};
