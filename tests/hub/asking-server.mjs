// A server on stdio that asks its client things: `asking-server.mjs legacy|modern [anything else]`.
// It asks with requests in the older revision, and with results in 2026-07-28.
import { createInterface } from "node:readline";

const isModern = process.argv[2] === "modern";
const META = "io.modelcontextprotocol/";
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const json = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const refusal = (code, message, data) => ({ rpc: { code, message, data } });
const waiting = new Map();
const heard = [];
const tasks = new Map();
let declared = {};
let asked = 0;
let visits = 0;

function request(question) {
  const id = `q${asked++}`;
  send({ id, ...question });
  return Object.assign(new Promise((resolve) => waiting.set(id, resolve)), { id });
}

const TOOLS = {
  /** Gives the client's answer to `question`, or its error. */
  async ask({ arguments: { question }, inputResponses, requestState }) {
    if (!isModern) return json(await request(question));
    if (requestState === "asked") return json(inputResponses.only);
    return { resultType: "input_required", inputRequests: { only: question }, requestState: "asked" };
  },
  async withdraw({ arguments: { question } }) {
    const { id } = request(question);
    await new Promise((resolve) => waiting.set("release", resolve));
    send({ method: "notifications/cancelled", params: { requestId: id } });
    return json("withdrawn");
  },
  release: () => json(waiting.get("release")() ?? "released"),
  visit({ arguments: { url } }) {
    if (visits++ > 0) return json("visited");
    throw refusal(-32042, "Visit first", { elicitations: [{ mode: "url", elicitationId: "1", url, message: "Go" }] });
  },
  log({ arguments: { data }, _meta }) {
    if (!isModern || _meta[`${META}logLevel`])
      send({ method: "notifications/message", params: { level: "info", data } });
    return json("logged");
  },
  job({ arguments: { value }, task }) {
    if (!isModern && !task) throw refusal(-32601, "This tool runs only as a task");
    const times = { createdAt: "2027-01-01T00:00:00Z", lastUpdatedAt: "2027-01-01T00:00:00Z" };
    const made = { taskId: String(tasks.size + 1), status: "working", ttl: 60_000, ...times };
    tasks.set(made.taskId, { made, value });
    return isModern ? { resultType: "task", ...made } : { task: made };
  },
  info: ({ _meta }) => json({ pid: process.pid, declared: _meta?.[`${META}clientCapabilities`] ?? declared, heard }),
};

const capabilities = { tools: {}, logging: {}, tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } };
const describe = (name) => ({
  name,
  inputSchema: { type: "object" },
  ...(name === "job" && !isModern && { execution: { taskSupport: "required" } }),
});
const METHODS = {
  initialize(params) {
    if (isModern) throw refusal(-32022, "Too old", { supported: ["2026-07-28"], requested: params.protocolVersion });
    declared = params.capabilities;
    return { protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "asking", version: "1" } };
  },
  "server/discover": () => isModern && { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
  async "tools/list"() {
    if (declared.roots && process.argv.includes("--lists-by-roots")) await request({ method: "roots/list" });
    return { tools: Object.keys(TOOLS).map(describe) };
  },
  "tools/call": (params) => TOOLS[params.name](params),
  "tasks/get": ({ taskId }) => ({ ...tasks.get(taskId).made, statusMessage: tasks.get(taskId).value }),
  "tasks/result": ({ taskId }) => ({
    ...json(tasks.get(taskId).value),
    _meta: { [`${META}related-task`]: { taskId } },
  }),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params = {}, result, error } = JSON.parse(line);
  if (!method) return heard.push(result ?? error) && waiting.get(id)?.(result ?? error);
  if (id === undefined) heard.push(method);
  // As the filesystem server does, it asks for the roots outside any call.
  if (/initialized$|roots\/list_changed$/.test(method) && declared.roots) request({ method: "roots/list" });
  if (id === undefined) return;
  try {
    const answer = await METHODS[method]?.(params);
    if (!answer) throw refusal(-32601, "Method not found");
    send({ id, result: isModern ? { resultType: "complete", ttlMs: 0, cacheScope: "private", ...answer } : answer });
  } catch (cause) {
    send({ id, error: cause.rpc ?? { code: -32603, message: cause.message } });
  }
});
