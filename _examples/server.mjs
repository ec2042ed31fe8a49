// The server that the transport examples start: `node server.mjs [--http PORT | --sse PORT | --unix PATH]`.
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

function serve(transport) {
  const server = new McpServer({ name: "word-count", version: "1.0.0" });
  server.registerTool(
    "count_words",
    { description: "Count the words in a text.", inputSchema: { text: z.string().describe("The text") } },
    ({ text }) => ({ content: [{ type: "text", text: String(text.match(/\S+/g)?.length ?? 0) }] }),
  );
  return server.connect(transport);
}

async function overHttp(request, response) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.on("close", () => transport.close());
  await serve(transport);
  await transport.handleRequest(request, response);
}

const streams = new Map();

function openStream(_request, response) {
  const transport = new SSEServerTransport("/messages", response);
  streams.set(transport.sessionId, transport);
  response.on("close", () => streams.delete(transport.sessionId));
  return serve(transport);
}

const notFound = (_request, response) => response.writeHead(404).end();

function takeMessage(request, response) {
  const stream = streams.get(request.url.split("sessionId=")[1]);
  return stream ? stream.handlePostMessage(request, response) : notFound(request, response);
}

const text = { type: "string" };
const { http, sse, unix } = parseArgs({ options: { http: text, sse: text, unix: text } }).values;
const routes = {
  "GET /health": (_request, response) => response.end("ok"),
  ...(sse ? { "GET /sse": openStream, "POST /messages": takeMessage } : { "POST /mcp": overHttp }),
};

if (http || sse || unix) {
  createServer((request, response) =>
    (routes[`${request.method} ${request.url.split("?")[0]}`] ?? notFound)(request, response),
  ).listen(unix ? { path: unix } : { host: "127.0.0.1", port: Number(http ?? sse) });
} else await serve(new StdioServerTransport());
