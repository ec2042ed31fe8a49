import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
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
]);
const librariesApart: Plugin = {
  name: "libraries-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: new RegExp(`^(${[...APART.keys()].join("|")})$`) }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: `./${APART.get(path)}.cjs`, external: true },
    ),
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
  plugins: [librariesApart],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "external",
  logLevel: "warning",
});
writeSiteBuilderPackage();

// `hive-mcp.entry.ts` reads these bundles as Latin-1, which is quickest, and calls each as a function.
for (const bundle of ["lib/cli/main.cjs", "lib/cli/serve.cjs"]) {
  const ascii = escapeNonAscii(readFileSync(bundle, "utf8"));
  writeFileSync(bundle, `(function (require, __filename, __dirname) {${ascii}\n})`);
}
