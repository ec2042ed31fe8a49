#!/usr/bin/env node
// An MCP server in one file with no dependency, so that it can be packed into a package and run in the sandbox.
//
//   fixture.mjs [--http PORT | --sse PORT | --unix PATH] [--config JSON | --config-file PATH] [anything else]
//
// Port 0 picks one, and prints `listening <port>`. Settings come from fixture.json beside this file, then the
// variable FIXTURE_CONFIG, then the arguments:
//
//   tools          names or whole tools (default ["echo"]). These names act: echo {text}, slow {ms}, crash, fail,
//                  progress {steps}, structured, flood {bytes}, info (pid, args, env, cwd, cancelled ids, headers),
//                  set_tools {tools} (sends list_changed). Any other answers "<name> called".
//   toolsWhen      {VARIABLE: [tools]} to add while that variable is set
//   toolsFor       {CAPABILITY: [tools]} to add, or to replace by name, for a client that declares that capability
//   prompts, resources, instructions, name
//   protocol       the only revision that it speaks (default: any before 2026-07-28)
//   pageSize, sameCursor, lastCursor, endless   paging
//   banner, stderr, stderrBytes          what it prints as it starts
//   exit           a code to exit with as it starts; requireEnv: a variable without which it exits with 1
//   startDelayMs, silent                 answers late, or never
//   unknownMethod  "ignore" or "die"; unanswered: methods to treat as unknown; failing: methods that give an error
//   stubborn       outlives stdin and SIGTERM; children: leaves two, one in a session of its own
//   pidFile        gets a line for each process that starts
//   token          the bearer token that HTTP needs; stream: answers HTTP as events; healthStatus: for /health
// In a tool, $CWD, $HOME and $ENV(NAME) are filled in.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as delay } from "node:timers/promises";

const args = process.argv.slice(2);
const flag = (name) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
const fromFile = (path) => (path && existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});
const config = {
  tools: ["echo"],
  ...fromFile(new URL("fixture.json", import.meta.url)),
  ...JSON.parse(process.env.FIXTURE_CONFIG ?? "{}"),
  ...fromFile(flag("--config-file")),
  ...JSON.parse(flag("--config") ?? "{}"),
};
const MODERN = "2026-07-28";
const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const isModern = config.protocol === MODERN;
const serverInfo = { name: config.name ?? "fixture", version: "1.0.0" };
const cancelled = [];
const listeners = new Set();
let clientCapabilities = {};

const text = (value) => ({ content: [{ type: "text", text: value }] });
const refusal = (code, message, data) => Object.assign(new Error(message), { rpc: { code, message, data } });
const BEHAVIOURS = {
  echo: ["Repeat a text", { text: { type: "string" } }, (input) => text(String(input.text))],
  slow: ["Answer late", { ms: { type: "number" } }, ({ ms = 1000 }) => delay(ms, text("done"))],
  crash: ["Exit at once", {}, () => process.exit(1)],
  fail: ["Report a failure", {}, () => ({ ...text("it failed"), isError: true })],
  structured: ["Give an object", {}, (input) => ({ ...text(JSON.stringify(input)), structuredContent: input })],
  flood: ["Give a long text", { bytes: { type: "number" } }, ({ bytes }) => text("x".repeat(bytes))],
  info: [
    "Describe this process",
    {},
    (_, { headers }) =>
      text(JSON.stringify({ pid: process.pid, args, env: process.env, cwd: process.cwd(), cancelled, headers })),
  ],
  progress: [
    "Report progress",
    { steps: { type: "number" } },
    async ({ steps = 3 }, { send, params }) => {
      const progressToken = params._meta?.progressToken;
      for (let progress = 1; progress <= steps && progressToken !== undefined; progress++) {
        send({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken, progress, total: steps } });
        await delay(10);
      }
      return text("done");
    },
  ],
  set_tools: [
    "Replace the tools",
    { tools: { type: "array", items: {} } },
    ({ tools }, { send }) => {
      config.tools = tools;
      for (const tell of new Set([send, ...listeners]))
        tell({ jsonrpc: "2.0", method: "notifications/tools/list_changed" });
      return text("done");
    },
  ],
};

function tools() {
  const added = Object.entries(config.toolsWhen ?? {}).flatMap(([name, more]) => (process.env[name] ? more : []));
  const whole = [...config.tools, ...added].map((tool) => {
    if (typeof tool !== "string") return tool;
    const [description = `The ${tool} tool`, properties = {}] = BEHAVIOURS[tool] ?? [];
    return { name: tool, description, inputSchema: { type: "object", properties } };
  });
  const forClient = Object.entries(config.toolsFor ?? {}).flatMap(([name, more]) =>
    clientCapabilities[name] ? more : [],
  );
  const offered = [...whole.filter((tool) => !forClient.some(({ name }) => name === tool.name)), ...forClient];
  const fill = (_, word, name) =>
    JSON.stringify(word === "CWD" ? process.cwd() : (process.env[name ?? word] ?? "")).slice(1, -1);
  return JSON.parse(JSON.stringify(offered).replace(/\$(CWD|HOME|ENV\((\w+)\))/g, fill));
}

let nextPage = 0;
function toolPage({ cursor }) {
  const all = tools();
  if (config.endless) return { tools: [], nextCursor: "more" };
  if (!config.pageSize) return { tools: all, nextCursor: config.lastCursor };
  const start = cursor === undefined ? 0 : config.sameCursor !== undefined ? nextPage : Number(cursor);
  nextPage = start + config.pageSize;
  const nextCursor = config.sameCursor ?? String(nextPage);
  return { tools: all.slice(start, nextPage), ...(nextPage < all.length && { nextCursor }) };
}

const capabilities = {
  tools: { listChanged: true },
  ...(config.prompts && { prompts: {} }),
  ...(config.resources && { resources: {} }),
};
const { instructions } = config;
const METHODS = {
  ...(isModern
    ? { "server/discover": () => ({ supportedVersions: [MODERN], capabilities, instructions }) }
    : { ping: () => ({}) }),
  initialize({ protocolVersion: asked, capabilities: declared = {} }) {
    clientCapabilities = declared;
    if (isModern) throw refusal(-32022, "Unsupported protocol version", { supported: [MODERN], requested: asked });
    const protocolVersion = config.protocol ?? (LEGACY.includes(asked) ? asked : LEGACY[0]);
    return { protocolVersion, capabilities, serverInfo, instructions };
  },
  "tools/list": toolPage,
  "tools/call"(params, context) {
    if (!tools().some((tool) => tool.name === params.name)) throw refusal(-32602, `Unknown tool: ${params.name}`);
    const act = BEHAVIOURS[params.name]?.[2] ?? (() => text(`${params.name} called`));
    return act(params.arguments ?? {}, { ...context, params });
  },
  "prompts/list": () => ({ prompts: config.prompts ?? [] }),
  "prompts/get": ({ name }) => ({ messages: [{ role: "user", content: { type: "text", text: `${name} prompt` } }] }),
  "resources/list": () => ({ resources: config.resources ?? [] }),
  "resources/templates/list": () => ({ resourceTemplates: config.resourceTemplates ?? [] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: `${uri} contents` }] }),
};

async function handle({ id, method, params = {} }, send, headers) {
  if (method === "notifications/cancelled") cancelled.push(params.requestId);
  if (id === undefined || !method || config.silent) return;
  const answer = config.unanswered?.includes(method) ? undefined : METHODS[method];
  if (!answer && config.unknownMethod === "ignore") return;
  if (!answer && config.unknownMethod === "die") process.exit(1);
  try {
    if (!answer) throw refusal(-32601, "Method not found");
    if (config.failing?.includes(method)) throw refusal(-32603, `${method} is broken`);
    const result = await answer(params, { send, headers });
    const cacheable = /list$|discover$|read$/.test(method) && { ttlMs: 0, cacheScope: "private" };
    send({ jsonrpc: "2.0", id, result: isModern ? { ...result, resultType: "complete", ...cacheable } : result });
  } catch (cause) {
    send({ jsonrpc: "2.0", id, error: cause.rpc ?? { code: -32603, message: cause.message } });
  }
}

function openEvents(response) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  return (message) => response.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
}

const sessions = [];
async function serveHttp(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  const route = `${flag("--sse") ? "sse" : "http"} ${request.method} ${pathname}`;
  if (pathname === "/health") return response.writeHead(config.healthStatus ?? 200).end();
  if (config.token && request.headers.authorization !== `Bearer ${config.token}`)
    return response.writeHead(401, { "www-authenticate": 'Bearer realm="fixture"' }).end();
  if (route === "sse GET /sse") {
    const send = openEvents(response);
    listeners.add(send);
    return response.write(`event: endpoint\ndata: /messages?session=${sessions.push(send) - 1}\n\n`);
  }
  if (route !== "http POST /mcp" && route !== "sse POST /messages")
    return response.writeHead(pathname === (flag("--sse") ? "/sse" : "/mcp") ? 405 : 404).end();

  const message = JSON.parse(Buffer.concat(await request.toArray()).toString());
  if (flag("--sse") || message.id === undefined) {
    response.writeHead(202).end();
    return handle(message, sessions[searchParams.get("session")], request.headers);
  }
  if (config.stream || message.params?._meta?.progressToken !== undefined || message.params?.name === "set_tools") {
    await handle(message, openEvents(response), request.headers);
    return response.end();
  }
  const reply = (answer) =>
    response
      .writeHead(answer.error?.code === -32022 ? 400 : 200, { "content-type": "application/json" })
      .end(JSON.stringify(answer));
  await handle(message, reply, request.headers);
}

const notePid = (pid) => config.pidFile && appendFileSync(config.pidFile, `${pid}\n`);
notePid(process.pid);
if (config.banner) console.log(config.banner);
if (config.stderrBytes) process.stderr.write("a line of log\n".repeat(config.stderrBytes / 14));
if (config.stderr) console.error(config.stderr.replace(/\$ENV\((\w+)\)/g, (_, name) => process.env[name]));
if (config.exit !== undefined) process.exit(config.exit);
if (config.requireEnv && !process.env[config.requireEnv]) {
  console.error(`${config.requireEnv} is not set`);
  process.exit(1);
}
if (config.stubborn) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
for (const detached of config.children ? [false, true] : []) {
  const child = spawn("sleep", ["300"], { detached, stdio: "inherit" });
  child.unref();
  notePid(child.pid);
}
if (config.startDelayMs) await delay(config.startDelayMs);

const port = flag("--http") ?? flag("--sse");
if (port || flag("--unix")) {
  const server = createServer(serveHttp);
  server.listen(port ? { port: Number(port), host: "127.0.0.1" } : { path: flag("--unix") }, () =>
    console.log(`listening ${server.address().port ?? server.address()}`),
  );
} else {
  const send = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);
  // Node 24's readline also ends a line at U+2028, which JSON may hold.
  let unfinished = "";
  process.stdin.setEncoding("utf8").on("data", (chunk) => {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop();
    for (const line of lines) handle(JSON.parse(line), send);
  });
}
