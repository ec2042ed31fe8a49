import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { FIXTURE, isRunning, listeningFixture } from "../support/servers/index.ts";
import {
  agentFolder,
  aMinuteLater,
  atEnd,
  CLIENTS,
  eventually,
  fixture,
  homeWith,
  httpHub,
  MOVABLE_CLOCK,
  remote,
  request,
  scripted,
  stdioHub,
  tool,
} from "./support.ts";

describe("the list", () => {
  test("comes from the record, and a server starts at its first call alone", async () => {
    const [a, b] = [fixture("a", ["echo"], { config: { prompts: [{ name: "p" }] } }), fixture("b", ["other"])];
    const hub = await stdioHub(homeWith([a, b]));
    expect(await hub.names()).toEqual(["echo", "other"]);
    expect((await hub.client.listPrompts()).prompts).toEqual([{ name: "p" }]);
    expect([a.pids(), b.pids()]).toEqual([[], []]);
    const texts = await Promise.all(["1", "2", "3"].map((text) => hub.text("echo", { text })));
    expect(texts).toEqual(["1", "2", "3"]);
    expect([a.pids().length, b.pids().length]).toEqual([1, 0]);
  });

  test("of an unknown server is learnt in the background, and the next hub has it without a start", async () => {
    const server = fixture("a", ["one", "two", "three"], {
      known: false,
      config: { pageSize: 2, prompts: [{ name: "p" }] },
    });
    const home = homeWith([server]);
    const first = await stdioHub(home);
    await eventually(async () => expect(await first.names()).toEqual(["one", "two", "three"]));
    await eventually(() => expect(home.installed().a.last_health_status).toBe("healthy"));
    await first.call("one");
    await eventually(() => expect(home.installed().a.last_used_at).not.toBeNull());
    const second = await stdioHub(home);
    expect(await second.names()).toEqual(["one", "two", "three"]);
    expect((await second.client.listPrompts()).prompts).toEqual([{ name: "p" }]);
    expect(server.pids()).toHaveLength(1);
  });

  test("does not wait for a server that failed before, which joins it once it works", async () => {
    const late = fixture("late", ["late"], {
      known: false,
      config: { startDelayMs: 1500 },
      entry: { last_health_status: "unhealthy" },
    });
    const hub = await stdioHub(homeWith([fixture("a"), late]));
    expect(await hub.names()).toEqual(["echo"]);
    await eventually(() => expect(hub.heard("tools/list_changed")).toHaveLength(1));
    expect(await hub.names()).toEqual(["echo", "late"]);
  });

  test("need not have a tool yet for its call to arrive, or to say what is wrong", async () => {
    const unknown = (name, config) =>
      fixture(name, [name], {
        known: false,
        config,
        entry: { last_health_status: "unhealthy" },
        fields: { tools: [{ name, description: "Declared" }] },
      });
    const hub = await stdioHub(homeWith([unknown("late", { startDelayMs: 500 }), unknown("dead", { exit: 3 })]));
    expect(await hub.text("late")).toBe("late called");
    expect(await hub.text("dead")).toContain('"dead" (stdio) exited with code 3');
    await expect(hub.call("undeclared")).rejects.toThrow(/\. "dead" gave no tools yet.*hive-mcp health/);
  });

  test("gains a server that was down at first, when a later list tries it again", async () => {
    const settings = join(tempFolder({ "settings.json": { exit: 1 } }), "settings.json");
    const fields = { stdio: { command: "node", args: [FIXTURE, "--config-file", settings] } };
    const hub = await httpHub(homeWith([fixture("a", [], { known: false, fields })]), [], MOVABLE_CLOCK);
    const agent = await hub.connect();
    await eventually(() => expect(hub.log("start_failed")).toHaveLength(1));
    writeFileSync(settings, "{}");
    await aMinuteLater(hub);
    await eventually(async () => expect(await agent.names()).toEqual(["echo"]));
  });

  test("follows a user's own server when that changes its tools", async () => {
    const hub = await stdioHub(homeWith([fixture("a", ["set_tools"])]));
    await hub.call("set_tools", { tools: ["fresh"] });
    await eventually(() => expect(hub.heard("tools/list_changed")).toHaveLength(1));
    expect(await hub.text("fresh")).toBe("fresh called");
  });

  test("gives a shared name to the first server, and prefixes a second prompt of one name", async () => {
    const config = { prompts: [{ name: "p" }], instructions: "Be brief." };
    const hub = await stdioHub(
      homeWith([fixture("a", ["info"], { config }), fixture("b", ["info", "own"], { config })]),
    );
    expect(await hub.names()).toEqual(["info", "own"]);
    expect((await hub.client.listPrompts()).prompts).toEqual([{ name: "p" }, { name: "b_p" }]);
    expect((await hub.client.getPrompt({ name: "b_p" })).messages[0].content.text).toBe("p prompt");
    expect(hub.client.getInstructions()).toBe("# a\n\nBe brief.\n\n# b\n\nBe brief.");
    expect(hub.log("tool_shadowed")).toMatchObject([{ server: "b", tool: "info", winner: "a" }]);
  });
});

describe("--agent", () => {
  test("serves the folder's selection, and logs a line for each server", async () => {
    const home = homeWith([
      fixture("a", ["one", "two"]),
      fixture("big", ["x", "y"]),
      fixture("off", ["z"], { entry: { enabled: false } }),
      fixture("other"),
      fixture("gone", ["g"], { held: [tool("g")], fields: { withdrawn: "It leaked keys." } }),
    ]);
    const hub = await stdioHub(home, [
      "--agent",
      agentFolder({ include: ["a", "big", "off", "gone", "absent"], max_tools: 3 }),
    ]);
    expect(await hub.names()).toEqual(["one", "two"]);
    await expect(hub.call("echo")).rejects.toThrow(/MCP_TOOL_NOT_FOUND/);
    expect(hub.log("server").map((line) => [line.server, line.status, line.tools_loaded, line.skipped_reason])).toEqual(
      [
        ["a", "ready", 2, null],
        ["big", "skipped", 0, "max_tools"],
        ["off", "skipped", 0, "disabled"],
        ["gone", "skipped", 0, "withdrawn"],
        ["absent", "skipped", 0, "not_installed"],
        ["other", "skipped", 0, "not_selected"],
      ],
    );
  });

  test("serves nothing while there is no file, follows the file, and outlasts a bad edit", async () => {
    const [server, folder] = [fixture("a"), tempFolder()];
    const hub = await stdioHub(homeWith([server]), ["--agent", folder]);
    expect(await hub.names()).toEqual([]);
    writeFiles(folder, { "mcp_registry.json": '\ufeff{"include": ["a"]}\r\n' });
    await eventually(async () => expect(await hub.text("echo", { text: "hi" })).toBe("hi"));
    writeFiles(folder, { "mcp_registry.json": '{"include": [' });
    await eventually(() => expect(hub.log("reload_failed")[0]).toMatchObject({ code: "JSON_SYNTAX" }));
    expect(await hub.names()).toEqual(["echo"]);
    writeFiles(folder, { "mcp_registry.json": {} });
    await eventually(() => expect(server.pids().filter(isRunning)).toEqual([]));
  });

  test("refuses a missing folder and a misspelt field, with nothing on stdout", async () => {
    const home = homeWith([]);
    for (const [folder, code] of [
      ["nowhere", "FILE_UNREADABLE"],
      [agentFolder({ includes: [] }), "SCHEMA_UNKNOWN_FIELD"],
    ]) {
      expect(await home.run(["serve", "--agent", folder])).toMatchObject({
        exitCode: 1,
        stdout: "",
        stderr: expect.stringContaining(code),
      });
    }
  });
});

test.each(CLIENTS)("adding, disabling and removing a server reaches %s with no restart", async (kind) => {
  const home = homeWith([]);
  const hub = await stdioHub(home, [], { kind });
  async function after(args, names) {
    const before = hub.heard("tools/list_changed").length;
    expect(await home.run(args)).toMatchObject({ exitCode: 0 });
    await eventually(() => expect(hub.heard("tools/list_changed").length).toBeGreaterThan(before));
    await eventually(async () => expect(await hub.names()).toEqual(names));
  }
  await after(
    [
      "add",
      "--name",
      "mine",
      "--transport",
      "stdio",
      "--command",
      "node",
      "--",
      FIXTURE,
      "--config",
      '{"tools":["info"]}',
    ],
    ["info"],
  );
  const { pid } = await hub.json("info");
  await after(["disable", "mine"], []);
  await eventually(() => expect(isRunning(pid)).toBe(false));
  await after(["enable", "mine"], ["info"]);
  await after(["remove", "mine"], []);
});

test("a changed setting restarts the server, which sees nothing else of the hub's environment", async () => {
  const home = homeWith([fixture("a", ["info"])], { env: { OTHER_SECRET: "hunter2" } });
  const hub = await stdioHub(home);
  expect((await hub.json("info")).env).not.toHaveProperty("OTHER_SECRET");
  await home.run(["config", "a", "--set", "MODE=fast", "--no-check"]);
  await eventually(async () => expect((await hub.json("info")).env.MODE).toBe("fast"));
});

test("a damaged record takes out its own server alone", async () => {
  const home = homeWith([fixture("a"), fixture("b", ["other"])]);
  const [folder] = readdirSync(join(home.state, "servers"));
  writeFileSync(join(home.state, "servers", folder, "tools.json"), "{");
  const hub = await stdioHub(home);
  expect(await hub.names()).toEqual(["other"]);
  expect(hub.log("server")).toContainEqual(expect.objectContaining({ server: "a", skipped_reason: "damaged" }));
});

test("servers are reached over every transport, each local one at an address of its own", async () => {
  const far = await listeningFixture({ tools: ["far"] });
  atEnd(far.stop);
  const local = ["http", "sse", "unix"].map((transport) =>
    fixture(transport, ["info"], { transport, fields: { hive: { tool_namespace: transport } } }),
  );
  const hub = await stdioHub(homeWith([...local, { ...remote("far", far.url), known: { tools: [tool("far")] } }]));
  const [http, sse, unix] = await Promise.all(["http", "sse", "unix"].map((name) => hub.json(`${name}_info`)));
  expect(http.args[1]).not.toBe(sse.args[1]);
  expect(unix.args[1]).toMatch(/hive-mcp-[\w-]+\/mcp\.sock$/);
  expect(await hub.text("far")).toBe("far called");
});

test("a resource that only a tool's result names is read from that tool's server", async () => {
  const link = '{ content: [{ type: "resource_link", name: "made", uri: "made://1" }] }';
  const server = scripted(
    "a",
    ["make"],
    `answer(params.uri ? { contents: [{ uri: params.uri, text: "made here" }] } : ${link})`,
  );
  const hub = await stdioHub(homeWith([server]));
  await expect(hub.client.readResource({ uri: "made://1" })).rejects.toMatchObject({ code: -32002 });
  await hub.call("make");
  expect((await hub.client.readResource({ uri: "made://1" })).contents[0].text).toBe("made here");
});

test("stdout carries only answers, to bad input too, and a piped call is answered before the hub ends", async () => {
  const home = homeWith([fixture("a", ["echo"], { config: { banner: "Welcome!", stderr: "noise" } })]);
  const lines = [
    `\ufeff${JSON.stringify(request(1, "initialize", { protocolVersion: "2024-11-05" }))}\r`,
    "not json",
    "",
    '{"id": 2}',
    "x".repeat(17 * 1024 * 1024),
    request(3, "nothing/known"),
    request(4, "tools/list", { _meta: { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } }),
    [request(5, "ping"), { jsonrpc: "2.0", method: "notifications/initialized" }],
    request(6, "tools/call", { name: "echo", arguments: { text: "é\u2028😀" } }),
  ];
  const input = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
  const { stdout, exitCode } = await home.run(["serve"], { input });
  const answers = stdout.split("\n").flatMap((line) => JSON.parse(line));
  expect(exitCode).toBe(0);
  expect(answers.map(({ id, error }) => `${id} ${error?.code ?? "ok"}`).sort()).toEqual([
    "1 ok",
    "2 -32600",
    "3 -32601",
    "4 -32022",
    "5 ok",
    "6 ok",
    "null -32600",
    "null -32700",
  ]);
  expect(answers.find(({ id }) => id === 1).result.protocolVersion).toBe("2024-11-05");
  expect(answers.find(({ id }) => id === 6).result).toEqual({ content: [{ type: "text", text: "é\u2028😀" }] });
});

test("a server's ping is answered, and what the client cannot answer is refused", async () => {
  const server = scripted(
    "a",
    ["ask"],
    `const codes = {};
    globalThis.onAnswer = (asked, error) => {
      codes[asked] = error?.code ?? "ok";
      if (Object.keys(codes).length === 3) answer({ content: [], structuredContent: codes });
    };
    for (const asked of ["ping", "roots/list", "sampling/createMessage"]) send({ id: asked, method: asked });`,
  );
  const hub = await stdioHub(homeWith([server]));
  expect((await hub.call("ask")).structuredContent).toEqual({
    ping: "ok",
    "roots/list": -32601,
    "sampling/createMessage": -32601,
  });
});

test("a server's error keeps its code, message and data", async () => {
  const server = scripted("a", ["refuse"], 'send({ id, error: { code: 4711, message: "No", data: { retry: 3 } } })');
  const hub = await stdioHub(homeWith([server]), [], { kind: "SDK 2.x modern" });
  await expect(hub.call("refuse")).rejects.toMatchObject({ code: 4711, message: "No", data: { retry: 3 } });
});
