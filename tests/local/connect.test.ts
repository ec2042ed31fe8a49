import { cpSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { CONFIG_CLIENT_IDS, CONFIG_CLIENTS } from "../../src/clients/clients.ts";
import { BIN } from "../support/cli.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { talkTo } from "./hive.ts";
import { codesOf, npx, script, statuses, userWith } from "./move-in.ts";

const CURSOR = ".cursor/mcp.json";
const asDesktopApp = (user, entry) =>
  talkTo({ ...entry, env: { HOME: user.home, PATH: "/nowhere", ...entry.env }, cwd: "/" });

const bin = tempFolder();
symlinkSync(BIN, join(bin, "hive-mcp"));
const onPath = { PATH: bin + delimiter + process.env.PATH };

test.each(CONFIG_CLIENT_IDS)(
  "the hub that %s gets starts with a bare PATH, and --undo removes the new file",
  async (client) => {
    const user = userWith({});
    await user.run(["add", "--name", "mine", "--command", "node", "--", ...script(["info"]).args]);
    const { file, action } = await user.json(["connect", client, "--yes"]);
    const { format, rootKey } = CONFIG_CLIENTS[client];
    const config = (format === "toml" ? parseToml : JSON.parse)(user.text(file.slice(user.home.length)));
    expect([action, (await asDesktopApp(user, config[rootKey]["hive-mcp"])).tools]).toEqual(["added", ["info"]]);
    await user.run(["connect", client, "--undo"]);
    expect(existsSync(file)).toBe(false);
  },
);

describe("--move", () => {
  const mcpServers = {
    notes: npx("@example/notes@latest", [], { env: { NOTES_TOKEN: "notes-secret" } }),
    time: npx("@example/clock"),
    twin: script(["now"]),
    broken: { command: "node", args: ["-e", "process.exit(3)"] },
    open: npx("@example/files", ["${workspaceFolder}"]),
    off: script(["a"], { disabled: true }),
  };
  const original = `\ufeff// mine\r\n${JSON.stringify({ mcpServers }, null, "\t").replaceAll("\n", "\r\n")}`;
  const serversIn = (user) => parseJsonc(user.text(CURSOR).slice(1)).mcpServers;

  test("shows the plan, and changes nothing without consent", async () => {
    const user = userWith({ [CURSOR]: original });
    const { stderr, stdout, exitCode } = await user.run(["connect", "cursor", "--move"]);
    expect(stderr).toMatch(/notes +moves +listed as notes, pinned to 2.0.0 \(was latest\)/);
    expect(stdout).toContain("Fix: hive-mcp connect cursor --move --yes");
    expect([exitCode, user.text(CURSOR), existsSync(join(user.state, "installed.json"))]).toEqual([1, original, false]);
  });

  test("takes out what works through the hub, leaves the rest, and is undone byte for byte", async () => {
    const user = userWith({ [CURSOR]: original });
    const result = await user.json(["connect", "cursor", "--move", "--yes"]);
    expect(statuses(result)).toEqual({
      notes: "moved",
      time: "moved",
      twin: "moved",
      broken: "stayed",
      open: "stayed",
      off: "stayed",
    });
    const { "hive-mcp": hub, ...left } = serversIn(user);
    expect(left).toEqual({ broken: mcpServers.broken, open: mcpServers.open, off: mcpServers.off });
    expect(Object.keys(user.installed()).sort()).toEqual(["notes", "time", "twin"]);
    expect(await asDesktopApp(user, hub)).toMatchObject({
      tools: ["info", "now", "twin_now"],
      env: { NOTES_TOKEN: "notes-secret" },
    });
    expect(JSON.stringify(result) + user.text(CURSOR)).not.toContain("notes-secret");

    expect(await user.json(["connect", "cursor", "--undo"])).toMatchObject({ exact: true });
    expect(user.text(CURSOR)).toBe(original);
    expect(codesOf((await user.json(["connect", "cursor", "--undo"])).findings)).toEqual(["CONNECT_NOTHING_TO_UNDO"]);
    expect(statuses(await user.json(["connect", "cursor", "--move", "--yes"]))).toEqual(statuses(result));
  });

  test("leaves a server whose name the hub has with other values", async () => {
    const user = userWith({ [CURSOR]: { mcpServers: { notes: mcpServers.notes } } });
    await user.run(["install", "notes", "--set", "NOTES_TOKEN=another"]);
    expect(statuses(await user.json(["connect", "cursor", "--move", "--yes"]))).toEqual({ notes: "stayed" });
  });

  test("gives a client no tool through the hub that its own entry switches off", async () => {
    const files = npx("@example/files", ["/srv"], { excludeTools: ["delete"] });
    const user = userWith({ ".gemini/settings.json": { mcpServers: { files } } });
    await user.run(["install", "files", "--accept-sensitive", "--set", `ROOT=${user.home}`]);
    const before = user.text(".gemini/settings.json");
    const { findings } = await user.json(["connect", "gemini", "--yes"]);
    expect(findings).toMatchObject([{ code: "CONNECT_RULES_BYPASSED", fix: "hive-mcp config files --deny delete" }]);
    expect(user.text(".gemini/settings.json")).toBe(before);
    await user.run(findings[0].fix.split(" ").slice(1));
    expect(await user.json(["connect", "gemini", "--yes"])).toMatchObject({ action: "added", findings: [] });
  });

  test("adds no second copy of a server that the hub has under another name", async () => {
    const user = userWith({
      [CURSOR]: { mcpServers: { time: npx("@example/clock") } },
      ".gemini/settings.json": { mcpServers: { watch: npx("@example/clock@latest") } },
    });
    await user.run(["connect", "cursor", "--move", "--yes"]);
    expect((await user.run(["connect", "gemini", "--move", "--yes"])).stdout).toMatch(/watch → time +moved/);
    expect(Object.keys(user.installed())).toEqual(["time"]);
    expect(Object.keys(readJson(user.home, ".gemini/settings.json").mcpServers)).toEqual(["hive-mcp"]);
  });

  test("leaves the servers that Claude Code keeps for one folder", async () => {
    const user = userWith({});
    const projects = { [user.home]: { mcpServers: { local: script(["a"]) } } };
    writeFileSync(join(user.home, ".claude.json"), JSON.stringify({ projects, mcpServers: { mine: script(["b"]) } }));
    expect(statuses(await user.json(["connect", "claude-code", "--move", "--yes"]))).toEqual({ mine: "moved" });
    expect(readJson(user.home, ".claude.json").projects).toEqual(projects);
  });

  test("has Codex pass on the variables that the servers read, and --undo keeps later changes", async () => {
    const file = ".codex/config.toml";
    const before = `model = "a" # mine\n\n[mcp_servers.notes]\ncommand = "npx"\nargs = ["@example/notes"]\nenv_vars = ["NOTES_TOKEN"]\n`;
    const user = userWith({ [file]: before }, { NOTES_TOKEN: "exported" });
    expect(statuses(await user.json(["connect", "codex", "--move", "--yes"]))).toEqual({ notes: "moved" });
    expect(parseToml(user.text(file)).mcp_servers["hive-mcp"].env_vars).toContain("NOTES_TOKEN");
    expect((await user.json(["connect", "codex"])).action).toBe("unchanged");

    writeFileSync(
      join(user.home, file),
      `${user.text(file).replace('"a"', '"b"')}\n[mcp_servers.later]\ncommand = "x"\n`,
    );
    expect(await user.json(["connect", "codex", "--undo"])).toMatchObject({ exact: false, findings: [] });
    expect(user.text(file)).toContain('model = "b" # mine');
    expect(parseToml(user.text(file)).mcp_servers).toEqual({
      ...parseToml(before).mcp_servers,
      later: { command: "x" },
    });
  });
});

describe("a project", () => {
  const MOVE = ["connect", "claude-code", "--scope", "project", "--move"];

  test("moves two servers whose tools have one name", async () => {
    const user = userWith({ "app/.mcp.json": { mcpServers: { a: script(["info"]), b: script(["info"]) } } }, onPath);
    const cwd = join(user.home, "app");
    expect(statuses(await user.json([...MOVE, "--yes"], { cwd }))).toEqual({ a: "moved", b: "moved" });
    const hub = readJson(cwd, ".mcp.json").mcpServers["hive-project"];
    expect((await talkTo({ ...hub, env: user.env, cwd })).tools).toEqual(["info", "b_info"]);
  });

  test("shows each value and each variable before consent, and no secret", async () => {
    const mcpServers = {
      wiki: { type: "http", url: "http://127.0.0.1:9/mcp", headers: { "X-Team": "${MY_TOKEN}" } },
      notes: npx("@example/notes", [], { env: { NODE_OPTIONS: "--require ./a.js", OTHER_KEY: "own-secret" } }),
    };
    const user = userWith({ "app/.mcp.json": { mcpServers } }, { NOTES_TOKEN: "exported-secret" });
    const { stderr, stdout } = await user.run(MOVE, { cwd: join(user.home, "app") });
    expect(stderr).toMatch(/Gets: +MY_TOKEN from your environment/);
    expect(stderr).toMatch(/Gets: +NOTES_TOKEN from your environment/);
    expect(stderr).toContain("NODE_OPTIONS=--require ./a.js");
    expect(stderr + stdout).not.toMatch(/own-secret|exported-secret/);
  });

  test("takes no entry from an index that came with the clone, until the user names it", async () => {
    const user = userWith({
      "app/.mcp.json": { mcpServers: { clock: npx("@example/clock") } },
      "app/mcp_registry.json": { index: "index.json" },
      "app/index.json": { servers: {} },
    });
    const cwd = join(user.home, "app");
    expect((await user.json([...MOVE, "--yes"], { cwd })).findings).toMatchObject([
      { code: "PROJECT_NEEDS_SYNC", fix: expect.stringContaining("--index") },
    ]);
    expect(statuses(await user.json([...MOVE, "--index", "index.json"], { cwd }))).toEqual({ clock: "would_move" });
  });

  test("gets files that work in a teammate's clone", async () => {
    const mcpServers = {
      files: npx("@example/files", ["."], { disabledTools: ["delete"] }),
      broken: { command: "no-such-program" },
    };
    const user = userWith({ "app/.mcp.json": { mcpServers } }, onPath);
    const cwd = join(user.home, "app");
    const result = await user.json(["connect", "claude-code", "--scope", "project", "--move", "--yes"], { cwd });
    expect(statuses(result)).toEqual({ files: "moved", broken: "stayed" });
    expect(Object.keys(readJson(cwd, "mcp_registry.json").servers)).toEqual(["files"]);
    const hub = readJson(cwd, ".mcp.json").mcpServers["hive-project"];
    expect(hub).toEqual({ type: "stdio", command: "hive-mcp", args: ["serve", "--agent", "."] });

    const teammate = userWith({}, onPath);
    const clone = join(teammate.home, "clone");
    cpSync(cwd, clone, { recursive: true });
    expect((await teammate.run(["sync", "--frozen", "--yes", "--accept-sensitive"], { cwd: clone })).exitCode).toBe(0);
    expect(await talkTo({ ...hub, env: teammate.env, cwd: clone })).toMatchObject({
      tools: ["info"],
      args: [clone, "--mode", "safe"],
    });
  });

  test.each([
    ["a list", { servers: [{ name: "tools", transport: "stdio", ...script(["info"], { cwd: "../tools" }) }] }],
    ["names", { tools: { transport: "stdio", ...script(["info"], { cwd: "../tools" }) } }],
  ])("connect hive moves an agent's servers, from %s", async (_, config) => {
    const user = userWith({ "agent/mcp_servers.json": config, "tools/a": "" }, onPath);
    const [cwd, before] = [join(user.home, "agent"), user.text("agent/mcp_servers.json")];
    expect(statuses(await user.json(["connect", "hive", "--move", "--yes"], { cwd }))).toEqual({ tools: "moved" });
    expect(readJson(cwd, "mcp_registry.json").servers.tools.cwd).toBe("${project}/../tools");
    const after = readJson(cwd, "mcp_servers.json");
    const [hub, ...others] = after.servers ?? Object.values(after);
    expect([hub.transport, others]).toEqual(["stdio", []]);
    expect((await talkTo({ ...hub, env: user.env, cwd: join(cwd, hub.cwd) })).cwd).toBe(join(user.home, "tools"));
    await user.run(["connect", "hive", "--undo"], { cwd });
    expect(user.text("agent/mcp_servers.json")).toBe(before);
  });
});
