// An echo server on SDK 2.x, which speaks both eras: `sdk2.mjs [--http PORT] [--modern-only]`.
import { serve } from "@hono/node-server";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [mode, port] = process.argv.slice(2);
const options = process.argv.includes("--modern-only") ? { legacy: "reject" } : {};

function build() {
  const server = new McpServer({ name: "sdk2", version: "1.0.0" });
  const inputSchema = z.object({ text: z.string() });
  server.registerTool("echo", { description: "Repeat a text", inputSchema }, ({ text }) => ({
    content: [{ type: "text", text }],
  }));
  return server;
}

if (mode === "--http") {
  const handler = createMcpHandler(build, options);
  serve({ fetch: (request) => handler.fetch(request), port: Number(port), hostname: "127.0.0.1" });
} else serveStdio(build, options);
