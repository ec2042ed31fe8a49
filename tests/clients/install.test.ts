// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' own references
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { FIXTURE, launchFields } from "../support/servers/index.ts";
import { asClient, credential, entryOf, indexOf, infoFrom } from "./support.ts";

const SECRET = "s3cret-value";
const CURSOR = ".cursor/mcp.json";

const notes = (version = "1.0.0") =>
  entryOf("notes", {
    ...launchFields(FIXTURE, "stdio", ["--config", '{"tools":["info"]}', `--release=${version}`]),
    version,
    tools: [{ name: "info", description: "Describe this process" }],
    credentials: [credential("TOKEN"), credential("TEAM", { secret: false })],
  });

function userWith(files = {}) {
  const registry = tempFolder({ "index.json": indexOf(notes()) });
  const user = tempHome({ index: join(registry, "index.json") });
  writeFiles(user.home, files);
  const settings = ["--set", `TOKEN=${SECRET}`, "--set", "TEAM=blue"];
  return {
    ...user,
    publish: (entry) => writeFiles(registry, { "index.json": indexOf(entry) }),
    install: (client, more = [], options = {}) =>
      user.run(["install", "notes", "--yes", ...settings, "--client", client, ...more], options),
    text: (path) => readFileSync(join(user.home, path), "utf8"),
  };
}

describe("in the user's own config", () => {
  it.each([
    ["cursor", CURSOR, '\ufeff{\r\n  // mine\r\n  "mcpServers": {\r\n    "old": { "command": "x" }\r\n  }\r\n}\r\n'],
    ["codex", ".codex/config.toml", '# mine\nmodel = "o4"\n'],
  ])("%s starts the server, and its file is as before after the removal", async (client, path, before) => {
    const user = userWith({ [path]: before });
    const { stdout, stderr } = await user.install(client);
    expect(stdout).toContain(`Added notes to ${path}`);
    expect(stdout).toContain("TOKEN is written in the file, which only you can read.");
    expect(stdout + stderr + readFileSync(join(user.state, "clients.json"))).not.toContain(SECRET);
    expect(statSync(join(user.home, path)).mode & 0o777).toBe(0o600);
    const written = user.text(path);
    const { env } = await infoFrom(await asClient(client, { text: written.replace("\ufeff", "") }, "notes"));
    expect(env).toMatchObject({ TOKEN: SECRET, TEAM: "blue" });

    expect((await user.install(client)).exitCode).toBe(0);
    expect(user.text(path)).toBe(written);
    await user.run(["remove", "notes", "--client", client]);
    expect(user.text(path)).toBe(before);
  });

  it("leaves a secret to VS Code's own store", async () => {
    const user = userWith();
    const [{ file }] = JSON.parse((await user.install("vscode", ["--json"])).stdout).servers[0].clients;
    expect(readJson(file).servers.notes.env).toEqual({ TOKEN: "${input:notes.TOKEN}", TEAM: "blue" });
  });

  it.each([
    ["its file", { "dotfiles/cursor.json": "{}" }],
    ["no file yet", {}],
  ])("writes through a link into a repository of dotfiles with %s, but no secret", async (_, files) => {
    const user = userWith({ "dotfiles/.git/HEAD": "", ...files });
    mkdirSync(join(user.home, ".cursor"));
    symlinkSync(join(user.home, "dotfiles/cursor.json"), join(user.home, CURSOR));
    await user.install("cursor");
    expect(lstatSync(join(user.home, CURSOR)).isSymbolicLink()).toBe(true);
    expect(readJson(user.home, "dotfiles/cursor.json").mcpServers.notes.env.TOKEN).toBe("${env:TOKEN}");
  });

  it.each([
    ["does not parse", '{"mcpServers": {', "CLIENT_CONFIG_INVALID"],
    [
      "has someone else's entry of that name",
      '{"mcpServers": {"notes": {"command": "mine"}}}',
      "CLIENT_ENTRY_CONFLICT",
    ],
  ])("leaves alone a file that %s", async (_, before, code) => {
    const user = userWith({ [CURSOR]: before });
    expect(await user.install("cursor")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(code) });
    await user.run(["remove", "notes", "--client", "cursor"]);
    expect(user.text(CURSOR)).toBe(before);
  });

  it("follows an update and a new value, and keeps what the user added", async () => {
    const user = userWith();
    await user.install("cursor");
    const config = readJson(user.home, CURSOR);
    config.mcpServers.notes.disabled = true;
    config.mcpServers.notes.env.DEBUG = "1";
    writeFiles(user.home, { [CURSOR]: config });
    user.publish(notes("1.1.0"));
    await user.run(["update", "notes", "--yes"]);
    await user.run(["config", "notes", "--set", "TOKEN=rotated-value"]);
    expect(readJson(user.home, CURSOR).mcpServers.notes).toMatchObject({
      args: expect.arrayContaining(["--release=1.1.0"]),
      disabled: true,
      env: { TOKEN: "rotated-value", DEBUG: "1" },
    });
  });

  it("has doctor report an entry that is changed, exposed or gone", async () => {
    const user = userWith();
    const faults = async () => (await user.run(["doctor", "notes"])).stdout.match(/CLIENT_\w+/g) ?? [];
    await user.install("cursor");
    expect(await faults()).toEqual([]);
    writeFiles(user.home, { [CURSOR]: user.text(CURSOR).replace("--release=1.0.0", "--release=0.9.0") });
    chmodSync(join(user.home, CURSOR), 0o644);
    expect(await faults()).toEqual(["CLIENT_ENTRY_STALE", "CLIENT_FILE_EXPOSED"]);
    writeFiles(user.home, { [CURSOR]: "{}" });
    expect(await faults()).toEqual(["CLIENT_ENTRY_MISSING"]);
  });
});

describe("in a project's config", () => {
  it.each([
    ["claude-code", ".mcp.json"],
    ["codex", ".codex/config.toml"],
    ["gemini", ".gemini/settings.json"],
  ])("%s gets references, and no secret", async (client, path) => {
    const cwd = tempFolder();
    const { stdout } = await userWith().install(client, ["--scope", "project", "--set", "MINE=private-too"], { cwd });
    expect(stdout).toContain("TOKEN is not in the file: set it in the environment");
    const text = readFileSync(join(cwd, path), "utf8");
    expect(text).not.toMatch(/s3cret|private-too/);
    expect((await asClient(client, { text }, "notes", { TOKEN: "t", MINE: "m" })).env).toEqual({
      TOKEN: "t",
      MINE: "m",
      TEAM: "blue",
    });
  });

  it("refuses a client that could only hold the secret itself", async () => {
    const cwd = tempFolder();
    const { stdout } = await userWith().install("zed", ["--scope", "project", "--json"], { cwd });
    expect(codesOf(JSON.parse(stdout).findings)).toEqual(["CLIENT_SECRET_IN_PROJECT"]);
    expect(existsSync(join(cwd, ".zed"))).toBe(false);
  });
});
