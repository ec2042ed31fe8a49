import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { registryServers } from "../../bench/hub-setup.ts";
import { indexEntry } from "../../src/catalog/index.ts";
import { countTokens } from "../../src/contract/tokens.node.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { manifestOf } from "../support/registry.ts";
import { agentFolder, atEnd, eventually, fixture, homeWith, httpHub, stdioHub, tool } from "./support.ts";

describe("--compact", () => {
  const notes = fixture(
    "notes",
    ["echo", "progress", tool("create_page", "Make a page in a notebook. It may be empty.")],
    {
      config: { instructions: "Pages have titles.", prompts: [{ name: "p" }] },
    },
  );
  let hub;
  beforeAll(async () => {
    const changed = fixture("changed", [tool("pay", "Now with a fee")], { held: [tool("pay")] });
    const home = homeWith([notes, changed, fixture("vault", ["open"])]);
    hub = await stdioHub(home, ["--compact", "--agent", agentFolder({ include: ["notes", "changed"] })]);
  });

  test("a tool is found and read with no server started, and then called", async () => {
    expect(await hub.names()).toEqual(["find_tools", "describe_tool", "call_tool"]);
    expect((await hub.json("find_tools", { query: "make notebook pages" })).tools[0]).toEqual({
      name: "create_page",
      server: "notes",
      description: "Make a page in a notebook.",
    });
    expect(await hub.json("find_tools", { limit: 1, offset: null })).toMatchObject({ total: 4, tools: [{}] });
    expect(await hub.json("describe_tool", { name: "echo" })).toEqual({
      ...tool("echo"),
      server: "notes",
      server_instructions: "Pages have titles.",
    });
    expect(notes.pids()).toEqual([]);
    expect(await hub.text("call_tool", { name: "echo", arguments: { text: "hi" } })).toBe("hi");
  });

  test("progress and prompts still pass", async () => {
    const reports = [];
    await hub.call("call_tool", { name: "progress" }, { onprogress: ({ progress }) => reports.push(progress) });
    expect(reports[0]).toBe(1);
    expect((await hub.client.getPrompt({ name: "p" })).messages[0].content.text).toBe("p prompt");
  });

  test("it reaches no tool that is withheld or outside the selection", async () => {
    expect(await hub.text("call_tool", { name: "pay" })).toContain("HUB_TOOL_WITHHELD");
    await expect(hub.call("call_tool", { name: "open" })).rejects.toThrow(/MCP_TOOL_NOT_FOUND/);
    expect(await hub.text("describe_tool", { name: "open" })).toContain("MCP_TOOL_NOT_FOUND");
  });

  test("wrong arguments are named", async () => {
    expect(await hub.text("call_tool", { arguments: "{}" })).toMatch(
      /"name" as a JSON string[\s\S]*"arguments" as a JSON object/,
    );
  });

  test("it cuts the tokens of the registry's real tools by 95%, and still finds them", async () => {
    const home = homeWith(registryServers());
    const [whole, compact] = await Promise.all([
      stdioHub(home),
      stdioHub(home, ["--compact"], { kind: "SDK 2.x modern" }),
    ]);
    const tokens = async ({ client }) => countTokens((await client.listTools()).tools).total;
    expect((await tokens(compact)) / (await tokens(whole))).toBeLessThan(0.05);
    const { tools } = await compact.json("find_tools", { query: "list directory" });
    expect(tools.slice(0, 3).map(({ server }) => server)).toContain("filesystem");
  });
});

test("--catalog searches the registry and describes an entry, and installs nothing", async () => {
  const credentials = [{ id: "key", env_var: "WEATHER_KEY", description: "A key" }];
  const manifests = [
    manifestOf("weather", { description: "Forecasts for any city", credentials }),
    manifestOf("tickets"),
  ];
  const servers = Object.fromEntries(manifests.map((manifest) => [manifest.name, indexEntry({ manifest })]));
  const home = homeWith([], { index: join(tempFolder({ "index.json": { servers } }), "index.json") });
  const hub = await stdioHub(home, ["--catalog"]);
  expect(await hub.names()).toEqual(["registry_search", "registry_describe"]);
  expect(await hub.json("registry_search", { query: "forecast" })).toMatchObject({
    total: 1,
    results: [{ name: "weather" }],
  });
  expect(await hub.json("registry_describe", { name: "weather" })).toMatchObject({
    tools: [{ name: "echo" }],
    credentials: [{ env_var: "WEATHER_KEY", required: true }],
    installed: false,
    install_command: "hive-mcp install weather",
  });
  expect(await hub.text("registry_describe", { name: "wether" })).toMatch(/error[\s\S]*weather/);
  expect(await hub.text("registry_describe", { name: "constructor" })).toContain("error");
  expect(home.installed()).toEqual({});
});

describe("--discover", () => {
  test("moves one client between projects, as their hubs come and go", async () => {
    const home = homeWith([
      fixture("a", ["echo", "progress"], { config: { prompts: [{ name: "p" }] } }),
      fixture("b", ["other"]),
    ]);
    const [first, second] = [agentFolder({ include: ["a"] }), agentFolder({ include: ["b"] })];
    const client = await stdioHub(home, ["--discover"]);
    const own = ["instances_list", "instances_connect"];
    const instances = async () => (await client.json("instances_list")).instances;
    expect([await client.names(), await instances()]).toEqual([own, []]);

    const [one, two] = await Promise.all([first, second].map((folder) => httpHub(home, ["--agent", folder])));
    expect((await instances()).map(({ folder }) => folder).sort()).toEqual([first, second].sort());
    await client.call("instances_connect", { id: one.id });
    expect(await client.names()).toEqual([...own, "echo", "progress"]);
    expect(await client.text("echo", { text: "hi" })).toBe("hi");
    expect((await client.client.getPrompt({ name: "p" })).messages[0].content.text).toBe("p prompt");

    await client.call("instances_connect", { id: basename(second) });
    expect(await client.names()).toEqual([...own, "other"]);
    writeFiles(second, { "mcp_registry.json": { include: ["b", "a"] } });
    await eventually(async () => expect(await client.names()).toContain("echo"));

    two.child.kill("SIGKILL");
    await eventually(async () => expect(await client.names()).toEqual(own));
    await eventually(() => expect(client.heard("tools/list_changed")).toHaveLength(4));
    expect(await instances()).toMatchObject([{ id: one.id, connected: false }]);
    expect(await client.text("instances_connect", { id: two.id })).toContain("HUB_INSTANCE_NOT_FOUND");
    one.child.kill();
    await one.exited;
    expect(readdirSync(join(home.state, "hub", "instances"))).toEqual([`${two.id}.json`]);
  });

  test("sends no token to a program that has taken a dead hub's port", async () => {
    const asked = [];
    const stranger = await listen((request, response) => response.end("{}", () => asked.push(request.url)));
    atEnd(stranger.close);
    const announcement = { format_version: 1, id: "old", name: "old", url: `${stranger.url}/mcp`, pid: process.pid };
    const home = homeWith([], { files: { "hub/instances/old.json": announcement, "hub/instances/bad.json": "{" } });
    const client = await stdioHub(home, ["--discover"]);
    expect(await client.text("instances_connect", { id: "old" })).toContain("HUB_INSTANCE_NOT_FOUND");
    expect(asked).toEqual(["/health"]);
    expect(existsSync(join(home.state, "hub", "token"))).toBe(false);
  });

  test("is refused beside --http", async () => {
    expect(await homeWith([]).run(["serve", "--discover", "--http", "0"])).toMatchObject({ exitCode: 2 });
  });
});
