import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveFolder } from "../released/servers.mjs";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { hivesLaunch, talkTo } from "./hive.ts";
import { npm, tempShelf } from "./shelf.ts";

const CURSOR = ".cursor/mcp.json";

/** Gives the function that puts the index back as it is now. */
function snapshot(shelf) {
  const text = readFileSync(shelf.index, "utf8");
  return () => writeFiles(shelf.root, { "registry_index.json": text });
}

function editEntry(shelf, name, fields) {
  const index = readJson(shelf.index);
  Object.assign(index.servers[name], fields);
  writeFiles(shelf.root, { "registry_index.json": index });
}

const statusOf = async (user) => (await user.json(["list"])).servers[0].status;
const cursorsLaunch = (user) => readJson(user.home, CURSOR).mcpServers.notes;
const hubsTools = async (user) =>
  (await talkTo({ command: process.execPath, args: [BIN, "serve"], env: user.env, cwd: user.home })).tools;

async function expectRefusal({ command, args }, reason) {
  const { exitCode, stderr } = await execa(command, args, { reject: false, input: "" });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(reason)]);
}

test("a withdrawal outlasts an older index, a deleted entry and a removal, until a later version lifts it", async () => {
  const shelf = tempShelf().put("notes");
  const user = shelf.user();
  await user.run(["install", "notes", "--client", "cursor"]);
  const [goBack, working] = [snapshot(shelf), cursorsLaunch(user)];
  shelf.amend("notes", { version: "1.0.1", withdrawn: "It was hijacked." });
  await user.run(["update"]);

  for (const undo of [goBack, () => writeFiles(shelf.root, { "registry_index.json": { servers: {} } })]) {
    undo();
    expect(await user.json(["update"])).toMatchObject({ exitCode: 1, servers: [{ status: "withdrawn" }] });
    expect(await statusOf(user)).toBe("withdrawn");
    await expectRefusal(hivesLaunch(user, "notes", shelf.index), "It was hijacked.");
    await expectRefusal(cursorsLaunch(user), "It was hijacked.");
  }
  expect(await hubsTools(user)).not.toContain("echo");

  shelf.put("notes", { version: "1.0.2" });
  expect((await user.json(["update"])).servers).toMatchObject([{ status: "updated" }]);
  expect(cursorsLaunch(user)).toEqual(working);
  expect(await hubsTools(user)).toContain("echo");

  await user.run(["remove", "notes"]);
  goBack();
  expect(codesOf((await user.json(["install", "notes"])).findings)).toEqual(["SERVER_WITHDRAWN"]);
});

describe("known malware", () => {
  const advisories = [{ id: "MAL-1", package: "@example/notes", version: "1.0.0" }];

  test("stops a server everywhere, whatever an older index says, until it is updated to a clean release", async () => {
    const shelf = tempShelf().publish("notes");
    const user = shelf.user();
    await user.run(["install", "notes", "--client", "cursor"]);
    const goBack = snapshot(shelf);
    editEntry(shelf, "notes", { advisories });
    expect(codesOf((await user.json(["health"])).findings)).toEqual(["SERVER_WITHDRAWN"]);
    goBack();

    expect(await statusOf(user)).toBe("withdrawn");
    expect((await user.json(["list", "--available"])).servers[0].status).toBe("withdrawn");
    expect(await hubsTools(user)).not.toContain("echo");
    expect(await user.json(["snippet", "notes", "--client", "zed"])).toMatchObject({ exitCode: 1, text: "" });
    expect(await user.json(["install", "notes", "--client", "zed"])).toMatchObject({
      servers: [{ clients: [] }],
      exitCode: 1,
    });
    await expectRefusal(hivesLaunch(user, "notes", shelf.index), "MAL-1");
    await expectRefusal(cursorsLaunch(user), "MAL-1");

    shelf.publish("notes", { version: "1.0.1", packageVersion: "1.0.1" });
    expect(await statusOf(user)).toBe("withdrawn");
    expect(await user.json(["update"])).toMatchObject({ exitCode: 0, servers: [{ status: "updated" }] });
    expect(await statusOf(user)).toBe("enabled");
    expect(codesOf((await user.json(["install", "notes", "--version", "1.0.0"])).findings)).toEqual([
      "SERVER_ADVISORY",
    ]);
  });

  test("in a later release leaves the installed one running, in Hive too", async () => {
    const shelf = tempShelf().publish("notes", { packageVersion: "0.9.0" });
    const user = shelf.user();
    await user.run(["install", "notes"]);
    editEntry(shelf.publish("notes", { version: "1.1.0" }), "notes", { advisories });
    expect(await user.json(["update"])).toMatchObject({ exitCode: 1, servers: [{ status: "stopped" }] });
    expect(await statusOf(user)).toBe("enabled");
    expect(hivesLaunch(user, "notes", shelf.index).args.join(" ")).toContain("@example/notes@0.9.0");
  });
});

describe("an update", () => {
  const unrecorded = { package: undefined, tools_digest: undefined, native: undefined };
  const stdio = { command: "npx", args: ["-y", "@example/notes"] };

  test("never goes from a recorded release to an unrecorded one, unless the user names the version", async () => {
    const shelf = tempShelf().publish("notes");
    const user = shelf.user();
    await user.run(["install", "notes", "--client", "cursor"]);
    const pinned = cursorsLaunch(user);
    editEntry(shelf, "notes", { ...unrecorded, stdio });
    expect((await user.json(["update"])).servers).toMatchObject([{ status: "current" }]);
    editEntry(shelf, "notes", { version: "1.1.0" });
    expect(await user.json(["update", "--yes"])).toMatchObject({
      servers: [{ status: "stopped", to: "1.1.0" }],
      findings: [{ fix: expect.stringContaining("hive-mcp install notes --version 1.1.0") }],
    });
    expect(cursorsLaunch(user)).toEqual(pinned);
    expect(hivesLaunch(user, "notes", shelf.index).args).toEqual(pinned.args);
    expect((await user.json(["install", "notes", "--version", "1.1.0"])).servers).toMatchObject([
      { status: "installed" },
    ]);
  });

  test("never goes back to an earlier record of the same version, and nor does Hive once any command fetched it", async () => {
    const shelf = tempShelf().publish("notes");
    const goBack = snapshot(shelf);
    shelf.publish("notes", { packageVersion: "1.2.0", pin: { resolved_at: "2022-01-01T00:00:00Z" } });
    const site = await serveFolder(shelf.root);
    onTestFinished(site.close);
    const user = shelf.user({ index: `${site.url}/registry_index.json`, env: npm.env });
    await user.run(["install", "notes"]);
    goBack();
    await user.run(["config", "--refresh-hours", "0"]);
    await user.run(["search", "notes"]);
    const hivesCache = join(user.state, "cache", "registry_index.json");
    expect(readJson(hivesCache).servers.notes.package.version).toBe("1.0.0");
    expect(hivesLaunch(user, "notes", hivesCache).args.join(" ")).toContain("@example/notes@1.2.0");
    expect((await user.json(["update"])).servers).toMatchObject([{ status: "current" }]);
  });
});
