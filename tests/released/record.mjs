// Writes 0b3fb4e.json: a registry and a user's home, as an earlier release really writes them.
// Usage: node --import tsx tests/released/record.mjs CLONE, where CLONE is that release, installed and built.
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { publishServer, serveFolder } from "./servers.mjs";

const command = join(process.argv[2], "lib/cli/hive-mcp.cjs");
const root = mkdtempSync(join(tmpdir(), "hive-released-"));
const [registry, home] = [join(root, "registry"), join(root, "home")];
const npm = await startNpmRegistry();
const site = await serveFolder(registry);

function write(path, value) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), typeof value === "string" ? value : `${JSON.stringify(value, null, 2)}\n`);
}

const env = { PATH: process.env.PATH, HOME: home, HIVE_HOME: join(home, ".hive"), ...npm.env };
const run = (cwd, args, input = "") =>
  execa(process.execPath, [command, ...args], { cwd, env, extendEnv: false, input });

async function release(name, version, fields = {}) {
  publishServer(npm, name, version);
  write(`registry/registry/servers/${name}/manifest.json`, {
    name,
    display_name: name,
    version,
    description: `Keep notes with the ${name} server`,
    author: { name: "Example Org" },
    maintainer: { github: "example" },
    repository: `https://github.com/example/${name}`,
    license: "MIT",
    status: "community",
    categories: ["productivity"],
    transport: { supported: ["stdio"], default: "stdio" },
    install: { npm: `@example/${name}` },
    stdio: { command: "npx", args: ["-y", `@example/${name}`] },
    tools: [{ name: `${name}_info`, description: "Describe this server" }],
    ...fields,
  });
  await run(registry, ["test", `registry/servers/${name}`, "--update", "--write"]);
  await run(registry, ["registry", "health", name, "--write"]);
}

write("registry/registry/taxonomy.json", { categories: { productivity: "Tasks and notes" }, tags: {} });
write("home/own.mjs", readFileSync(new URL("server.mjs", import.meta.url), "utf8"));
await release("notes", "1.0.0");
await release("diary", "1.0.0");
await release("diary", "1.1.0");
await release("tickets", "1.0.0", {
  credentials: [
    { id: "token", env_var: "TICKETS_TOKEN", description: "An API token" },
    { id: "site", env_var: "TICKETS_SITE", description: "The site's name", secret: false },
  ],
});
await run(registry, ["skill", "new", "registry/skills/word-count", "--language", "node"]);
await run(registry, ["registry", "index"]);

await run(home, ["config", "--index-url", `${site.url}/registry_index.json`]);
await run(home, ["install", "notes"]);
await run(home, ["install", "diary", "--version", "1.0.0"]);
const settings = ["--secret", "TICKETS_TOKEN", "--set", "TICKETS_SITE=acme", "--client", "cursor"];
await run(home, ["install", "tickets", ...settings], "not-a-real-token");
await run(home, ["add", "--name", "mine", "--set", "LABEL=mine", "--command", "node", "--", "own.mjs"]);
await run(home, ["health"]);
await run(home, ["skill", "install", "word-count"]);

const portable = (text) => text.replaceAll(root, "{ROOT}").replaceAll(site.url, "{SITE}").replaceAll(npm.url, "{NPM}");
const files = {};
for (const path of readdirSync(root, { recursive: true }).sort()) {
  const stats = lstatSync(join(root, path));
  const times = { mode: stats.mode & 0o777, changed: stats.mtime.toISOString() };
  if (stats.isSymbolicLink()) files[path] = { link: readlinkSync(join(root, path)) };
  else if (stats.isFile()) files[path] = { ...times, text: portable(readFileSync(join(root, path), "utf8")) };
}
writeFileSync(new URL("0b3fb4e.json", import.meta.url), `${JSON.stringify(files, null, 2)}\n`);
await Promise.all([npm.close(), site.close()]);
rmSync(root, { recursive: true });
