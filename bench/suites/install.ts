import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { IndexEntry, RegistryIndex } from "../../src/formats/types.ts";
import { WITHOUT_NETWORK } from "../hub-setup.ts";
import { hiveMcp, measureOnce, median, type Row, type Suite } from "../measure.ts";
import {
  fillNpmCache,
  installArgs,
  medianRow,
  networkSettings,
  npmSettings,
  npxInstallArgs,
  REAL_SERVERS,
  writeNodeStandIn,
} from "../real-servers.ts";

const ROUNDS = 3;
const INDEX = join(packageRoot, layout.index);

/** Milliseconds from the start of `hive-mcp install` until it starts the server. */
function timeInstall(entry: IndexEntry, home: string, settings: Record<string, string>, prefix: string[] = []): number {
  const [programs, marker] = [join(home, "bin"), join(home, "started")];
  writeNodeStandIn(programs, marker);
  const env = { ...settings, HIVE_HOME: home, PATH: programs + delimiter + process.env.PATH };
  const began = Date.now();
  measureOnce({ argv: [...prefix, ...hiveMcp(installArgs(entry, INDEX, home)).argv], env, status: 1 });
  if (!existsSync(marker)) throw new Error(`The install of ${entry.name} did not reach the stand-in for node.`);
  return statSync(marker).mtimeMs - began;
}

/** With empty caches, how soon `install` and `npx` have a real server's package in place. */
export const run: Suite = async function* (scratch) {
  const { servers }: RegistryIndex = JSON.parse(readFileSync(INDEX, "utf8"));
  const settings = { ...networkSettings(), ...npmSettings() };
  const newHome = () => mkdtempSync(join(scratch, "home-"));
  const rows: Row[] = [];
  for (const entry of REAL_SERVERS.map((name) => servers[name] as IndexEntry)) {
    // First with no network, to show that the stand-in keeps the server from starting.
    fillNpmCache([entry], settings);
    timeInstall(entry, newHome(), settings, WITHOUT_NETWORK);

    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const home = newHome();
      ours.push(timeInstall(entry, home, { ...settings, npm_config_cache: join(home, "our-cache") }));
      const env = { ...settings, npm_config_cache: join(home, "npx-cache") };
      theirs.push(measureOnce({ argv: ["npx", ...npxInstallArgs(entry)], cwd: home, env }).milliseconds);
      rmSync(home, { recursive: true });
    }
    const baseline = { name: "npx", value: median(theirs) };
    rows.push({
      name: `install ${entry.name}, until its package is in place`,
      ours: median(ours),
      unit: "ms",
      baseline,
    });
    yield rows.at(-1) as Row;
  }
  yield medianRow(rows, { atMost: 0.5 });
};
