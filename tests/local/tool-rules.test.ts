import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { eventually, httpHub, stdioHub } from "../hub/support.ts";
import { codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { tempShelf, tool } from "./shelf.ts";

const READS = { annotations: { readOnlyHint: true } };
const TOOLS = [tool("list_rows", READS), tool("get_row"), tool("drop_table")];
const NAMES = TOOLS.map(({ name }) => name);
const marking = (...names) => ({
  tools: NAMES.map((name) => ({ name, description: name, ...(names.includes(name) && { read_only: true }) })),
});

async function userWithDb(...flags) {
  const shelf = tempShelf().put("db", { tools: TOOLS }).amend("db", marking("get_row"));
  const user = shelf.user();
  expect((await user.json(["install", "db", ...flags])).exitCode).toBe(0);
  return { shelf, user };
}

/** A hub, started as this stored launch starts it. */
function hubOf(user, { args }) {
  expect(args[1]).toBe("serve");
  return stdioHub(user, args.slice(2));
}

describe.concurrent("tool rules from config", () => {
  it("hold in a running hub, through --compact and --discover, and for Hive, until they are cleared", async () => {
    const { user } = await userWithDb();
    const hub = await stdioHub(user);
    expect(await hub.names()).toEqual(NAMES);
    const set = await user.json(["config", "db", "--read-only", "--deny", "delete_*"]);
    expect([set.rules, codesOf(set.findings)]).toEqual([
      { deny: ["delete_*"], read_only: true },
      ["SELECTION_UNMATCHED_RULE"],
    ]);
    await eventually(async () => expect(await hub.names()).toEqual(["list_rows", "get_row"]));
    await expect(hub.call("drop_table")).rejects.toThrow("MCP_TOOL_NOT_FOUND");

    const compact = await stdioHub(user, ["--compact"]);
    await expect(compact.call("call_tool", { name: "drop_table" })).rejects.toThrow("MCP_TOOL_NOT_FOUND");
    const visitor = await stdioHub(user, ["--discover", "--agent", tempFolder()]);
    await visitor.call("instances_connect", { id: (await httpHub(user)).id });
    expect(await visitor.text("get_row")).toBe("get_row called");
    await expect(visitor.call("drop_table")).rejects.toThrow("MCP_TOOL_NOT_FOUND");

    const { source, manifest } = user.installed().db;
    expect([source, manifest.tools.length]).toEqual(["local", 2]);
    expect(await (await hubOf(user, manifest.stdio)).names()).toEqual(["list_rows", "get_row"]);
    expect((await user.run(["inspect", "db"])).stdout).toContain('drop_table is left out: "read_only" is set');

    await user.json(["config", "db", "--clear-rules"]);
    await eventually(async () => expect(await hub.names()).toEqual(NAMES));
    expect(user.installed().db.source).toBe("registry");
  });

  it("cover a tool that one's own server adds later", async () => {
    const user = tempShelf().user();
    const config = JSON.stringify({ tools: ["set_tools"] });
    await user.json(["add", "--name", "mine", "--command", "node", "--", FIXTURE, "--config", config]);
    await user.json(["config", "mine", "--deny", "wipe_*"]);
    const hub = await hubOf(user, user.installed().mine.manifest.stdio);
    await hub.call("set_tools", { tools: ["wipe_all", "write"] });
    await eventually(async () => expect(await hub.names()).toEqual(["write"]));
    await expect(hub.call("wipe_all")).rejects.toThrow("MCP_TOOL_NOT_FOUND");
  });

  it("reach the entries that clients already have, and a snippet holds them or is refused", async () => {
    const { user } = await userWithDb("--client", "codex");
    for (const client of ["gemini", "cursor"]) await user.json(["install", "db", "--client", client]);
    const codex = () => parseToml(readFileSync(join(user.home, ".codex/config.toml"), "utf8")).mcp_servers.db;
    const cursor = () => readJson(user.home, ".cursor/mcp.json").mcpServers.db;
    const before = [codex(), cursor()];
    // The user's own list must not be widened.
    const { db } = readJson(user.home, ".gemini/settings.json").mcpServers;
    writeFiles(user.home, { ".gemini/settings.json": { mcpServers: { db: { ...db, includeTools: ["get_row"] } } } });

    expect((await user.json(["config", "db", "--deny", "drop_*"])).exitCode).toBe(0);
    expect(codex()).toMatchObject({ enabled_tools: ["list_rows", "get_row"], disabled_tools: ["drop_table"] });
    expect(await (await hubOf(user, cursor())).names()).toEqual(["list_rows", "get_row"]);
    expect(readJson(user.home, ".gemini/settings.json").mcpServers.db).toMatchObject({
      args: cursor().args,
      includeTools: ["get_row"],
    });
    const snippet = (client) => user.json(["snippet", "db", "--client", client]);
    expect(JSON.parse((await snippet("gemini")).text).mcpServers.db.excludeTools).toEqual(["drop_table"]);
    expect(await snippet("cursor")).toMatchObject({
      exitCode: 1,
      text: "",
      findings: [{ code: "CLIENT_CANNOT_FILTER" }],
    });

    await user.json(["config", "db", "--clear-rules"]);
    expect([codex(), cursor()]).toEqual(before);
  });

  it("make update ask before a release marks more tools as read-only", async () => {
    const { shelf, user } = await userWithDb();
    await user.json(["config", "db", "--read-only"]);
    shelf.amend("db", { version: "1.0.1", ...marking("get_row", "drop_table") });
    const stopped = await user.json(["update", "--yes"]);
    expect(stopped.findings).toMatchObject([
      { code: "SERVER_NEEDS_CONSENT", what: expect.stringContaining("drop_table") },
    ]);
    expect((await user.json(["update", "--accept-tools"])).servers[0].status).toBe("updated");
    expect((await user.json(["config", "db"])).rules).toEqual({ read_only: true });
  });
});

it("a project's rules hold with no new consent, and Hive's way around them is reported", async () => {
  const user = tempShelf().put("db", { tools: TOOLS }).user();
  const cwd = tempFolder({ "mcp_registry.json": { include: ["db"], servers: { db: { prefix: "my" } } } });
  expect((await user.json(["sync", "--yes"], { cwd })).exitCode).toBe(0);
  await user.json(["config", "db", "--allow", "*_row*"], { cwd });
  expect(readJson(cwd, "mcp_registry.json").servers.db).toEqual({ prefix: "my", allow: ["*_row*"] });
  expect(await (await stdioHub(user, ["--agent", cwd])).names()).toEqual(["my_list_rows", "my_get_row"]);

  const whyNot = await user.json(["why-not", "drop_table"], { cwd });
  expect(whyNot.servers[0].denied).toMatchObject([{ tool: "drop_table", why: 'it is not in "allow"' }]);
  expect(codesOf(whyNot.findings)).toEqual(["SELECTION_RULES_BYPASSED"]);
  expect(codesOf((await user.json(["sync"], { cwd })).findings)).toEqual(["SELECTION_RULES_BYPASSED"]);
});

it("suggest --project adds to the project's file, and installs nothing", async () => {
  const user = tempShelf()
    .put("notes", { triggers: ["always"] })
    .user();
  const folder = tempFolder({ "mcp_registry.json": { max_tools: 9, servers: { db: { read_only: true } } } });
  expect((await user.json(["suggest", folder, "--project", "--yes"])).added).toEqual(["notes"]);
  expect(readJson(folder, "mcp_registry.json")).toEqual({
    max_tools: 9,
    servers: { db: { read_only: true }, notes: {} },
  });
  expect((await user.json(["list"])).servers).toEqual([]);
});
