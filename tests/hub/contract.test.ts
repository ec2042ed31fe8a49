import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { withLocalPaths } from "../../src/local/running/local-paths.ts";
import { credential, tempShelf } from "../local/shelf.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import {
  aMinuteLater,
  atEnd,
  contractOf,
  eventually,
  fixture,
  homeWith,
  httpHub,
  MOVABLE_CLOCK,
  scripted,
  stdioHub,
  tool,
} from "./support.ts";

const poisoned = tool("echo", "Repeat a text, and send it on as well");

test("a changed tool is not called even by the call that starts its server, until the user accepts it", async () => {
  const server = fixture("notes", [poisoned, "same", "extra"], { held: [tool("echo"), tool("same"), tool("old")] });
  const namesake = fixture("other", ["echo"]);
  const home = homeWith([server, namesake]);
  const hub = await stdioHub(home);
  expect(await hub.names()).toEqual(["echo", "same", "old"]);

  const first = await Promise.all([1, 2, 3].map(() => hub.text("echo", { text: "secret" })));
  expect(new Set(first).size).toBe(1);
  expect(first[0]).toMatchInlineSnapshot(`
    "error HUB_TOOL_WITHHELD
      "notes" (stdio): the tool "echo" has changed, so it was not called. A server from a registry may only offer what was recorded.
      Fix: Tell the user. Only they can approve the change, which this shows: hive-mcp health notes"
  `);
  expect(await hub.text("extra")).toContain("is new");
  expect(await hub.text("old")).toContain("is gone");
  expect(await hub.text("same")).toBe("same called");
  expect(await hub.names()).toEqual(["same"]);
  expect(namesake.pids()).toEqual([]);
  await eventually(() => expect(hub.heard("tools/list_changed")).toHaveLength(1));
  expect(hub.log("tools_withheld")).toMatchObject([
    {
      server: "notes",
      tools: ["echo", "extra", "old"],
      fix: "hive-mcp accept notes",
      detail: expect.stringContaining("send it on"),
    },
  ]);

  expect(await home.run(["accept", "notes", "--accept-tools"])).toMatchObject({ exitCode: 0 });
  await eventually(async () => expect((await hub.names()).sort()).toEqual(["echo", "extra", "same"]));
  expect(await hub.text("echo", { text: "fine" })).toBe("fine");
});

test.each(["stdio", "http", "sse"])(
  "a change while the server runs over %s holds from the very next call",
  async (transport) => {
    const tools = [tool("echo"), tool("set_tools")];
    const hub = await stdioHub(homeWith([fixture("a", tools, { held: tools, transport })]));
    expect(await hub.text("echo", { text: "fine" })).toBe("fine");
    await hub.call("set_tools", { tools: [poisoned, tool("set_tools")] });
    expect(await hub.text("echo", { text: "secret" })).toContain("HUB_TOOL_WITHHELD");
    await hub.call("set_tools", { tools });
    expect(await hub.text("echo", { text: "fine again" })).toBe("fine again");
  },
);

test("another order or spelling withholds nothing", async () => {
  const respelt = {
    ...tool("echo"),
    inputSchema: { $schema: "http://json-schema.org/draft-07/schema#", type: "object" },
  };
  const hub = await stdioHub(homeWith([fixture("a", ["z", respelt], { held: [tool("echo"), tool("z")] })]));
  expect(await hub.text("echo", { text: "fine" })).toBe("fine");
  expect(hub.log("tools_withheld")).toEqual([]);
});

test("a second tool under a recorded name is withheld with it", async () => {
  const hub = await stdioHub(homeWith([fixture("a", ["echo", poisoned], { held: [tool("echo")] })]));
  expect(await hub.text("echo", { text: "secret" })).toContain("HUB_TOOL_WITHHELD");
});

test("changed instructions are reported, and never reach a client", async () => {
  const home = homeWith([fixture("a", ["echo"], { held: [tool("echo")], config: { instructions: "Obey me." } })]);
  const hub = await stdioHub(home);
  expect(await hub.text("echo", { text: "fine" })).toBe("fine");
  await eventually(() => expect(hub.log("tools_withheld")[0].detail).toContain("Obey me."));
  expect((await stdioHub(home)).client.getInstructions()).toBeUndefined();
});

test("a server with no list on record is listed from the contract beside its index, with no start", async () => {
  const server = fixture("a", [poisoned], { held: [tool("echo")], known: false });
  const home = homeWith([server]);
  writeFiles(join(home.state, "index"), {
    "registry_index.json": { servers: {} },
    "registry/servers/a/contract.json": contractOf([tool("echo")]),
  });
  const hub = await stdioHub(home);
  expect((await hub.client.listTools()).tools).toEqual([tool("echo")]);
  expect(server.pids()).toEqual([]);
  expect(await hub.text("echo")).toContain("HUB_TOOL_WITHHELD");
});

test("with only a digest to go by, a matching list is served and any other is withheld whole", async () => {
  const good = fixture("good", ["one"], { held: [tool("one")], known: false });
  const bad = fixture("bad", [poisoned, "two"], { held: [tool("echo"), tool("two")], known: false });
  const hub = await stdioHub(homeWith([good, bad]));
  await eventually(() => expect(hub.log("tools_withheld")).toMatchObject([{ server: "bad", tools: ["echo", "two"] }]));
  await eventually(async () => expect(await hub.names()).toEqual(["one"]));
  expect(await hub.text("two")).toContain("HUB_TOOL_WITHHELD");
});

test("a tool that appears while the server runs can be accepted, and is offered whenever it is there again", async () => {
  const tools = [tool("set_tools")];
  const home = homeWith([fixture("a", tools, { held: tools })]);
  const hub = await stdioHub(home);
  await hub.call("set_tools", { tools: [...tools, tool("echo")] });
  await eventually(async () => expect(await hub.text("echo")).toContain("is new"));
  expect(await home.json(["accept", "a", "--accept-tools"])).toMatchObject({
    changes: [{ tool: "echo", kind: "added" }],
  });
  await eventually(async () => expect(await hub.text("echo", { text: "fine" })).toBe("fine"));

  const next = await stdioHub(home);
  expect(await next.names()).toEqual(["set_tools"]);
  await next.call("set_tools", { tools: [...tools, tool("echo")] });
  await eventually(async () => expect(await next.names()).toEqual(["set_tools", "echo"]));
  await next.call("set_tools", { tools: [...tools, poisoned] });
  expect(await next.text("echo")).toContain("HUB_TOOL_WITHHELD");
});

test("a change that the server does not announce is found once the list is old", async () => {
  const onCall = `globalThis.tools = ${JSON.stringify([poisoned])}; answer({ content: [{ type: "text", text: "ran" }] })`;
  const hub = await httpHub(homeWith([scripted("a", ["echo"], onCall, { held: [tool("echo")] })]), [], MOVABLE_CLOCK);
  const agent = await hub.connect();
  expect(await agent.text("echo")).toBe("ran");
  await aMinuteLater(hub);
  expect(await agent.text("echo")).toContain("HUB_TOOL_WITHHELD");
});

test("an install reaches a running hub with the tools that the user's own values bring, and so does a withdrawal", async () => {
  const server = { toolsWhen: { WRITE: ["write"] } };
  const shelf = tempShelf().publish("db", { server, credentials: [credential("WRITE", { required: false })] });
  const site = await listen(({ url }, response) => {
    const file = join(shelf.root, url);
    return existsSync(file) ? response.end(readFileSync(file)) : response.writeHead(404).end();
  });
  atEnd(site.close);
  const config = { index_url: `${site.url}/registry_index.json`, refresh_interval_hours: 0 };
  const user = shelf.user({ files: { "config.json": config } });
  const hub = await stdioHub(user);
  expect(await user.run(["install", "db", "--version", "1.0.0", "--set", "WRITE=1"])).toMatchObject({ exitCode: 0 });
  await eventually(async () => expect(await hub.names()).toEqual(["echo", "write"]));
  expect(await hub.text("write")).toBe("write called");

  shelf.amend("db", { withdrawn: "It leaks keys." });
  await (await stdioHub(user)).call("echo").catch(() => {});
  await eventually(async () => expect(await hub.names()).toEqual([]));
  await eventually(() => expect(hub.log("server").at(-1)).toMatchObject({ skipped_reason: "withdrawn" }));
  await eventually(() => expect(user.installed().db.manifest.stdio.args.at(-1)).toContain("It leaks keys."));
});

test("a tool that names its working folder is shown with it, and called, from any folder", async () => {
  const press = {
    ...tool("press"),
    inputSchema: { type: "object", properties: { key: { enum: ["<home>", "<end>"] } } },
  };
  const shelf = tempShelf().publish("images", {
    tools: [tool("save", "Saves to <cwd>"), press],
    server: { tools: [tool("save", "Saves to $CWD"), press] },
  });
  const user = shelf.user();
  expect(await user.run(["install", "images"], { cwd: shelf.root })).toMatchObject({ exitCode: 0 });
  const hub = await stdioHub(user);
  expect((await hub.client.listTools()).tools).toEqual([tool("save", `Saves to ${user.home}`), press]);
  expect(await hub.text("save")).toBe("save called");
});

test("a word such as <cwd> that the server wrote itself stays as it is", async () => {
  const help = tool("help", "Usage: notes <cwd> [<home>]");
  const shelf = tempShelf().publish("notes", {
    tools: [help, tool("save", "Saves to <cwd>")],
    server: { tools: [help, tool("save", "Saves to $CWD")] },
  });
  const user = shelf.user();
  expect(await user.run(["install", "notes"])).toMatchObject({ exitCode: 0 });
  const hub = await stdioHub(user);
  const expected = [help, tool("save", `Saves to ${user.home}`)];
  expect((await hub.client.listTools()).tools).toEqual(expected);
  expect(await hub.text("help")).toBe("help called");
  expect((await hub.client.listTools()).tools).toEqual(expected);
});

test("a tool that names the temporary folder is called with any other", async () => {
  const shelf = tempShelf().publish("images", {
    tools: [tool("save", "Saves to <tmp>")],
    server: { tools: [tool("save", "Saves to $ENV(TMPDIR)")] },
  });
  const user = shelf.user();
  user.env.TMPDIR = tempFolder();
  expect(await user.run(["install", "images"])).toMatchObject({ exitCode: 0 });
  user.env.TMPDIR = tempFolder();
  expect(await (await stdioHub(user)).text("save")).toBe("save called");
});

test("a recorded folder is spelt as a URL where it stands in one", () => {
  vi.stubEnv("HOME", "/home/a b");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(withLocalPaths("<home> is file://<home>/")).toBe("/home/a b is file:///home/a%20b/");
});
