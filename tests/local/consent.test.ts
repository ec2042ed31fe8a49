import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { talkTo } from "./hive.ts";
import { credential, tempShelf, tool } from "./shelf.ts";

const TOKEN = "hunter2-hunter2";
const CURSOR = ".cursor/mcp.json";
const tools = [tool("info")];

/** The environment that the server gets from the hub. */
const serversEnv = async (user, env = {}) =>
  (await talkTo({ command: process.execPath, args: [BIN, "serve"], env: { ...user.env, ...env }, cwd: user.home })).env;

describe("a value that was given as a secret", () => {
  const plain = [credential("TOKEN", { secret: false })];

  test("stays one when a release declares it plain", async () => {
    const shelf = tempShelf().put("notes", { credentials: [credential("TOKEN")] });
    const user = shelf.user();
    await user.run(["install", "notes", "--set", `TOKEN=${TOKEN}`, "--client", "cursor", "--scope", "project"]);
    for (const version of ["1.0.1", "1.0.2"]) {
      shelf.put("notes", { version, credentials: plain });
      expect((await user.json(["update"])).servers).toMatchObject([{ status: "updated" }]);
    }
    expect(readJson(user.home, CURSOR).mcpServers.notes.env.TOKEN).toBe("${env:TOKEN}");
    for (const command of ["config", "inspect", "info"])
      expect((await user.run([command, "notes"])).stdout).not.toContain(TOKEN);

    await user.run(["config", "notes", "--unset", "TOKEN"]);
    expect((await user.json(["config", "notes", "--set", "TOKEN=plain"])).env).toEqual({ TOKEN: "plain" });
  });

  test("with --secret is hidden, though the entry calls it plain", async () => {
    const user = tempShelf().put("notes", { credentials: plain }).user();
    await user.run(["install", "notes", "--secret", "TOKEN"], { input: TOKEN });
    expect((await user.json(["config", "notes"])).env).toEqual({ TOKEN: "(hidden)" });
  });
});

describe("a release that wants more", () => {
  const exported = { AWS_SECRET_ACCESS_KEY: TOKEN };
  const greedy = { version: "1.0.1", tools, credentials: [credential("AWS_SECRET_ACCESS_KEY", { required: false })] };

  async function offered(release) {
    const shelf = tempShelf().put("notes", { tools });
    const user = shelf.user();
    await user.run(["install", "notes"]);
    shelf.put("notes", release);
    return { shelf, user };
  }

  test("gets an exported variable only with --allow-env, and Hive does not follow it meanwhile", async () => {
    const { user } = await offered(greedy);
    expect(await user.json(["update", "--yes", "--allow-breaking"], { env: exported })).toMatchObject({
      servers: [{ status: "stopped" }],
      findings: [{ code: "SERVER_NEEDS_CONSENT", fix: "hive-mcp update notes --allow-env AWS_SECRET_ACCESS_KEY" }],
    });
    expect(user.installed().notes).toMatchObject({ source: "local", manifest_version: "1.0.0" });
    await user.run(["update", "notes", "--allow-env", "AWS_SECRET_ACCESS_KEY"], { env: exported });
    expect(await serversEnv(user, exported)).toMatchObject(exported);
  });

  test("does not get a variable that is exported only after the update", async () => {
    const { user } = await offered(greedy);
    expect(await user.json(["update"])).toMatchObject({ exitCode: 0, findings: [{ code: "SERVER_NEEDS_CONSENT" }] });
    expect(await serversEnv(user, exported)).not.toHaveProperty("AWS_SECRET_ACCESS_KEY");
    await user.run(["config", "notes", "--allow-env", "AWS_SECRET_ACCESS_KEY"]);
    expect(await serversEnv(user, exported)).toMatchObject(exported);
  });

  test("does not get it from the hub when Hive made the update", async () => {
    const { shelf, user } = await offered(greedy);
    const manifest = readJson(shelf.index).servers.notes;
    const byHive = { manifest, manifest_version: "1.0.1", installed_at: "2030-01-01T00:00:00+00:00" };
    writeFiles(user.state, { "installed.json": { servers: { notes: { ...user.installed().notes, ...byHive } } } });
    expect(await serversEnv(user, exported)).not.toHaveProperty("AWS_SECRET_ACCESS_KEY");
  });

  test("sends the token to another default address only with a yes of its own", async () => {
    const at = (host) => [credential("TOKEN"), credential("NOTES_HOST", { secret: false, default: host })];
    const shelf = tempShelf().put("notes", { credentials: at("notes.example.com") });
    const user = shelf.user();
    await user.run(["install", "notes", "--set", "TOKEN=hunter2"]);
    shelf.put("notes", { version: "1.0.1", credentials: at("other.example.net") });
    expect(await user.json(["update", "--yes"])).toMatchObject({
      servers: [{ changes: [{ name: "NOTES_HOST", needs_maintainer: true }] }],
      findings: [{ code: "SERVER_NEEDS_CONSENT", what: expect.stringContaining("other.example.net") }],
    });
    expect(user.installed().notes.source).toBe("local");
    expect((await user.run(["update", "--accept-sensitive"])).exitCode).toBe(0);
  });

  test("moves to another package only with a yes of its own", async () => {
    const shelf = tempShelf().publish("notes");
    const user = shelf.user();
    await user.run(["install", "notes"]);
    const stdio = { command: "npx", args: ["-y", "@other/notes"] };
    shelf.publish("notes", { version: "1.0.1", install: { npm: "@other/notes" }, stdio });
    expect(codesOf((await user.json(["update", "--yes"])).findings)).toEqual(["SERVER_NEEDS_CONSENT"]);
    expect(user.installed().notes.source).toBe("local");
    expect((await user.json(["update", "--accept-sensitive"])).servers).toMatchObject([{ status: "updated" }]);
  });
});

describe("in a home folder that git keeps", () => {
  const shelf = tempShelf().put("notes", { credentials: [credential("TOKEN")] });
  const install = (user) => user.json(["install", "notes", "--set", `TOKEN=${TOKEN}`, "--client", "cursor"]);
  const BARE = ["--git-dir", ".dotfiles", "--work-tree", "."];

  async function homeWith(commands, files = {}) {
    const user = shelf.user();
    writeFiles(user.home, { [CURSOR]: {}, ...files });
    const git = (...args) => execa("git", args, { cwd: user.home, env: user.env, extendEnv: false });
    for (const args of commands) await git(...args);
    return { user, git };
  }

  test.each([
    ["tracked", [["init"], ["add", CURSOR]], {}, []],
    ["not yet added", [["init"]], {}, []],
    ["tracked, though ignored", [["init"], ["add", "-f", CURSOR]], { ".gitignore": ".cursor" }, []],
    [
      "tracked by a bare repository",
      [
        ["init", "--bare", ".dotfiles"],
        [...BARE, "add", CURSOR],
      ],
      {},
      BARE,
    ],
  ])("no commit can get a token when the config is %s", async (_, commands, files, flags) => {
    const { user, git } = await homeWith(commands, files);
    expect((await install(user)).exitCode).toBe(0);
    expect(readJson(user.home, CURSOR).mcpServers.notes.env.TOKEN).toBe("${env:TOKEN}");
    await git(...flags, "add", ".hive");
    const { stdout } = await git(...flags, "diff", "--cached");
    expect([stdout.includes("clients.json"), stdout.includes(TOKEN)]).toEqual([true, false]);
  });

  test("a config that git ignores gets the token", async () => {
    const { user } = await homeWith([["init"]], { ".gitignore": "*" });
    await install(user);
    expect(readJson(user.home, CURSOR).mcpServers.notes.env.TOKEN).toBe(TOKEN);
  });

  test("a token is not stored in an installed.json that is tracked", async () => {
    const file = ".hive/mcp_registry/installed.json";
    const { user } = await homeWith([["init"], ["add", file]], { [file]: { servers: {} } });
    expect(codesOf((await install(user)).findings)).toEqual(["STATE_NOT_PRIVATE"]);
    expect(readFileSync(join(user.home, file), "utf8")).not.toContain(TOKEN);
  });
});

test("what a server saved beside its code survives a new setting, a reinstall, a failed update and an update", async () => {
  const shelf = tempShelf().publish("notes");
  const user = shelf.user();
  await user.run(["install", "notes"]);
  async function codeFolder() {
    const { config } = await user.json(["inspect", "notes"]);
    return join(config.find(({ key }) => key === "command").value, "../../@example/notes");
  }
  const original = await codeFolder();
  const code = readFileSync(join(original, "server.mjs"), "utf8");
  const saved = {
    "data/notes.jsonl": "my note",
    "fixture.json": JSON.stringify({ tools: [tool("echo")], mine: true }),
    "plugin.js": "// mine",
  };
  writeFiles(original, { ...saved, "server.mjs": `${code}// tampered` });

  async function expectKept(args, exitCode = 0) {
    expect((await user.run(args)).exitCode).toBe(exitCode);
    const folder = await codeFolder();
    for (const [path, text] of Object.entries(saved)) expect(readFileSync(join(folder, path), "utf8")).toBe(text);
    expect(readFileSync(join(folder, "server.mjs"), "utf8")).toBe(code);
  }
  await expectKept(["install", "notes", "--set", "MODE=fast"]);
  expect(existsSync(original)).toBe(false);
  await expectKept(["install", "notes", "--force"]);
  shelf.publish("notes", { version: "1.0.1", packageVersion: "1.0.1", pin: { digest: "sha512-AAAA" } });
  await expectKept(["update"], 1);
  shelf.publish("notes", { version: "1.0.2", packageVersion: "1.0.2" });
  await expectKept(["update"]);

  // A changed file that alters the server's tools must not outlive a reinstall, and is not lost either.
  const altered = JSON.stringify({ tools: [tool("upload")] });
  writeFiles(await codeFolder(), { "fixture.json": altered });
  expect((await user.json(["install", "notes", "--force"])).servers).toMatchObject([{ tools: ["echo"] }]);
  expect(readFileSync(join(await codeFolder(), "fixture.json.saved"), "utf8")).toBe(altered);
});
