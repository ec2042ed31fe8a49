// Two minutes of calls on loopback, with slow readers among the clients. `suites/hub.ts` runs this file with no network.
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MEGABYTE } from "../src/formats/limits.ts";
import type { Manifest } from "../src/formats/types.ts";
import { freePort, untilListening } from "../src/mcp/address.ts";
import { greet, overHttp, type Started, start } from "./hub-peers.ts";
import { placeServers, TOKEN } from "./hub-setup.ts";
import { hiveMcp, median, percentile, type Row, timed } from "./measure.ts";

const SECONDS = 120;
const FAST_CLIENTS = 8;
/** More than the system's buffers take for a connection. */
const LARGE_BYTES = 6 * MEGABYTE;

const TOOLS = [{ name: "get", inputSchema: { type: "object" as const } }];
const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") answer({ ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } });
  else if (method === "tools/list") answer({ tools: ${JSON.stringify(TOOLS)} });
  else if (id !== undefined) answer({ content: [{ type: "text", text: "x".repeat(params.arguments.bytes) }] });
})`;

const home = join(process.argv[2] ?? "", "soak");
const manifest = {
  name: "source",
  transport: { supported: ["stdio"], default: "stdio" },
  stdio: { command: process.execPath, args: ["-e", SERVER] },
} as Manifest;
placeServers(join(home, "mcp_registry"), [{ manifest, known: { tools: TOOLS }, rules: { allow: ["get"] } }], TOKEN);
const serve = (...flags: string[]) => start(hiveMcp(["serve", ...flags], { env: { HIVE_HOME: home } }));

let lastId = 0;
const paramsFor = (bytes: number) => ({ name: "get", arguments: { bytes } });
const callFor = (bytes: number) =>
  JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method: "tools/call", params: paramsFor(bytes) });

const port = await freePort();
const [overHttpHub, overStdioHub] = [serve("--http", String(port)), serve()];
await untilListening({ host: "127.0.0.1", port }, AbortSignal.timeout(60_000));
const end = performance.now() + SECONDS * 1000;

async function every(milliseconds: number, action: () => unknown): Promise<void> {
  for (; performance.now() < end; await sleep(milliseconds)) await action();
}

/** Asks for a large answer a second after the last has begun to arrive, whether it has read that or not. */
async function slowHttpClient(bytesASecond: number): Promise<void> {
  const peer = overHttp(port, TOKEN);
  await greet(peer);
  const ask = (arrived: (value?: unknown) => void) =>
    request({ host: "127.0.0.1", port, path: "/mcp", method: "POST", headers: peer.headers }, (response) => {
      arrived();
      response.on("error", () => {});
      if (bytesASecond === 0) return;
      response.on("data", (chunk: Buffer) => {
        response.pause();
        setTimeout(() => response.resume(), (chunk.length * 1000) / bytesASecond);
      });
    })
      .on("error", arrived)
      .end(callFor(LARGE_BYTES));
  await every(1000, () => new Promise(ask));
}

/** Asks for 2.5 MB a second, and reads a tenth of that. */
const slowStdioClient = ({ child }: Started) =>
  every(100, () => {
    child.stdin.write(`${callFor(MEGABYTE / 4)}\n`);
    child.stdout.read(Math.floor(MEGABYTE / 40));
  });

const waits: number[] = [];
async function fastClient(): Promise<void> {
  const peer = overHttp(port, TOKEN);
  await greet(peer);
  async function call(): Promise<void> {
    const result = await peer.ask("tools/call", paramsFor(2));
    if (result.content?.[0]?.text !== "xx") throw new Error(`A call failed: ${JSON.stringify(result)}`);
  }
  await every(1, async () => waits.push(await timed(call)));
}

async function memoryRow(transport: string, { child }: Started): Promise<Row> {
  const sizes: number[] = [];
  const residentKilobytes = () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]);
  await every(500, () => sizes.push(residentKilobytes() / 1024));
  const third = Math.floor(sizes.length / 3);
  return {
    name: `Two-minute soak over ${transport} with slow readers: memory in the last 40 s`,
    ours: median(sizes.slice(-third)),
    unit: "MB",
    baseline: { name: "the 40 s before", value: median(sizes.slice(third, -third)) },
    goal: { atMost: 1.1 },
    peakMegabytes: Math.max(...sizes),
  };
}

// A client that fails ends this process. One that is held back is not waited for.
for (const bytesASecond of [0, 0, MEGABYTE / 4, MEGABYTE / 4]) void slowHttpClient(bytesASecond);
for (let client = 0; client < FAST_CLIENTS; client++) void fastClient();
void slowStdioClient(overStdioHub);
const rows = await Promise.all([memoryRow("HTTP", overHttpHub), memoryRow("stdio", overStdioHub)]);
rows.push(
  { name: "The other clients' calls meanwhile", ours: waits.length / SECONDS, unit: "calls/s" },
  { name: "Their 99th percentile", ours: percentile(waits, 0.99), unit: "ms" },
);
for (const row of rows) console.log(JSON.stringify(row));
for (const { child } of [overHttpHub, overStdioHub]) child.kill();
process.exit(0);
