import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execa } from "execa";
import { afterAll } from "vitest";
import { makeLock } from "../../src/ecosystems/lock.ts";
import { npm, tool } from "../local/shelf.ts";
import { BIN } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Both are on the namespace's loopback interface. The guard takes the first for a public address. */
const [PUBLIC, PRIVATE] = ["11.22.33.44", "10.1.2.3"];

/** Holds the session's `bus`. */
export const runtimeFolder = tempFolder();
const etc = tempFolder({
  hosts: `127.0.0.1 localhost\n${PUBLIC} api.example.test db.example.test other.test ads.example.test\n${PRIVATE} inner.example.test\n`,
  "resolv.conf": "nameserver 127.0.0.1\n",
});
const SET_UP = `PATH=$PATH:/usr/sbin:/sbin
ip link set lo up && ip address add ${PUBLIC} dev lo && ip address add ${PRIVATE} dev lo &&
mount --bind ${etc}/hosts /etc/hosts && mount --bind ${etc}/resolv.conf /etc/resolv.conf && exec "$@"`;
const world = spawn("unshare", ["-rnm", "sh", "-c", SET_UP, "sh", process.execPath, here("world.mjs"), runtimeFolder], {
  stdio: ["pipe", "pipe", "inherit"],
});
await Promise.race([
  once(world.stdout, "data"),
  once(world, "exit").then(() => Promise.reject(new Error("No namespace"))),
]);

const clients = [];
afterAll(async () => {
  await Promise.all(clients.map((client) => client.close()));
  world.stdin.end();
});

/** The arguments of `nsenter` that run hive-mcp in the namespace, as an ordinary user. */
const inWorld = (args, cwd) => [
  ...["-t", String(world.pid), "-U", "-n", "-m", "--preserve-credentials"],
  ...["unshare", "--map-user=1000", "--map-group=1000", `--wd=${cwd}`, process.execPath, BIN, ...args],
];

export async function jsonInWorld(user, args, { cwd = user.home, env = {} } = {}) {
  const options = { env: { ...user.env, ...env }, extendEnv: false, reject: false, stdin: "ignore" } as const;
  return JSON.parse((await execa("nsenter", inWorld([...args, "--json"], cwd), options)).stdout);
}

/** Starts the user's hub in the namespace. The function that it gives calls a tool, and gives all of the answer's text. */
export async function hubInWorld(user, { args = [], cwd = user.home, env = {} } = {}) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "legacy" } });
  clients.push(client);
  const launch = { command: "nsenter", args: inWorld(["serve", ...args], cwd), env: { ...user.env, ...env } };
  const transport = new StdioClientTransport({ ...launch, stderr: "ignore" });
  await client.connect(transport);
  const call = async (name, given) => {
    const { content } = await client.callTool({ name, arguments: given });
    return content.map((item) => item.type === "text" && item.text).join("\n");
  };
  return Object.assign(call, { close: () => client.close(), pid: transport.pid });
}

const tools = ["get", "talk", "read", "write", "variable"].map((name) =>
  tool(name, { inputSchema: { type: "object" } }),
);

/** Lists a release of reacher.mjs as a package on the loopback registry. */
export function publishReacher(shelf, name, { version = "1.0.0", ...fields } = {}) {
  const packageName = `@example/${name}`;
  const files = { "server.mjs": `#!/usr/bin/env node\n${readFileSync(here("reacher.mjs"), "utf8")}` };
  const digest = npm.publish(packageName, version, { files, bin: "server.mjs" });
  const launch = { install: { npm: packageName }, stdio: { command: "npx", args: ["-y", packageName] } };
  const pin = { ecosystem: "npm", name: packageName, version, digest };
  const lock = makeLock("npm", [{ name: packageName, version, digests: [digest] }]);
  return shelf.pin(name, { tools, pin, lock, version, ...launch, ...fields });
}
