// Vitest's global set-up. `tsx` takes three seconds to start a workflow's script, and the tests start about ninety.
import { readdirSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

/** As deep as a source file, so that `packageRoot` is right. */
export const JOBS_FOLDER = resolve(".cache/jobs");

export async function setup() {
  rmSync(JOBS_FOLDER, { recursive: true, force: true });
  await build({
    entryPoints: readdirSync("scripts/workflows").map((file) => `./scripts/workflows/${file}`),
    outdir: JOBS_FOLDER,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    external: ["@napi-rs/keyring"],
    // For the libraries that are CommonJS.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    define: { __filename: "import.meta.filename" },
  });
}
