// A server on SDK 2.x with one of everything that the hub passes on: `rich-server.mjs [--http PORT] [--modern-only]`.
import { serve } from "@hono/node-server";
import {
  completable,
  createMcpHandler,
  inputRequired,
  McpServer,
  ResourceTemplate,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [mode, port] = process.argv.slice(2);
const options = process.argv.includes("--modern-only") ? { legacy: "reject" } : {};
const text = (value) => ({ content: [{ type: "text", text: value }] });
const cancelled = [];
let handler;

function build() {
  const server = new McpServer(
    { name: "rich", version: "1.0.0" },
    { capabilities: { resources: { subscribe: true } } },
  );
  const add = (name, shape, run, more) => server.registerTool(name, { inputSchema: z.object(shape), ...more }, run);
  const structured = (value) => ({ ...text(JSON.stringify(value)), structuredContent: value });

  add("sum", { a: z.number(), b: z.number() }, ({ a, b }) => structured({ sum: a + b }), {
    outputSchema: z.object({ sum: z.number() }),
  });
  add("primes", {}, () => structured([2, 3, 5]), { outputSchema: z.array(z.number()) });
  add("refuse", {}, () => ({ ...text("no"), isError: true }));
  add("meta", {}, (_, { mcpReq }) => text(mcpReq._meta.trace));
  add("regional", { region: z.string().meta({ "x-mcp-header": "Region" }) }, ({ region }) => text(region));
  add("wait", { tag: z.string() }, async ({ tag }, { mcpReq }) => {
    const aborted = new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve));
    for (const progress of [1, 2]) {
      const params = { progressToken: mcpReq._meta.progressToken, progress, total: 9, message: tag };
      await mcpReq.notify({ method: "notifications/progress", params });
    }
    await aborted;
    cancelled.push(tag);
    return text("too late");
  });
  add("cancelled", {}, () => text(JSON.stringify(cancelled)));
  add("ask", {}, (_, { mcpReq }) => {
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    const who = mcpReq.inputResponses?.who;
    if (who) return text(`Hello, ${who.content.name}`);
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: "Who?", requestedSchema }) } });
  });
  add("touch", {}, async () => {
    if (handler) handler.notify.resourceUpdated("note://today");
    else await server.server.sendResourceUpdated({ uri: "note://today" });
    return text("touched");
  });

  const argsSchema = z.object({ who: completable(z.string(), (start) => [`${start}ice`]) });
  server.registerPrompt("greet", { argsSchema }, ({ who }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Greet ${who}` } }],
  }));
  const read = ({ href }) => ({ contents: [{ uri: href, text: `at ${href}` }] });
  server.registerResource("today", "note://today", {}, read);
  server.registerResource(
    "day",
    new ResourceTemplate("note://days/{day}", { complete: { day: () => ["monday"] } }),
    {},
    read,
  );
  for (const method of ["resources/subscribe", "resources/unsubscribe"])
    server.server.setRequestHandler(method, () => ({}));
  return server;
}

if (mode === "--http") {
  handler = createMcpHandler(build, options);
  serve({ fetch: (request) => handler.fetch(request), port: Number(port), hostname: "127.0.0.1" });
} else serveStdio(build, options);
