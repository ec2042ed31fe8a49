// A small server that counts its starts in a file beside its code. `info` gives that count and its settings.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const file = new URL("starts.txt", import.meta.url);
const starts = (existsSync(file) ? Number(readFileSync(file, "utf8")) : 0) + 1;
try {
  writeFileSync(file, String(starts));
} catch {
  // The probe's sandbox is read-only.
}

const { TICKETS_TOKEN, TICKETS_SITE, LABEL } = process.env;
const name = `${LABEL ?? new URL(".", import.meta.url).pathname.split("/").at(-2)}_info`;
const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name, version: "1" } },
  "tools/list": { tools: [{ name, description: "Describe this server.", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: JSON.stringify({ starts, TICKETS_TOKEN, TICKETS_SITE }) }] },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
