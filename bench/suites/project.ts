import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { writeJsonFile } from "../../src/formats/files.node.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { IndexEntry, RegistryIndex } from "../../src/formats/types.ts";
import { PROJECT_REFERENCE } from "../../src/local/servers/references.ts";
import { greet, overStdio, start } from "../hub-peers.ts";
import { WITHOUT_NETWORK } from "../hub-setup.ts";
import {
  BARE_NODE,
  compareRuns,
  hiveMcp,
  measureOnce,
  median,
  type Row,
  type Run,
  type Suite,
  sideBySide,
} from "../measure.ts";
import {
  fillNpmCache,
  networkSettings,
  npmSettings,
  npxInstallArgs,
  REAL_SERVERS,
  writeNodeStandIn,
} from "../real-servers.ts";

const ROUNDS = 3;
const INDEX = join(packageRoot, layout.index);
const { servers }: RegistryIndex = JSON.parse(readFileSync(INDEX, "utf8"));
const ENTRIES = REAL_SERVERS.map((name) => servers[name] as IndexEntry);

function newProject(scratch: string): string {
  const folder = mkdtempSync(join(scratch, "project-"));
  const members = ENTRIES.map(({ name, credentials = [] }) => {
    const paths = credentials.filter(({ kind }) => kind === "path");
    return [name, { set: Object.fromEntries(paths.map(({ env_var }) => [env_var, PROJECT_REFERENCE])) }];
  });
  writeJsonFile(join(folder, "mcp_registry.json"), { index: INDEX, servers: Object.fromEntries(members) });
  return folder;
}

const sync = (cwd: string, env: Record<string, string>): Run =>
  hiveMcp(["sync", "--yes", "--accept-sensitive"], { cwd, env });

const offline = (run: Run): Run => ({ ...run, argv: [...WITHOUT_NETWORK, ...run.argv] });

/** Milliseconds until `sync` would start the last server. A stand-in for node keeps every one of them from starting. */
function timeColdSync(scratch: string, settings: Record<string, string>, wrap = (run: Run) => run): number {
  const home = mkdtempSync(join(scratch, "home-"));
  const marker = join(home, "started");
  writeNodeStandIn(join(home, "bin"), marker);
  const PATH = join(home, "bin") + delimiter + process.env.PATH;
  const env = { npm_config_cache: join(home, "cache"), ...settings, HIVE_HOME: home, PATH };
  const began = Date.now();
  measureOnce({ ...wrap(sync(newProject(scratch), env)), status: 1 });
  if (!existsSync(marker)) throw new Error("sync did not reach the stand-in for node.");
  const took = statSync(marker).mtimeMs - began;
  rmSync(home, { recursive: true });
  return took;
}

function timeNpxInTurn(scratch: string, settings: Record<string, string>): number {
  const cwd = mkdtempSync(join(scratch, "npx-"));
  const env = { ...settings, npm_config_cache: join(cwd, "cache") };
  const times = ENTRIES.map((entry) => measureOnce({ argv: ["npx", ...npxInstallArgs(entry)], cwd, env }).milliseconds);
  rmSync(cwd, { recursive: true });
  return times.reduce((sum, time) => sum + time);
}

function coldRow(scratch: string, settings: Record<string, string>): Row {
  // First with no network, to show that the stand-in keeps the servers from starting.
  timeColdSync(scratch, settings, offline);
  const { npm_config_cache: _, ...uncached } = settings;
  const rounds = Array.from({ length: ROUNDS }, () => [
    timeColdSync(scratch, uncached),
    timeNpxInTurn(scratch, uncached),
  ]);
  const [ours = 0, value = 0] = [0, 1].map((side) => median(rounds.map((round) => round[side] ?? 0)));
  const baseline = { name: "five npx in turn", value };
  return { name: "sync five servers with empty caches", ours, unit: "ms", baseline, goal: { atMost: 1 / 3 } };
}

/** The hub lists from its records, and so starts no server here. */
async function hubRow(project: string, env: Record<string, string>): Promise<Row> {
  const [hubs, bare]: [number[], number[]] = [[], []];
  for (let round = 0; round <= 15; round++) {
    const began = performance.now();
    const hub = start(offline(hiveMcp(["serve", "--agent", project], { env })));
    const { tools } = await greet(overStdio(hub));
    hubs.push(performance.now() - began);
    hub.child.stdin.end();
    await hub.stop();
    if (tools.length < ENTRIES.length) throw new Error("The hub did not list the project's tools.");
    bare.push(...(await sideBySide([BARE_NODE], 1)));
  }
  const baseline = { name: "node -e 0", value: median(bare) };
  const name = "the hub with a project's five servers, from the spawn to its tools";
  return { name, ours: median(hubs.slice(1)), unit: "ms", baseline, goal: { atMost: 5 } };
}

export const run: Suite = async function* (scratch) {
  const settings = { ...networkSettings(), ...npmSettings() };
  // The servers then start only where there is no network.
  fillNpmCache(ENTRIES, settings);
  const env = { HIVE_HOME: join(scratch, "home") };
  const first = newProject(scratch);
  measureOnce(offline(sync(first, { ...settings, ...env })));

  yield compareRuns("sync with nothing to do, five servers", sync(first, env), { atMost: 5 });
  const times = Array.from({ length: ROUNDS }, () => measureOnce(offline(sync(newProject(scratch), env))).milliseconds);
  const name = "sync five servers that another project has, with no network";
  yield { name, ours: median(times), unit: "ms", goal: { atMost: 2000 } };
  yield hubRow(first, env);
  yield coldRow(scratch, settings);
};
