// An echo server on SDK 1.x, as most in the field are: `sdk1.mjs [--http PORT | --sse PORT]`.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const [mode, port] = process.argv.slice(2);

async function serve(transport) {
  const server = new McpServer({ name: "sdk1", version: "1.0.0" });
  server.registerTool("echo", { description: "Repeat a text", inputSchema: { text: z.string() } }, ({ text }) => ({
    content: [{ type: "text", text }],
  }));
  await server.connect(transport);
  return transport;
}

let session;
async function answer(request, response) {
  if (mode === "--http") await (await serve(new StreamableHTTPServerTransport({}))).handleRequest(request, response);
  else if (request.method === "GET") session = await serve(new SSEServerTransport("/messages", response));
  else if (request.url.startsWith("/messages")) await session.handlePostMessage(request, response);
  else response.writeHead(404).end();
}

if (mode) createServer(answer).listen(Number(port), "127.0.0.1");
else await serve(new StdioServerTransport());
