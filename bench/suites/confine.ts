import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { IndexEntry, RegistryIndex } from "../../src/formats/types.ts";
import { rowsWithoutNetwork, WITHOUT_NETWORK } from "../hub-setup.ts";
import { cleanEnvironment, hiveMcp, measureOnce, type Suite } from "../measure.ts";
import { fillNpmCache, installArgs, npmSettings, npxInstallArgs, REAL_SERVERS } from "../real-servers.ts";

const INDEX = join(packageRoot, layout.index);

/** Fills the caches, which runs nothing of a package. The servers are then installed and timed with no network. */
export const run: Suite = async function* (scratch) {
  const { servers }: RegistryIndex = JSON.parse(readFileSync(INDEX, "utf8"));
  const entries = REAL_SERVERS.map((name) => servers[name] as IndexEntry);
  const settings = npmSettings();
  fillNpmCache(entries, settings);
  const env = { ...cleanEnvironment, ...settings, HIVE_HOME: join(scratch, "hive") };
  for (const entry of entries) {
    execFileSync("npx", npxInstallArgs(entry), { cwd: scratch, env: { ...process.env, ...settings }, stdio: "pipe" });
    const { argv } = hiveMcp(installArgs(entry, INDEX, scratch));
    measureOnce({ argv: [...WITHOUT_NETWORK, ...argv], env: { ...env, npm_config_offline: "true" } });
  }
  yield* rowsWithoutNetwork("confine-trials.ts", [], env);
};
