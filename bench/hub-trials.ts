// The hub's speed trials. They start other people's programs, so `suites/hub.ts` runs this file with no network.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { countTokens } from "../src/contract/tokens.node.ts";
import type { Contract, Manifest } from "../src/formats/types.ts";
import { shellLine } from "../src/launch/shell.ts";
import { freePort, untilListening } from "../src/mcp/address.ts";
import { greet, overHttp, overStdio, type Peer, start } from "./hub-peers.ts";
import { type Placed, placeProject, placeServers, realProgram, registryServers, TOKEN } from "./hub-setup.ts";
import { BARE_NODE, hiveMcp, median, type Row, type Run, sideBySide, timed } from "./measure.ts";

const SERVERS = 20;
const IN_FLIGHT = 16;
const CALLS_A_ROUND = 300;
const THROUGHPUT_RUNS = 3;

/** The least that any Node process between a client and a server can cost. */
const BARE_PIPE = `const server = require("child_process").spawn(process.argv[1], process.argv.slice(2));
process.stdin.pipe(server.stdin);
server.stdout.pipe(process.stdout);`;

/** The same for HTTP: it gives each request an id of its own, and has no session, token, rule or log. */
const BARE_FORWARDER = `const [port, ...command] = process.argv.slice(1), waiting = new Map();
const server = child_process.spawn(command[0], command.slice(1));
let lastId = 0;
readline.createInterface(server.stdout).on("line", (line) => {
  const answer = JSON.parse(line), { id, response } = waiting.get(answer.id) ?? {};
  waiting.delete(answer.id);
  response?.setHeader("content-type", "application/json").end(JSON.stringify({ ...answer, id }));
});
http.createServer((request, response) => {
  let body = "";
  request.on("data", (part) => (body += part)).on("end", () => {
    const message = JSON.parse(body);
    if (message.id === undefined) response.writeHead(202).end();
    else waiting.set(++lastId, { id: message.id, response }), (message.id = lastId);
    server.stdin.write(JSON.stringify(message) + "\\n");
  });
}).listen(port, "127.0.0.1");`;

const [scratch = ""] = process.argv.slice(2);
const report = (row: Row) => console.log(JSON.stringify(row));
const node = (program: string, ...args: string[]): Run => ({ argv: [process.execPath, realProgram(program), ...args] });
const REAL = [node("mcp-server-everything"), node("mcp-server-memory"), node("mcp-server-filesystem", scratch)];
const TEMPLATE = registryServers().find(({ manifest }) => manifest.name === "everything")?.manifest as Manifest;
const [EVERYTHING] = REAL as [Run];

/** Milliseconds from the spawn until every program has listed its tools. */
async function listFrom(runs: Run[]) {
  const began = performance.now();
  const started = runs.map(start);
  const listings = await Promise.all(started.map((each) => greet(overStdio(each))));
  const milliseconds = performance.now() - began;
  await Promise.all(started.map(({ stop }) => stop()));
  return { listings, milliseconds };
}

async function held(runs: Run[]): Promise<Placed[]> {
  const { listings } = await listFrom(runs);
  return listings.map((known, position) => {
    const [command = "", ...args] = runs[position]?.argv ?? [];
    const name = `server-${position}`;
    const manifest: Manifest = {
      ...TEMPLATE,
      name,
      stdio: { command, args },
      // The peers confine nothing, and the `confine` suite measures what that costs.
      permissions: undefined,
      hive: position === 0 ? {} : { tool_namespace: name },
      tools: known.tools.map((tool) => ({ name: tool.name, description: "" })),
    };
    return { manifest, known, contract: { ...known, tokens: countTokens(known.tools) } as Contract };
  });
}

/** Rules that every tool is checked against, and that leave nearly all of the list. */
const withRules = (servers: Placed[]): Placed[] =>
  servers.map((server) => ({ ...server, rules: { allow: ["*"], deny: [server.known?.tools.at(-1)?.name ?? "*"] } }));

/** The call log is always on. */
function hubOf(name: string, servers: Placed[], ...flags: string[]): Run {
  placeServers(join(scratch, name, "mcp_registry"), withRules(servers), TOKEN);
  return hiveMcp(["serve", ...flags], { env: { HIVE_HOME: join(scratch, name) } });
}

async function timeToList(name: string, hub: Run, atMost: number): Promise<number> {
  const [hubs, bare]: [number[], number[]] = [[], []];
  for (let round = 0; round <= 20; round++) {
    const { listings, milliseconds } = await listFrom([hub]);
    if ((listings[0]?.tools.length ?? 0) < SERVERS) throw new Error("The hub did not list the servers' tools");
    if (round > 0) hubs.push(milliseconds);
    bare.push(...(await sideBySide([BARE_NODE], 1)));
  }
  report({
    name,
    ours: median(hubs),
    unit: "ms",
    baseline: { name: "node -e 0", value: median(bare) },
    goal: { atMost },
  });
  return median(hubs);
}

async function startUp(): Promise<void> {
  const runs = Array.from({ length: SERVERS }, (_, position) => REAL[position % REAL.length] as Run);
  const ours = await timeToList("Spawn to tool list, 20 reference servers", hubOf("reference", await held(runs)), 5);
  const direct: number[] = [];
  for (let round = 0; round < 3; round++) direct.push((await listFrom(runs)).milliseconds);
  const baseline = { name: "starting all 20 at once", value: median(direct) };
  report({ name: "The same", ours, unit: "ms", baseline, goal: { atMost: 1 / 20 } });
  const first = registryServers().slice(0, SERVERS);
  await timeToList("Spawn to tool list, the registry's first 20", hubOf("registry", first), 3);
  const project = join(realpathSync(scratch), "project");
  placeProject(join(scratch, "team", "mcp_registry"), project, withRules(first));
  await timeToList("The same, as a project's servers with its lock", hubOf("team", [], "--agent", project), 3);
}

async function echo(peer: Peer): Promise<void> {
  const result = await peer.ask("tools/call", { name: "echo", arguments: { message: "hello" } });
  if (result.content?.[0]?.text !== "Echo: hello") throw new Error(`A call failed: ${JSON.stringify(result)}`);
}

async function latency(servers: Placed[]): Promise<void> {
  const started = [
    hubOf("latency", servers),
    EVERYTHING,
    { argv: [process.execPath, "-e", BARE_PIPE, ...EVERYTHING.argv] },
  ].map(start);
  const peers = started.map(overStdio);
  await Promise.all(peers.map(greet));
  const times = peers.map((): number[] => []);
  for (let round = 0; round < 60; round++) {
    for (const [position, peer] of peers.entries()) {
      for (let call = 0; call < CALLS_A_ROUND; call++) times[position]?.push(await timed(() => echo(peer)));
    }
  }
  await Promise.all(started.map(({ stop }) => stop()));
  const [ours = 0, value = 0, piped = 0] = times.map(median);
  report({
    name: "One call over stdio, from a bare client",
    ours,
    unit: "ms",
    baseline: { name: "a direct call", value },
    goal: { atMost: 2.5 },
  });
  report({
    name: "The same",
    ours,
    unit: "ms",
    baseline: { name: "a process that only copies bytes", value: piped },
    goal: { atMost: 1.2 },
  });
}

/** The same through the client that most agents are built on. */
async function latencyWithSdk(servers: Placed[]): Promise<void> {
  const clients = [hubOf("sdk", servers), EVERYTHING].map(async ({ argv: [command = "", ...args], env }) => {
    const client = new Client({ name: "bench", version: "1" });
    await client.connect(new StdioClientTransport({ command, args, env, stderr: "ignore" }));
    return client;
  });
  const connected = await Promise.all(clients);
  const calls = connected.map((client) => async () => {
    for (let call = 0; call < CALLS_A_ROUND; call++) {
      const result = await client.callTool({ name: "echo", arguments: { message: "hello" } });
      if (result.isError) throw new Error(`A call failed: ${JSON.stringify(result)}`);
    }
  });
  const [ours = 0, value = 0] = (await sideBySide(calls, 40)).map((round) => round / CALLS_A_ROUND);
  await Promise.all(connected.map((client) => client.close()));
  report({
    name: "One call over stdio, from the SDK's client",
    ours,
    unit: "ms",
    baseline: { name: "a direct call", value },
    goal: { atMost: 2.5 },
  });
}

async function callsPerSecond(peer: Peer, milliseconds: number): Promise<number> {
  let calls = 0;
  const end = performance.now() + milliseconds;
  async function keepCalling(): Promise<void> {
    for (; performance.now() < end; calls++) await echo(peer);
  }
  const took = await timed(() => Promise.all(Array.from({ length: IN_FLIGHT }, keepCalling)));
  return (calls * 1000) / took;
}

async function throughput(servers: Placed[], run: number): Promise<void> {
  const gateways: Record<string, (port: string) => Run> = {
    hub: (port) => hubOf("throughput", servers, "--http", port),
    forwarder: (port) => ({ argv: [process.execPath, "-e", BARE_FORWARDER, port, ...EVERYTHING.argv] }),
    "mcp-proxy": (port) =>
      node("mcp-proxy", "--host", "127.0.0.1", "--port", port, "--server", "stream", "--", ...EVERYTHING.argv),
    supergateway: (port) =>
      node(
        "supergateway",
        "--stdio",
        shellLine(EVERYTHING.argv),
        "--outputTransport",
        "streamableHttp",
        "--stateful",
        "--logLevel",
        "none",
        "--port",
        port,
      ),
  };
  const entrants = [];
  for (const [name, runAt] of Object.entries(gateways)) {
    const port = await freePort();
    const { child, stop } = start(runAt(String(port)));
    child.stdout.resume();
    await untilListening({ host: "127.0.0.1", port }, AbortSignal.timeout(60_000));
    const peer = overHttp(port, TOKEN);
    await greet(peer);
    await callsPerSecond(peer, 3000);
    entrants.push({ name, peer, stop, rates: [] as number[] });
  }
  for (let round = 0; round < 5; round++) {
    for (const { peer, rates } of entrants) rates.push(await callsPerSecond(peer, 1500));
  }
  await Promise.all(entrants.map(({ stop }) => stop()));
  const [ours, forwarder, ...others] = entrants.map(({ name, rates }) => ({ name, value: median(rates) }));
  const [better] = others.sort((a, b) => b.value - a.value);
  report({
    name: `HTTP to stdio, ${IN_FLIGHT} in flight, run ${run}`,
    ours: ours?.value ?? 0,
    unit: "calls/s",
    baseline: better && { name: `${better.name}, the better of two`, value: better.value },
    goal: { atLeast: 4 },
  });
  const baseline = { name: "a process that only forwards", value: forwarder?.value ?? 0 };
  report({ name: "The same", ours: ours?.value ?? 0, unit: "calls/s", baseline });
}

await startUp();
const everything = await held([EVERYTHING]);
await latencyWithSdk(everything);
await latency(everything);
for (let run = 1; run <= THROUGHPUT_RUNS; run++) await throughput(everything, run);
