import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, vi } from "vitest";
import { placeServers } from "../../bench/hub-setup.ts";
import { BIN } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { manifestOf } from "../support/registry.ts";
import { fixtureFields, pidsIn } from "../support/servers/index.ts";

const cleanups = [];
export const atEnd = (cleanup) => cleanups.push(cleanup);
afterAll(() => Promise.allSettled(cleanups.map(async (cleanup) => cleanup())));

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

export const tool = (name, description = `The ${name} tool`) => ({
  name,
  description,
  inputSchema: { type: "object" },
});

export const contractOf = (tools, more = {}) => ({
  format_version: 1,
  protocol_version: "2025-11-25",
  tokens: { total: 1, tools: {} },
  tools,
  ...more,
});

/**
 * The fixture as an installed server whose list is on record. `pids()` gives each process that has started.
 * `known: false` leaves the list unknown, and `held` makes it a registry's server with those tools as its contract.
 */
export function fixture(name, names = ["echo"], options = {}) {
  const { config, transport, fields, entry, held, known = true } = options;
  const pidFile = join(tempFolder(), "pids");
  const tools = names.map((each) => (typeof each === "string" ? tool(each) : each));
  const { prompts, resources, instructions } = config ?? {};
  return {
    manifest: manifestOf(name, { ...fixtureFields({ tools, pidFile, ...config }, transport), ...fields }),
    contract: held && contractOf(held),
    known: known ? (held ? { tools: held } : { tools, prompts, resources, instructions }) : undefined,
    entry: { installed_at: "2027-01-02T00:00:00+00:00", ...entry },
    pids: () => pidsIn(pidFile),
  };
}

/**
 * A server on stdio that runs `onCall` for each call or read. The script has `line`, `method` and `params`, and answers
 * with `answer(result)` or `raw(text)`. `send(message)` writes anything else. It can set `globalThis.tools`, and
 * `globalThis.listErrors` to make that many lists fail.
 */
export function scripted(name, names, onCall, options = {}) {
  const script = `require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
    const { id, method, params, error } = JSON.parse(line);
    const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\\n");
    const raw = (text) => process.stdout.write('{"jsonrpc":"2.0","id":' + id + ',"result":' + text + "}\\n");
    const answer = (result) => send({ id, result });
    if (!method) return globalThis.onAnswer?.(id, error);
    if (method === "initialize") answer({ ...params, capabilities: ${JSON.stringify(options.capabilities ?? { tools: {} })}, serverInfo: { name: "s", version: "1" } });
    else if (method === "tools/list" && globalThis.listErrors-- > 0) send({ id, error: { code: -32603, message: "Not now" } });
    else if (method === "tools/list") answer({ tools: globalThis.tools ?? ${JSON.stringify(names.map((each) => tool(each)))} });
    else if (id !== undefined) { ${onCall} }
  })`;
  return fixture(name, names, {
    ...options,
    fields: { stdio: { command: "node", args: ["-e", script] }, ...options.fields },
  });
}

export const remote = (name, url, { transport = "http", ...fields } = {}) => ({
  manifest: { name, transport: { supported: [transport], default: transport }, [transport]: { url }, ...fields },
});

export function homeWith(servers, options = {}) {
  const home = tempHome(options);
  placeServers(home.state, servers);
  return home;
}

export const agentFolder = (selection) => tempFolder({ "mcp_registry.json": selection });

function keepLog(stream) {
  const log = [];
  createInterface({ input: stream }).on("line", (line) => log.push(line.startsWith("{") ? JSON.parse(line) : { line }));
  return (event) => log.filter((line) => event === undefined || line.event === event);
}

export const CLIENTS = ["SDK 1.x", "SDK 2.x legacy", "SDK 2.x modern"];

/** A real client, with one way to call a tool and to see notifications in every SDK and era. */
async function connected(kind, transport, capabilities = {}) {
  const isModern = kind === "SDK 2.x modern";
  const info = { name: "test", version: "1.0.0" };
  const versionNegotiation = { mode: isModern ? { pin: "2026-07-28" } : "legacy" };
  const client =
    kind === "SDK 1.x" ? new OldClient(info, { capabilities }) : new Client(info, { capabilities, versionNegotiation });
  const heard = [];
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  atEnd(() => client.close());
  await client.connect(transport);
  if (isModern) await client.listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });

  const call = (name, input = {}, options = {}) =>
    kind === "SDK 1.x"
      ? client.callTool({ name, arguments: input }, undefined, options)
      : client.callTool({ name, arguments: input }, options);
  const text = async (...args) => (await call(...args)).content[0].text;
  return {
    client,
    transport,
    call,
    text,
    json: async (...args) => JSON.parse(await text(...args)),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    heard: (ending) => heard.filter(({ method }) => method.endsWith(ending)),
  };
}

export async function stdioHub(home, args = [], { kind = "SDK 1.x", before = [], capabilities = undefined } = {}) {
  const [command, ...rest] = [...before, process.execPath, BIN, "serve", ...args];
  // A subclass is asked for its era in place, and is not started twice.
  const Transport = kind === "SDK 1.x" ? OldStdio : class extends StdioClientTransport {};
  const transport = new Transport({ command, args: rest, env: home.env, cwd: home.home, stderr: "pipe" });
  const log = keepLog(transport.stderr);
  return { ...(await connected(kind, transport, capabilities)), log };
}

/** The hub's process, with its log. */
export function spawnHub(home, args = [], nodeArgs = []) {
  const child = spawn(process.execPath, [...nodeArgs, BIN, "serve", ...args], { env: home.env, cwd: home.home });
  const exited = once(child, "close");
  atEnd(() => child.kill() && exited);
  return { child, exited, log: keepLog(child.stderr) };
}

/** Node's arguments for a hub whose clock `aMinuteLater` moves. */
export const MOVABLE_CLOCK = [
  "--import",
  'data:text/javascript,process.on("SIGUSR2",()=>{const{now}=Date;Date.now=()=>now()+61000;console.log("moved")})',
];

export async function aMinuteLater({ child }) {
  child.kill("SIGUSR2");
  await once(child.stdout, "data");
}

export async function httpHub(home, args = [], nodeArgs = []) {
  const hub = spawnHub(home, ["--http", "0", "--json", ...args], nodeArgs);
  const failed = hub.exited.then(() => Promise.reject(new Error(JSON.stringify(hub.log()))));
  const [line] = await Promise.race([once(hub.child.stdout, "data"), failed]);
  const { url, id } = JSON.parse(line);
  const tokenFor = async (agent) => (await home.json(["token", ...(agent ? ["--agent", agent] : [])])).token;
  const owner = await tokenFor();
  function connect({ kind = "SDK 1.x", token = owner, capabilities = undefined } = {}) {
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    const Transport = kind === "SDK 1.x" ? OldHttp : StreamableHTTPClientTransport;
    return connected(kind, new Transport(new URL(url), { requestInit }), capabilities);
  }
  return { ...hub, url, id, owner, tokenFor, connect };
}

export const request = (id, method, params = {}) => ({ jsonrpc: "2.0", id, method, params });
