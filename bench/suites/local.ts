import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { indexEntry, indexText } from "../../src/catalog/index.ts";
import { writeJsonFile, writeTextFile } from "../../src/formats/files.node.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { openIndexFile } from "../../src/local/index/file.ts";
import { loadIndex } from "../../src/local/index/source.ts";
import { requireServer } from "../../src/local/servers/find.ts";
import { launchOf } from "../../src/local/servers/servers.ts";
import { makeContract } from "../../src/probe/record.ts";
import type { ProcessLaunch } from "../../src/process/launch.ts";
import { corpusServers, hasCorpus } from "../corpus.ts";
import { greet, overStdio, start } from "../hub-peers.ts";
import { placeServers, WITHOUT_NETWORK } from "../hub-setup.ts";
import { BARE_NODE, compareRuns, hiveMcp, measureOnce, median, type Row, type Suite, sideBySide } from "../measure.ts";
import {
  fillNpmCache,
  installArgs,
  medianRow,
  npmSettings,
  npxInstallArgs,
  REAL_SERVERS,
  warmNpxLaunch,
} from "../real-servers.ts";

const ROUNDS = 5;

function searchAfresh(index: string, env: Record<string, string>): void {
  utimesSync(index, new Date(), new Date());
  measureOnce(hiveMcp(["search", "send email"], { env }));
}

/** Fifty servers in two clients: forty are listed, and every other one has a secret. */
function auditRow(home: string, index: string, atMost?: number): Promise<Row> {
  const entries = Object.values(openIndexFile(index, home).read().servers);
  const listed = entries.flatMap(({ install }) => install?.npm ?? []).slice(0, 40);
  const packages = [...listed, ...Array.from({ length: 10 }, (_, number) => `unlisted-mcp-${number}`)];
  const servers = packages.map((name, number) => [
    `server-${number}`,
    { command: "npx", args: ["-y", name], env: number % 2 ? { API_KEY: "not-a-real-key" } : {} },
  ]);
  const user = join(home, "audited");
  writeJsonFile(join(user, ".cursor/mcp.json"), { mcpServers: Object.fromEntries(servers.slice(0, 25)) });
  writeJsonFile(join(user, ".claude.json"), { mcpServers: Object.fromEntries(servers.slice(25)) });
  const run = hiveMcp(["audit", "--offline", "--index", index], { cwd: user, env: { HOME: user } });
  return compareRuns(`audit --offline, ${servers.length} servers, ${entries.length} entries`, run, { atMost });
}

/** Twenty of the corpus's entries count as installed. Their files are placed, and none of them is started. */
async function* commandRows(home: string): AsyncIterable<Row> {
  const entries = corpusServers().map(({ manifest }) => {
    const tools = manifest.tools.map((tool) => ({ ...tool, inputSchema: { type: "object" } }));
    return { manifest, tools };
  });
  const state = join(home, "mcp_registry");
  const index = join(state, "index", layout.index);
  const servers = Object.fromEntries(entries.map(({ manifest }) => [manifest.name, indexEntry({ manifest })]));
  writeTextFile(index, indexText({ format_version: 1, servers }));
  const installed = entries.filter(({ tools }) => tools.length >= 10).slice(0, 20);
  placeServers(
    state,
    installed.map(({ manifest, tools }) => {
      const contract = makeContract({ protocol_version: "2025-11-25", tools }, undefined);
      return { manifest, contract, known: contract };
    }),
  );
  const env = { HIVE_HOME: home };
  measureOnce(hiveMcp(["config", "--index-url", index], { env }));

  const size = `${entries.length} entries`;
  const info = (entry: (typeof entries)[number] | undefined) => hiveMcp(["info", entry?.manifest.name ?? ""], { env });
  yield compareRuns(`list, ${installed.length} installed, ${size}`, hiveMcp(["list"], { env }), { atMost: 4 });
  yield compareRuns(`info on an installed server, ${size}`, info(installed[0]), { atMost: 7 });
  yield compareRuns(`info on any other, ${size}`, info(entries.at(-1)), { atMost: 7 });
  yield auditRow(home, index);
  const [cold = 0, bare = 0] = await sideBySide([() => searchAfresh(index, env), BARE_NODE], 7);
  yield {
    name: `the first search after the index has changed, ${size}`,
    ours: cold,
    unit: "ms",
    baseline: { name: "node -e 0", value: bare },
    goal: { atMost: 12 },
  };
  yield compareRuns(`search, ${size}`, hiveMcp(["search", "send email"], { env }), { atMost: 12 });
}

/** Milliseconds from the spawn to the tool list, with no network. */
async function timeToTools({ command, args, env }: ProcessLaunch, settings: Record<string, string>): Promise<number> {
  const began = performance.now();
  const server = start({ argv: [...WITHOUT_NETWORK, command, ...args], env: { ...settings, ...env } });
  const listed = await Promise.race([greet(overStdio(server)), once(server.child, "exit")]);
  const took = performance.now() - began;
  if (!("tools" in listed)) throw new Error(`${command} ${args.join(" ")} exited before it had listed its tools`);
  server.child.stdin.end();
  await server.stop();
  return took;
}

async function* startRows(home: string): AsyncIterable<Row> {
  process.env.HIVE_HOME = home;
  mkdirSync(home, { recursive: true });
  // This copy has the locks beside it.
  const index = join(packageRoot, layout.index);
  const settings = npmSettings();

  const rows: Row[] = [];
  for (const entry of (await loadIndex({ index })).entries(REAL_SERVERS)) {
    if (!entry) throw new Error(`Each of ${REAL_SERVERS} must be listed.`);
    // This fills npx's cache and runs nothing of the package, which then starts only where there is no network.
    execFileSync("npx", npxInstallArgs(entry), {
      cwd: home,
      env: { ...process.env, ...settings },
      stdio: "pipe",
      timeout: 300_000,
    });
    fillNpmCache([entry], settings);
    const install = hiveMcp(installArgs(entry, index, home));
    const env = { ...settings, npm_config_offline: "true", HIVE_HOME: home };
    measureOnce({ argv: [...WITHOUT_NETWORK, ...install.argv], env });

    const server = requireServer(entry.name);
    const launches = [launchOf(server), warmNpxLaunch(server)];
    const times: [number[], number[]] = [[], []];
    for (let round = 0; round <= ROUNDS; round++)
      for (const [side, { process: launch }] of launches.entries())
        times[side]?.push(await timeToTools(launch as ProcessLaunch, settings));
    const [ours = 0, value = 0] = times.map((side) => median(side.slice(1)));
    const baseline = { name: "a warm npx", value };
    rows.push({ name: `${entry.name}, from the spawn to its tools`, unit: "ms", ours, baseline });
    yield rows.at(-1) as Row;
  }
  yield medianRow(rows, { atMost: 0.5 });
}

export const run: Suite = async function* (scratch) {
  yield auditRow(join(scratch, "audit"), join(packageRoot, layout.index), 6);
  if (hasCorpus) yield* commandRows(join(scratch, "commands"));
  yield* startRows(join(scratch, "starts"));
};
