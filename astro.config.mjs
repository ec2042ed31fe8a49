// `npm run build` runs Astro with this, once it has begun to write the data: see src/catalog/site/renderer.ts.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const address = new URL(
  process.env.SITE_URL ?? JSON.parse(readFileSync(here("registry/settings.json"), "utf8")).site_url,
);

/**
 * Lets the build write the data while the pages compile, tells it which pages there are, and ends when it does.
 * @returns {import("astro").AstroIntegration}
 */
function inStepWithBuild() {
  if (!process.connected) process.exit(1);
  const dataIsWritten = once(process, "message");
  process.once("disconnect", () => process.exit(1));
  /** @type {import("vite").Plugin} The client bundle is the last step before rendering. */
  const wait = {
    name: "wait-for-data",
    apply: (_, { isSsrBuild }) => !isSsrBuild,
    closeBundle: async () => void (await dataIsWritten),
  };
  return {
    name: "in-step-with-build",
    hooks: {
      "astro:config:setup": ({ updateConfig }) => void updateConfig({ vite: { plugins: [wait] } }),
      "astro:build:done": ({ pages }) => {
        const paths = pages.map(({ pathname }) => pathname).filter((path) => path !== "404/");
        return new Promise((resolve) => process.send?.(paths, () => resolve()));
      },
    },
  };
}

/**
 * Astro takes a path that shares no top folder with its root, such as /opt/… beside /home/…, to lie inside the root.
 * Vite's prefix for files outside the root tells it otherwise.
 * @type {import("vite").Plugin}
 */
const sourcesOutsideRoot = {
  name: "sources-outside-root",
  apply: "build",
  load: {
    order: "pre",
    async handler(id) {
      if (id.includes(".astro?astro") && !id.startsWith("/@fs")) return (await this.load({ id: `/@fs${id}` })).code;
    },
  },
};

/** @type {import("astro").AstroUserConfig} */
export default {
  srcDir: here("site"),
  publicDir: here("site/public"),
  outDir: ".cache/pages",
  cacheDir: ".cache/astro",
  site: address.origin,
  base: address.pathname,
  trailingSlash: "always",
  devToolbar: { enabled: false },
  integrations: process.send ? [inStepWithBuild()] : [],
  build: {
    // The content security policy allows no inline style or script, and no `data:` address.
    inlineStylesheets: "never",
    // So that one page renders while others are written.
    concurrency: 16,
  },
  vite: {
    cacheDir: ".cache/vite",
    plugins: [sourcesOutsideRoot],
    build: { assetsInlineLimit: 0, target: "es2022", reportCompressedSize: false },
    // Or Vite would look for a config in the folders above the output.
    css: { postcss: {} },
    worker: { format: "es" },
  },
};
