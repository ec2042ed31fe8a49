import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { packageRoot } from "../src/formats/package-root.node.ts";

/** Release 0.1.0, which some goals are measured against. */
const COMMIT = "0b3fb4e";

/** That release's folder, built from git's history. It is kept for the next run. */
export async function firstRelease(): Promise<string> {
  const folder = join(packageRoot, ".cache", `release-${COMMIT}`);
  if (existsSync(join(folder, "lib", "cli", "main.cjs"))) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await execa({ cwd: packageRoot })`git archive ${COMMIT}`.pipe({ cwd: folder })`tar -x`;
  await execa({ cwd: folder, env: { npm_config_local_prefix: folder } })`${process.execPath} scripts/setup.mjs`;
  return folder;
}
