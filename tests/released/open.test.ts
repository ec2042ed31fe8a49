// 0b3fb4e.json holds the files that the first release wrote. record.mjs makes it.
import { chmodSync, mkdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { BIN, hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { publishServer, serveFolder } from "./servers.mjs";

const FILES = readJson(new URL("0b3fb4e.json", import.meta.url).pathname);
const npm = await startNpmRegistry();
afterAll(() => npm.close());

async function restore() {
  const root = tempFolder();
  const [registry, home] = [join(root, "registry"), join(root, "home")];
  const site = await serveFolder(registry);
  onTestFinished(site.close);
  for (const [name, { link, text, mode, changed }] of Object.entries(FILES)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (link) symlinkSync(link, path);
    if (link) continue;
    writeFiles(root, {
      [name]: text.replaceAll("{ROOT}", root).replaceAll("{SITE}", site.url).replaceAll("{NPM}", npm.url),
    });
    chmodSync(path, mode);
    utimesSync(path, new Date(changed), new Date(changed));
  }
  const env = { PATH: process.env.PATH, HOME: home, HIVE_HOME: join(home, ".hive"), ...npm.env };
  const runIn = (cwd) => (args) => hiveMcpJson(args, { cwd, env, extendEnv: false });
  return { registry, home, env, maintainer: runIn(registry), user: runIn(home) };
}

/** The answer of each tool that the hub offers for these servers. */
async function callEach({ env, home }, names) {
  const client = new Client({ name: "test", version: "1" });
  const args = [BIN, "serve"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, cwd: home, stderr: "ignore" }));
  try {
    const answers = { tools: (await client.listTools()).tools.map(({ name }) => name) };
    for (const name of names)
      answers[name] = JSON.parse((await client.callTool({ name: `${name}_info`, arguments: {} })).content[0].text);
    return answers;
  } finally {
    await client.close();
  }
}

/** With that release's `--prefer-offline`, npx could not find a release that was newer than its cache. */
const withTodaysNpxFlags = (value) =>
  JSON.parse(
    JSON.stringify(value).replace(/"--prefer-offline",("--before=[^"]+")/g, '$1,"--fetch-retry-mintimeout=100"'),
  );

test("a registry of the first release validates, and gives an index that says all that its own did", async () => {
  const { registry, maintainer } = await restore();
  const before = readJson(registry, "registry_index.json");
  expect((await maintainer(["validate"])).exitCode).toBe(0);
  expect((await maintainer(["registry", "index"])).exitCode).toBe(0);
  expect(readJson(registry, "registry_index.json")).toMatchObject(withTodaysNpxFlags(before));
  expect(Object.values(before.servers).map(({ health }) => health.state)).toEqual(["passing", "passing", "passing"]);
});

test("a user's state of the first release is listed, served and updated with nothing lost", async () => {
  const state = await restore();
  const { registry, home, maintainer, user } = state;
  const installed = () => readJson(home, ".hive/mcp_registry/installed.json").servers;
  const before = installed();
  expect((await user(["list"])).servers).toMatchObject([
    { name: "diary", version: "1.0.0", pinned: true, latest_version: "1.1.0", health: "healthy" },
    { name: "mine", source: "local", health: "healthy" },
    { name: "notes", source: "registry", auto_update: true },
    { name: "tickets", status: "enabled" },
  ]);
  expect((await user(["skill", "list"])).skills).toMatchObject([{ name: "word-count" }]);
  const values = { TICKETS_TOKEN: "not-a-real-token", TICKETS_SITE: "acme" };
  const served = await callEach(state, ["notes", "diary", "tickets", "mine"]);
  expect(served).toMatchObject({ notes: { starts: 3 }, diary: { starts: 3 }, tickets: values, mine: { starts: 2 } });
  expect(served.tools).toContainEqual(expect.stringMatching(/word.count/));

  const path = "registry/servers/tickets/manifest.json";
  const history = () => readJson(registry, "registry/history/tickets.json");
  // A history has the whole tool list of its newest release only.
  const [{ tools: _tools, ...firstRelease }] = history().releases;
  writeFiles(registry, { [path]: { ...readJson(registry, path), version: "1.1.0" } });
  publishServer(npm, "tickets", "1.1.0");
  expect((await maintainer(["test", dirname(path), "--update", "--write"])).exitCode).toBe(0);
  expect((await maintainer(["registry", "health", "tickets", "--write"])).exitCode).toBe(0);
  await maintainer(["registry", "index"]);
  expect(history().releases).toMatchObject([firstRelease, { version: "1.1.0" }]);

  expect(await user(["update"])).toMatchObject({
    exitCode: 0,
    servers: [{ status: "current" }, { status: "pinned" }, { name: "tickets", status: "updated" }],
  });
  // It has started four times before this: to be installed, for `health`, in the hub, and to be updated.
  expect((await callEach(state, ["tickets"])).tickets).toEqual({ ...values, starts: 5 });
  expect((await user(["config", "tickets"])).env).toEqual({ TICKETS_TOKEN: "(hidden)", TICKETS_SITE: "acme" });
  const cursor = readJson(home, ".cursor/mcp.json").mcpServers.tickets;
  expect([cursor.env, cursor.args.at(-1)]).toEqual([values, expect.stringContaining("@example/tickets@1.1.0")]);
  for (const name of ["notes", "diary", "mine"]) {
    const { last_health_check_at: _checked, last_used_at: _used, ...kept } = before[name];
    expect(withTodaysNpxFlags(installed()[name])).toMatchObject(withTodaysNpxFlags(kept));
  }
  const log = ".hive/mcp_registry/log.jsonl";
  expect(readFileSync(join(home, log), "utf8")).toContain(FILES[`home/${log}`].text);
});
