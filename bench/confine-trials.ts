// Confinement's speed trials. They start other people's programs, so `suites/confine.ts` runs this file with no network.
import { startPlanOf } from "../src/local/running/start.ts";
import { requireServer } from "../src/local/servers/find.ts";
import type { InstalledServer } from "../src/local/servers/servers.ts";
import { startAndList } from "../src/mcp/start-and-list.ts";
import { greet, overStdio, type Peer, start } from "./hub-peers.ts";
import { hiveMcp, measureOnce, median, type Row, sideBySide } from "./measure.ts";
import { medianRow, REAL_SERVERS, warmNpxLaunch } from "./real-servers.ts";

const ROUNDS = 9;
const CALLS_A_ROUND = 300;

const report = (row: Row) => console.log(JSON.stringify(row));

/** Milliseconds from the decision to start a server until it has listed its tools. */
async function timeToTools(server: InstalledServer, how: "confined" | "plain" | "npx"): Promise<number> {
  const began = performance.now();
  const { plan, timeoutMs } = await startPlanOf(server);
  if (!plan.confine) throw new Error(`${server.name} is not confined here.`);
  const targets = {
    confined: () => plan,
    plain: () => ({ ...plan, confine: undefined }),
    npx: () => warmNpxLaunch(server),
  };
  const planned = how === "confined" ? performance.now() - began : 0;
  return planned + (await startAndList(targets[how](), { timeoutMs, killWhenDone: true })).startMs;
}

async function starts(): Promise<void> {
  const againstNpx: Row[] = [];
  for (const server of REAL_SERVERS.map((name) => requireServer(name))) {
    const times = { confined: [] as number[], plain: [] as number[], npx: [] as number[] };
    for (let round = 0; round <= ROUNDS; round++)
      for (const how of ["confined", "plain", "npx"] as const) times[how].push(await timeToTools(server, how));
    const [ours = 0, plain = 0, npx = 0] = Object.values(times).map((side) => median(side.slice(1)));
    const name = `${server.name}, confined, from the spawn to its tools`;
    const row: Row = { name, ours, unit: "ms", baseline: { name: "a warm npx", value: npx } };
    againstNpx.push(row);
    report(row);
    report({ name: "The same, less a plain start", ours: ours - plain, unit: "ms", goal: { atMost: 60 } });
  }
  report(medianRow(againstNpx, { atMost: 0.5 }));
}

/** Two instances of one entry behind one hub, of which one is not confined. */
async function calls(): Promise<void> {
  const env = { HIVE_HOME: process.env.HIVE_HOME ?? "" };
  const server = requireServer("everything");
  if (server.kind !== "registry") throw new Error("everything must be installed from the index.");
  const install = [
    "install",
    "everything",
    "--as",
    "plain",
    "--no-confine",
    "--index",
    server.index,
    "--accept-sensitive",
  ];
  measureOnce(hiveMcp(install, { env: { ...process.env, ...env, npm_config_offline: "true" } }));

  const hub = start(hiveMcp(["serve"], { env }));
  const peer: Peer = overStdio(hub);
  await greet(peer);
  const rounds = ["echo", "plain_echo"].map((name) => async () => {
    for (let call = 0; call < CALLS_A_ROUND; call++) {
      const { content } = await peer.ask("tools/call", { name, arguments: { message: "hello" } });
      if (content?.[0]?.text !== "Echo: hello") throw new Error(`A call failed: ${JSON.stringify(content)}`);
    }
  });
  const [ours = 0, value = 0] = (await sideBySide(rounds, 60)).map((round) => round / CALLS_A_ROUND);
  await hub.stop();
  const baseline = { name: "the same, not confined", value };
  report({ name: "One call through the hub, confined", ours, unit: "ms", baseline, goal: { atMost: 1.1 } });
}

await starts();
await calls();
