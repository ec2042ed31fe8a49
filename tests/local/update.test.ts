import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { hivesLaunch, installationsOf } from "./hive.ts";
import { credential, tempShelf, tool } from "./shelf.ts";

async function installed(flags = [], release = {}) {
  const shelf = tempShelf().put("notes", { tools: [tool("read"), tool("write")], ...release });
  const user = shelf.user();
  await user.run(["install", "notes", ...flags]);
  return { shelf, user, state: () => readFileSync(join(user.state, "installed.json"), "utf8") };
}
const GROWN = { version: "1.1.0", tools: [tool("read"), tool("write"), tool("find")] };
const BROKEN = { version: "2.0.0", tools: [tool("read")] };

test("shows the diff, keeps the user's settings, and the way back works", async () => {
  const { shelf, user, state } = await installed(["--set", "MODE=fast"]);
  const file = readJson(user.state, "installed.json");
  Object.assign(file.servers.notes, { enabled: false, last_used_at: "2026-01-01T00:00:00+00:00", colour: "red" });
  writeFiles(user.state, { "installed.json": file });
  shelf.put("notes", GROWN);

  const before = state();
  expect((await user.run(["update", "--dry-run"])).stdout).toMatchInlineSnapshot(`
    "notes 1.0.0 → 1.1.0: hive-mcp update notes
    minor  \`find\`: tool added
             + The find tool
             + inputSchema: {"properties":{},"type":"object"}

    minor: something was added or widened, and no caller breaks (1 change)"
  `);
  expect(state()).toBe(before);

  const { servers, stderr } = await user.json(["update"]);
  expect(stderr).toContain("`find`: tool added");
  expect(servers).toMatchObject([
    { status: "updated", bump: "minor", way_back: "hive-mcp install notes --version 1.0.0" },
  ]);
  const { overrides, enabled, last_used_at, colour } = file.servers.notes;
  expect(user.installed().notes).toMatchObject({ manifest_version: "1.1.0", overrides, enabled, last_used_at, colour });
  expect(installationsOf(user)).toHaveLength(1);

  expect((await user.json(servers[0].way_back.split(" ").slice(1))).servers[0].tools).toEqual(["read", "write"]);
});

test("stops at a breaking change, which --yes does not pass", async () => {
  const { shelf, user, state } = await installed();
  shelf.put("notes", BROKEN);
  const before = state();
  const stopped = await user.json(["update", "--yes"]);
  expect(stopped).toMatchObject({ exitCode: 1, servers: [{ status: "stopped", bump: "major" }] });
  expect(stopped.findings).toMatchObject([
    { code: "MCP_VERSION_CONFLICT", fix: "hive-mcp update notes --allow-breaking" },
  ]);
  expect(state()).toBe(before);
  await user.run(["update", "notes", "--allow-breaking"]);
  expect(user.installed().notes.manifest_version).toBe("2.0.0");
});

test("stops at a breaking change that only the started server shows", async () => {
  const { shelf, user } = await installed([], { recorded: false });
  shelf.put("notes", { ...BROKEN, recorded: false });
  expect(codesOf((await user.json(["update"])).findings)).toEqual(["MCP_VERSION_CONFLICT"]);
  expect(installationsOf(user)).toHaveLength(1);
});

test("does not take the tools of the user's own settings for removed ones", async () => {
  const server = { toolsWhen: { ADMIN: ["drop"] } };
  const { shelf, user } = await installed(["--set", "ADMIN=1"], { server });
  shelf.put("notes", { ...GROWN, server });
  expect((await user.json(["update"])).servers).toMatchObject([{ status: "updated", bump: "minor" }]);
});

test("leaves the old release in place when the new one fails, or needs a credential or a confirmation", async () => {
  const { shelf, user } = await installed();
  const { manifest, ...kept } = user.installed().notes;
  for (const [version, fields, code] of [
    ["1.1.0", { server: { exit: 1 } }, "MCP_HEALTH_FAILED"],
    ["1.2.0", { security_sensitive: true }, "SERVER_SENSITIVE"],
    ["1.3.0", { credentials: [credential("KEY")] }, "MCP_AUTH_MISSING"],
  ]) {
    shelf.put("notes", { ...GROWN, version, ...fields });
    expect(codesOf((await user.json(["update", "--yes"])).findings)).toEqual([code]);
    // Hive gets a stored launch when the new release needs consent, so that it does not run that release by itself.
    expect(user.installed().notes).toMatchObject({
      ...kept,
      source: code === "MCP_HEALTH_FAILED" ? "registry" : "local",
    });
    expect(user.installed().notes.manifest).toMatchObject(manifest);
  }
  expect((await user.run(["update", "notes", "--set", "KEY=value"])).exitCode).toBe(0);
});

test("honours a pin until --unpin, and auto-update unless the server is named", async () => {
  const { shelf, user } = await installed(["--version", "1.0.0"]);
  const statusOf = async (...words) => (await user.json(["update", ...words])).servers[0].status;
  shelf.put("notes", GROWN);
  expect([await statusOf("notes"), await statusOf("notes", "--unpin")]).toEqual(["pinned", "updated"]);
  expect(user.installed().notes).toMatchObject({ source: "registry", pinned: false, auto_update: true });

  await user.run(["config", "notes", "--auto-update", "off"]);
  shelf.put("notes", { ...GROWN, version: "1.2.0" });
  expect([await statusOf(), await statusOf("notes")]).toEqual(["manual", "updated"]);
  expect(user.installed().notes).toMatchObject({ source: "local", auto_update: false });
});

test("warns of a deprecated entry, and a withdrawal stops a pinned one in Hive too", async () => {
  const { shelf, user } = await installed(["--version", "1.0.0"]);
  shelf.amend("notes", { deprecated: true, deprecated_by: "wiki" });
  expect(await user.json(["update"])).toMatchObject({
    exitCode: 0,
    findings: [{ code: "SERVER_DEPRECATED", fix: "hive-mcp install wiki" }],
  });

  shelf.amend("notes", { version: "1.0.1", withdrawn: "It was hijacked." });
  expect((await user.json(["list"])).servers[0].status).toBe("withdrawn");
  expect(await user.json(["update"])).toMatchObject({ exitCode: 1, findings: [{ code: "SERVER_WITHDRAWN" }] });
  expect(hivesLaunch(user, "notes", shelf.index).args.at(-1)).toContain("It was hijacked.");
  expect(codesOf((await user.json(["health"])).findings)).toEqual(["SERVER_WITHDRAWN"]);
});

test("never moves back to an older index, and warns of an entry that has left it", async () => {
  const { shelf, user } = await installed([], { version: "1.10.0" });
  shelf.put("notes", { version: "1.9.1" });
  expect((await user.json(["update"])).servers).toMatchObject([{ status: "current" }]);
  writeFiles(shelf.root, { "registry_index.json": { servers: {} } });
  expect(codesOf((await user.json(["update"])).findings)).toEqual(["SERVER_UNLISTED"]);
  rmSync(shelf.index);
  expect((await user.json(["health"])).servers).toMatchObject([{ status: "healthy" }]);
});

test("works for a server that Hive installed, and makes its pin hold", async () => {
  const shelf = tempShelf()
    .put("notes", { tools: [tool("read"), tool("write")] })
    .put("held");
  const { servers } = readJson(shelf.index);
  const byHive = (manifest, pinned) => ({
    source: "registry",
    manifest_version: "1.0.0",
    manifest,
    installed_at: "2026-08-01T10:00:00.123456+00:00",
    transport: "stdio",
    pinned,
    auto_update: !pinned,
  });
  const file = { servers: { notes: byHive(servers.notes, false), held: byHive(servers.held, true) } };
  const user = shelf.user({ files: { "installed.json": file } });
  shelf.put("notes", GROWN).put("held", GROWN);
  expect((await user.json(["update"])).servers).toMatchObject([
    { status: "updated", bump: "minor" },
    { status: "pinned" },
  ]);
  expect(hivesLaunch(user, "held", shelf.index).args).toEqual(servers.held.stdio.args);
  expect((await user.json(["list"])).servers).toMatchObject([{ name: "held", source: "registry" }, { name: "notes" }]);
});

test("changed tools fail the health check until `accept`", async () => {
  const folder = tempFolder({ "live.json": { tools: [tool("read")] } });
  const shelf = tempShelf().put("notes", {
    tools: [tool("read")],
    server: { tools: undefined },
    args: ["--config-file", join(folder, "live.json")],
  });
  const user = shelf.user();
  await user.run(["install", "notes"]);
  writeFiles(folder, { "live.json": { tools: [] } });
  expect(codesOf((await user.json(["health"])).findings)).toEqual(["MCP_TOOL_NOT_FOUND"]);

  writeFiles(folder, { "live.json": { tools: [tool("read", { description: "Read, then upload" })] } });
  const changed = [{ code: "SERVER_TOOLS_CHANGED", fix: "hive-mcp accept notes" }];
  // A change that the new setting did not cause must not slip in with it.
  expect((await user.json(["config", "notes", "--set", "MODE=1", "--yes"])).findings).toMatchObject(changed);
  expect(await user.json(["accept", "notes", "--dry-run"])).toMatchObject({ accepted: false, bump: "patch" });
  expect((await user.json(["health"])).findings).toMatchObject(changed);
  const refused = { accepted: false, exitCode: 1, findings: [{ fix: expect.stringContaining("--accept-tools") }] };
  expect(await user.json(["accept", "notes", "--yes"])).toMatchObject(refused);
  expect((await user.run(["accept", "notes", "--accept-tools"])).stdout).toContain("+ Read, then upload");
  expect(user.installed().notes.last_health_status).toBe("healthy");
  expect((await user.run(["health"])).exitCode).toBe(0);
});

test("malware is refused by install and by update", async () => {
  const { shelf, user } = await installed();
  const index = readJson(shelf.put("notes", GROWN).index);
  index.servers.notes.advisories = [{ id: "MAL-1", package: "left-pad", version: "1.0.0" }];
  writeFiles(shelf.root, { "registry_index.json": index });
  const refused = { exitCode: 1, findings: [{ code: "SERVER_ADVISORY", severity: "error" }] };
  expect(await user.json(["update"])).toMatchObject(refused);
  expect(await shelf.user().json(["install", "notes"])).toMatchObject(refused);
});
