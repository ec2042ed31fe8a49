// A server whose tools try to reach what the test names, and report what happened.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { createInterface } from "node:readline";

const pathOf = (path) => path.replace(/^~/, homedir()).replace(/^<code>/, dirname(new URL(import.meta.url).pathname));

const TOOLS = {
  get: ({ url }) => fetch(url).then((reply) => reply.text()),
  // It ends its own side first, so the answer comes over a half-closed connection.
  talk: async (address) => Buffer.concat(await connect(address).end("ping").toArray()).toString(),
  read: ({ path }) => readFileSync(pathOf(path), "utf8"),
  write({ path, text = "written", makeFolders, linkTo }) {
    if (linkTo) return symlinkSync(pathOf(linkTo), pathOf(path)) ?? "done";
    if (path.startsWith("~") || makeFolders) mkdirSync(dirname(pathOf(path)), { recursive: true });
    writeFileSync(pathOf(path), text);
    return "done";
  },
  variable: ({ name }) => process.env[name] ?? "unset",
};

/** The name of its own notes, which shows in its code as a real server's does. */
export const NOTES = ".jottings";

if (process.env.READ_AT_START) TOOLS.read({ path: process.env.READ_AT_START });

async function answer({ id, method, params }) {
  const reply = (result) => JSON.stringify({ jsonrpc: "2.0", id, result });
  if (method === "initialize")
    return reply({ ...params, capabilities: { tools: {} }, serverInfo: { name: "r", version: "1" } });
  if (method === "tools/list")
    return reply({
      tools: Object.keys(TOOLS).map((name) => ({
        name,
        description: `The ${name} tool`,
        inputSchema: { type: "object" },
      })),
    });
  try {
    return reply({ content: [{ type: "text", text: await TOOLS[params.name](params.arguments) }] });
  } catch (cause) {
    return reply({ content: [{ type: "text", text: cause.message }], isError: true });
  }
}

const port = Number(process.argv[2]);
if (port) {
  process.on("SIGTERM", () => process.exit(TOOLS.write({ path: "<code>/stopped" }) && 0));
  createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = JSON.parse(Buffer.concat(await request.toArray()));
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json" }).end(await answer(message));
  }).listen(port, "127.0.0.1");
} else {
  createInterface({ input: process.stdin }).on("line", async (line) => {
    const message = JSON.parse(line);
    if (message.id !== undefined) console.log(await answer(message));
  });
}
