import { existsSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { agentFolder, eventually, httpHub, stdioHub } from "../hub/support.ts";
import { echoFiles, hasSandbox } from "../skills/support.ts";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempShelf, tool } from "./shelf.ts";

const ADD = ["add", "--name", "mine", "--url", "http://127.0.0.1:1/mcp"];

/** A user with two listed servers to choose from, and a policy that allows everything until `setPolicy` changes it. */
function managedUser() {
  const shelf = tempShelf()
    .put("notes")
    .put("tasks", { tools: [tool("list_tasks")] });
  const folder = tempFolder({ "policy.json": { allow_unlisted: true } });
  const file = join(folder, "policy.json");
  const user = shelf.user({ env: { HIVE_MCP_POLICY: file } });
  const setPolicy = (policy) => writeFiles(folder, { "policy.json": policy });
  async function expectRefusal(args, code = "POLICY_REFUSED") {
    const { findings, exitCode } = await user.json(args);
    expect(exitCode).toBe(1);
    expect(findings).toContainEqual(expect.objectContaining({ code, what: expect.stringContaining(file) }));
  }
  return { shelf, user, folder, file, setPolicy, expectRefusal };
}

function changeIndex(shelf, change) {
  const index = readJson(shelf.index);
  change(index);
  writeFiles(shelf.root, { "registry_index.json": index });
}

test("allows the named index, by any spelling, and refuses other indexes and unlisted servers", async () => {
  const { shelf, user, folder, setPolicy, expectRefusal } = managedUser();
  const other = tempShelf().put("notes");
  setPolicy({ indexes: [relative(folder, shelf.index)] });
  writeFiles(user.home, { "mcp_servers.json": { mine: { command: "node" } } });
  await Promise.all([
    expectRefusal(["install", "notes", "--yes", "--index", other.index]),
    expectRefusal(["search", "notes", "--index", other.index]),
    expectRefusal(["config", "--index-url", "http://127.0.0.1:1/registry_index.json"]),
    expectRefusal(ADD),
    expectRefusal(["install", "npm:@example/other", "--yes"]),
    expectRefusal(["import"]),
    expectRefusal(["skill", "install", tempFolder(echoFiles("hello"))]),
  ]);
  symlinkSync(shelf.root, join(user.home, "link"));
  expect((await user.run(["install", "notes", "--yes", "--index", "link/registry_index.json"])).exitCode).toBe(0);
  expect(Object.keys(user.installed())).toEqual(["notes"]);
});

test("connect --move leaves an unlisted server in the client's config, and does not take it in", async () => {
  const { user, setPolicy, expectRefusal } = managedUser();
  setPolicy({});
  writeFiles(user.home, { ".cursor/mcp.json": { mcpServers: { mine: { command: "node" } } } });
  await expectRefusal(["connect", "cursor", "--move", "--yes"]);
  expect(readJson(user.home, ".cursor/mcp.json").mcpServers.mine).toEqual({ command: "node" });
  expect((await user.json(["list"])).servers).toEqual([]);
});

test.each([
  ["is not JSON", '{"indexes": [', "policy.json"],
  ["is empty", "", "policy.json"],
  ["has an unknown key", { allow_unlisted: true, index: [] }, "policy.json"],
  ["has text for false", { allow_unlisted: "false" }, "policy.json"],
  ["is missing", {}, "missing.json"],
  ["is a folder", {}, "."],
])("a policy that %s refuses everything", async (_, content, name) => {
  const file = join(tempFolder({ "policy.json": content }), name);
  const user = tempShelf()
    .put("notes")
    .user({ env: { HIVE_MCP_POLICY: file } });
  for (const { findings } of await Promise.all([user.json(["install", "notes", "--yes"]), user.json(ADD)]))
    expect(findings).toMatchObject([{ code: "POLICY_UNREADABLE", what: expect.stringContaining(file) }]);
  expect(existsSync(join(user.state, "installed.json"))).toBe(false);
});

test("a running hub follows the policy and the index, and the commands say why a server is gone", async () => {
  const { shelf, user, file, setPolicy, expectRefusal } = managedUser();
  await user.run(["install", "notes", "tasks", "--yes"]);
  await user.run(ADD);
  const agent = agentFolder({ include: ["notes", "tasks"] });
  const hub = await stdioHub(user, ["--agent", agent]);
  const serves = (names) => eventually(async () => expect(await hub.names()).toEqual(names));
  expect(await hub.text("echo", { text: "hi" })).toBe("hi");

  setPolicy({ indexes: [shelf.index] });
  changeIndex(shelf, ({ servers }) => delete servers.notes);
  await serves(["list_tasks"]);
  await expect(hub.call("echo", { text: "hi" })).rejects.toThrow();
  await eventually(() =>
    expect(hub.log("server")).toContainEqual(
      expect.objectContaining({ server: "notes", skipped_reason: "policy", what: expect.stringContaining(file) }),
    ),
  );
  await Promise.all(["doctor", "update", "accept"].map((command) => expectRefusal([command, "notes"])));
  await expectRefusal(["doctor", "mine"]);
  expect(await user.json(["why-not", "notes", "--agent", agent])).toMatchObject({
    reason: "policy",
    what: `The policy ${file} does not allow "notes", which is no longer found in its index`,
  });

  setPolicy({ allow_unlisted: true });
  await serves(["echo", "list_tasks"]);
  setPolicy({ indexes: ["other.json"], allow_unlisted: true });
  await serves([]);
  setPolicy({ allow_unlisted: true });
  await serves(["echo", "list_tasks"]);
  setPolicy("{");
  await serves([]);
});

test("sync refuses a project's own index and its unlisted servers, and the hub drops those that were synced", async () => {
  const { shelf, user, setPolicy, expectRefusal } = managedUser();
  const other = tempShelf().put("notes");
  const synced = agentFolder({ index: other.index, servers: { notes: {} } });
  expect((await user.run(["sync", synced, "--yes"])).exitCode).toBe(0);
  const hub = await stdioHub(user, ["--agent", synced]);
  expect(await hub.names()).toEqual(["echo"]);

  setPolicy({ indexes: [shelf.index] });
  await eventually(async () => expect(await hub.names()).toEqual([]));
  const unlisted = [{ use: "npm:@example/other" }, { command: "node" }, { url: "http://127.0.0.1:1/mcp" }];
  const projects = [synced, ...unlisted.map((mine) => agentFolder({ servers: { mine } }))];
  await Promise.all(projects.map((folder) => expectRefusal(["sync", folder, "--yes"])));
});

test("the hub serves an installed skill only while an allowed index lists it", async () => {
  const { shelf, user, setPolicy } = managedUser();
  await user.run(["skill", "install", tempFolder(echoFiles("hello"))]);
  const hub = await stdioHub(user);
  expect(await hub.names()).toEqual(["hello"]);
  setPolicy({ indexes: [shelf.index] });
  await eventually(async () => expect(await hub.names()).toEqual([]));
  changeIndex(shelf, (index) => Object.assign(index.skills, { hello: { name: "hello", description: "Says hello" } }));
  await eventually(async () => expect(await hub.names()).toEqual(["hello"]));
});

test("--discover connects only to a hub that obeys the same policy", async () => {
  const { user, file } = managedUser();
  const unmanaged = { ...user, env: { ...user.env, HIVE_MCP_POLICY: "" } };
  const [client, same, other] = await Promise.all([stdioHub(user, ["--discover"]), httpHub(user), httpHub(unmanaged)]);
  expect(await client.text("instances_connect", { id: other.id })).toContain(`The policy ${file} does not allow`);
  expect(await client.json("instances_connect", { id: same.id })).toMatchObject({ connected: { id: same.id } });
});

describe.runIf(hasSandbox)("the machine's file", () => {
  /** Runs the command with an /etc of its own. */
  async function withEtc(etc, user, args) {
    const mounts = ["--dev-bind", "/", "/", "--ro-bind", etc, "/etc", "--cap-drop", "ALL"];
    const options = { env: user.env, extendEnv: false, reject: false };
    return JSON.parse((await execa("bwrap", [...mounts, process.execPath, BIN, ...args, "--json"], options)).stdout);
  }

  test("cannot be widened by HIVE_MCP_POLICY", async () => {
    const { findings } = await withEtc(tempFolder({ "hive-mcp/policy.json": {} }), managedUser().user, ADD);
    expect(findings[0].what).toBe('The policy /etc/hive-mcp/policy.json does not allow "mine", which is unlisted');
  });

  test("refuses everything when it is a broken link", async () => {
    const etc = tempFolder({ "hive-mcp/.keep": "" });
    symlinkSync("gone.json", join(etc, "hive-mcp/policy.json"));
    expect(codesOf((await withEtc(etc, managedUser().user, ADD)).findings)).toEqual(["POLICY_UNREADABLE"]);
  });
});
