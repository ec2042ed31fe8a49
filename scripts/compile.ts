import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { escapeNonAscii } from "../src/findings/text.ts";
import { generateFormats } from "./generate-formats.ts";
import { generateWordLists } from "./generate-word-lists.ts";
import { writeSiteBuilderPackage } from "./site-builder-package.ts";

await generateFormats();
generateWordLists();

/** A file named `*.entry.ts` is a program of its own, which `programPath` finds. */
const programs = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".entry.ts"))
  .map((file) => ({ in: `src/${file}`, out: basename(file, ".entry.ts") }));

/** These are large and seldom needed, so each is a file of its own: otherwise every command would pay for reading them. */
const APART = new Map([
  ["undici", "undici"],
  ["@modelcontextprotocol/client", "mcp-client"],
  ["@clack/prompts", "prompts"],
  ["@hono/node-server", "hono-server"],
  ["htmlparser2", "html-parser"],
  ["yauzl", "zip"],
  ["./src/formats/generated/word-lists.ts", "word-lists"],
]);
const librariesApart: Plugin = {
  name: "libraries-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^.]|generated/ }, ({ kind, path }) => {
      const name = APART.get(path.replace(/^\.\./, "./src"));
      return name && kind !== "entry-point" ? { path: `./${name}.cjs`, external: true } : undefined;
    }),
};

/** These take milliseconds to load, and most commands that import one never use it. So each loads when it is first used. */
const LAZY =
  /^(tldts|write-file-atomic|semver|jsonc-parser|fastest-levenshtein|(node:)?child_process|node:crypto|node:module)$/;
/** The stand-in has only properties, and a library may call the module itself. Commander does not. */
const OTHER_LIBRARY = /node_modules.(?!commander\b)/;
const lazyLibraries: Plugin = {
  name: "lazy-libraries",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: LAZY }, ({ path, namespace, importer }) =>
      namespace === "lazy" || OTHER_LIBRARY.test(importer) ? undefined : { path, namespace: "lazy" },
    );
    // esbuild copies a module's own properties as it imports it, so the proxy is the prototype.
    onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      resolveDir: ".",
      contents: `let loaded;
        const get = (_, key) => (key === "__esModule" ? undefined : (loaded ??= require("${path}"))[key]);
        module.exports = Object.create(new Proxy({}, { get }));`,
    }));
  },
};

/** The tokenizer's 200,000 words are read sooner as JSON than as code. */
const vocabularyAsJson: Plugin = {
  name: "vocabulary-as-json",
  setup: ({ onLoad }) =>
    onLoad({ filter: /gpt-tokenizer.+bpeRanks/ }, async ({ path }) => {
      const { default: words } = await import(pathToFileURL(path).href);
      return { contents: `export default JSON.parse(${JSON.stringify(JSON.stringify(words))});` };
    }),
};

rmSync("lib", { recursive: true, force: true });
await build({
  entryPoints: [...programs, ...[...APART].map(([name, out]) => ({ in: name, out }))],
  // As deep as a source file, so that `packageRoot` is right in both.
  outdir: "lib/cli",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20.19",
  // CommonJS starts sooner on Node 20, and only a script can use V8's code cache there.
  format: "cjs",
  mainFields: ["module", "main"],
  // The escapes that are written below would change the text of a `String.raw` template, so templates become strings.
  supported: { "dynamic-import": false, "template-literal": false },
  define: { "import.meta.url": "importMetaUrl" },
  inject: ["scripts/import-meta-url.ts"],
  // A native library cannot be bundled.
  external: ["@napi-rs/keyring"],
  plugins: [librariesApart, lazyLibraries, vocabularyAsJson],
  // A smaller bundle is read sooner.
  minify: true,
  legalComments: "external",
  logLevel: "warning",
});
writeSiteBuilderPackage();

// `hive-mcp.entry.ts` reads these bundles as Latin-1, which is quickest, and calls each as a function.
for (const bundle of ["main", "serve", "validate", "mcp-client"].map((name) => `lib/cli/${name}.cjs`)) {
  const ascii = escapeNonAscii(readFileSync(bundle, "utf8"));
  writeFileSync(bundle, `(function (require, module, __filename, __dirname) {${ascii}\n})`);
}
