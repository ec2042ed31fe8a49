import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recognizerFor } from "../../src/clients/recognize.ts";
import { fitEntry } from "../../src/local/import/fit.ts";
import { BIN } from "../support/cli.ts";
import { readJson } from "../support/folders.ts";
import { FIXTURE, listeningFixture } from "../support/servers/index.ts";
import { talkTo } from "./hive.ts";
import { codesOf, npx, script, statuses, userWith } from "./move-in.ts";
import { npm, tool } from "./shelf.ts";

const CURSOR = ".cursor/mcp.json";
const hubOf = (user, args = [], env = {}) =>
  talkTo({ command: process.execPath, args: [BIN, "serve", ...args], env: { ...user.env, ...env }, cwd: user.home });

describe("a listed server", () => {
  test("becomes its pinned entry, with the user's name, values and arguments", async () => {
    const mine = {
      command: "cmd",
      args: ["/c", "npx", "-y", "@example/notes@1.4.0", "--fast"],
      env: { NOTES_TOKEN: "t-123456" },
    };
    const user = userWith({ [CURSOR]: { mcpServers: { "My notes": mine } } });
    const { servers, findings } = await user.json(["import", "--client", "cursor"]);
    expect(servers).toEqual([
      {
        name: "My notes",
        transport: "stdio",
        status: "imported",
        entry: "notes",
        version: "2.0.0",
        previous_version: "1.4.0",
      },
    ]);
    expect(findings).toMatchObject([{ what: '"My notes" changes from @example/notes 1.4.0 to 2.0.0' }]);
    expect(await hubOf(user)).toMatchObject({ tools: ["info"], args: ["--fast"], env: { NOTES_TOKEN: "t-123456" } });
    expect(await user.json(["import", "--client", "cursor"])).toMatchObject({
      servers: [{ status: "present" }],
      findings: [],
    });
  });

  test("keeps a reference, also one that is not set yet", async () => {
    const notes = npx("@example/notes@latest", [], { env: { NOTES_TOKEN: "${env:MY_TOKEN}" } });
    const user = userWith({ [CURSOR]: { mcpServers: { notes } } });
    expect((await user.json(["import", "--client", "cursor"])).servers).toMatchObject([
      { status: "imported", entry: "notes" },
    ]);
    expect((await hubOf(user, [], { MY_TOKEN: "later" })).env.NOTES_TOKEN).toBe("later");
  });

  test("is copied when its entry would do something else, or with --as-is", async () => {
    const mcpServers = {
      files: npx("@example/files", ["/srv", "--mode", "read-only"]),
      notes: npx("@example/notes"),
      clock: { command: "npx", args: ["--registry", npm.url, "@example/clock"] },
    };
    const user = userWith({ [CURSOR]: { mcpServers }, "plain.json": { time: npx("@example/clock") } });
    const { findings } = await user.json(["import", "--client", "cursor"]);
    expect(findings.map(({ why }) => why)).toEqual([
      "It is not pinned, since the entry has --mode safe, and yours differs there.",
      "It is not pinned, since the entry needs NOTES_TOKEN, which your config does not give.",
      "It is not pinned, since it is started with --registry.",
    ]);
    expect((await user.json(["import", "plain.json", "--as-is"])).findings).toEqual([]);
    expect(Object.values(user.installed()).map(({ manifest }) => manifest.stdio.args.at(-1))).toEqual([
      "read-only",
      "@example/notes",
      "@example/clock",
      "@example/clock",
    ]);
  });

  const { servers: entries } = JSON.parse(readFileSync("registry_index.json", "utf8"));
  const recognize = recognizerFor(Object.values(entries));
  test.each([
    ["npx -y @modelcontextprotocol/server-filesystem /a /b", {}, { env: { FILESYSTEM_ROOT: "/a" }, args: ["/b"] }],
    [
      "npx @launchdarkly/mcp-server start --scope read --api-key=k",
      {},
      { env: { LD_ACCESS_TOKEN: "k" }, args: ["--scope", "read"] },
    ],
    ["npx figma-developer-mcp", {}, { differences: ["adds the argument --stdio"] }],
    ["npx @bytebase/dbhub --transport=stdio", { DSN: "d" }, { env: { DBHUB_DSN: "d" }, args: [], differences: [] }],
    [
      "npx @modelcontextprotocol/server-memory",
      { MEMORY_FILE_PATH: "/m/a.json" },
      { env: { MEMORY_FILE_PATH: "/m/a.json", MEMORY_FOLDER: "/m" } },
    ],
    ["npx @supabase/mcp-server-supabase --features=docs", {}, { misfit: expect.stringContaining("--features") }],
    [
      "docker run -i -e GITHUB_READ_ONLY=1 ghcr.io/github/github-mcp-server",
      {},
      { misfit: expect.stringContaining("GITHUB_READ_ONLY") },
    ],
    [
      "npx mcp-remote https://api.githubcopilot.com/mcp --header Authorization:${A}",
      { A: "Bearer t" },
      { env: { GITHUB_PERSONAL_ACCESS_TOKEN: "t" }, transport: "http" },
    ],
    ["npx mcp-remote https://mcp.linear.app/mcp?read_only=1", {}, { misfit: "its address has a query of its own" }],
  ])("%s", (line, env, expected) => {
    const [command, ...args] = line.split(" ");
    const found = recognize({ name: "x", transport: { default: "stdio" }, stdio: { command, args, env } });
    expect(fitEntry(found.entry, found)).toMatchObject(expected);
  });
});

test("a command that is a whole line is recognized, and a secret in an argument is said to stay in the file", async () => {
  const user = userWith({ [CURSOR]: { mcpServers: { time: { command: "npx -y @example/clock --token abcdef123" } } } });
  const { servers, findings } = await user.json(["import", CURSOR, "--dry-run"]);
  expect(servers).toMatchObject([{ name: "time", entry: "clock" }]);
  expect(findings).toMatchObject([{ what: '"time" has a secret in its arguments, which cannot go to the keychain' }]);
});

test("an unlisted package is offered a pin, and --yes takes it", async () => {
  const files = {
    "server.mjs": readFileSync(FIXTURE, "utf8"),
    "fixture.json": JSON.stringify({ tools: [tool("forecast")] }),
  };
  npm.publish("@other/weather", "3.1.0", { files, bin: "server.mjs" });
  const user = userWith({ "mcp_servers.json": { weather: npx("@other/weather@latest") } });
  expect((await user.json(["import"])).findings).toMatchObject([
    { code: "IMPORT_NOT_PINNED", fix: "hive-mcp remove weather && hive-mcp import mcp_servers.json --yes" },
  ]);
  await user.run(["remove", "weather"]);
  expect((await user.json(["import", "--yes"])).servers).toMatchObject([
    { package: "npm:@other/weather", version: "3.1.0" },
  ]);
  expect((await user.json(["list"])).servers).toMatchObject([{ tier: "unlisted" }]);
});

describe("nothing is widened or lost in silence", () => {
  test("a user's config cannot give the open project, lose a sandbox, or gain a command", async () => {
    const mcpServers = {
      files: npx("@example/files", ["${workspaceFolder}"]),
      here: npx("@example/files", ["."]),
      tools: script(["a"], { cwd: "tools" }),
      plain: script(["a"], { env: { KEY: "${cmd:touch ran}" } }),
      boxed: script(["a"], { sandboxEnabled: true }),
    };
    const user = userWith({ [CURSOR]: { mcpServers } });
    for (const source of [["--client", "cursor"], [CURSOR]])
      expect(codesOf((await user.json(["import", ...source])).findings)).toEqual(Array(5).fill("IMPORT_REFUSED"));
    expect(existsSync(join(user.state, "installed.json"))).toBe(false);
  });

  test("Codex's tool rules hold, and its other keys are named", async () => {
    const args = JSON.stringify(script(["report", "wipe"]).args);
    const toml = `[mcp_servers.db]\ncommand = "node"\nargs = ${args}\nenabled_tools = ["report"]\ntool_timeout_sec = 5\n`;
    const user = userWith({ ".codex/config.toml": toml });
    expect((await user.json(["import", "--client", "codex"])).findings).toMatchObject([
      { what: '"db" loses "tool_timeout_sec"' },
    ]);
    expect((await hubOf(user)).tools).toEqual(["report"]);
  });

  test("a tool that Claude Code's settings deny stays denied", async () => {
    const user = userWith({
      ".claude.json": { mcpServers: { db: script(["report", "wipe"]) } },
      ".claude/settings.json": { permissions: { deny: ["Bash(rm *)", "mcp__db__wipe"] } },
    });
    await user.run(["import", "--client", "claude-code"]);
    expect((await hubOf(user)).tools).toEqual(["report"]);
  });

  test("a whole address may be a reference", async () => {
    const remote = await listeningFixture();
    const user = userWith(
      { ".claude.json": { mcpServers: { wiki: { type: "http", url: "${NOTES_URL}" } } } },
      { NOTES_URL: `${remote.url}?a=b` },
    );
    expect((await user.json(["import", "--client", "claude-code"])).findings).toEqual([]);
    expect((await user.json(["health"])).servers).toMatchObject([{ status: "healthy" }]);
    remote.stop();
  });

  test("an inherited variable is named, with a way to pass it that works", async () => {
    const user = userWith({ "mcp_servers.json": { aws: script(["info"]) } }, { AWS_PROFILE: "staging" });
    const [{ what, fix }] = (await user.json(["import"])).findings;
    expect(what).toBe('"aws" will not get AWS_PROFILE from your environment');
    expect(fix).toContain("hive-mcp config aws --set 'AWS_PROFILE=${env:AWS_PROFILE}'");
    await user.run(["config", "aws", "--set", "AWS_PROFILE=${env:AWS_PROFILE}"]);
    expect((await hubOf(user)).env.AWS_PROFILE).toBe("staging");
  });

  test("a folder that does not exist is named", async () => {
    const user = userWith({ "mcp_servers.json": { tools: script(["a"], { cwd: "gone" }) } });
    const folder = join(realpathSync(user.home), "gone");
    expect((await user.json(["import"])).findings).toMatchObject([
      { what: `"tools" starts in ${folder}, which does not exist` },
    ]);
    expect((await user.json(["health"])).findings).toMatchObject([
      { what: `"tools": The folder ${folder} does not exist` },
    ]);
  });
});

describe("a project's config", () => {
  const mcpServers = {
    files: npx("@example/files", ["${workspaceFolder}/src"], { disabledTools: ["delete", "info"] }),
    "Team notes": npx("@example/notes", [], { env: { NOTES_TOKEN: "notes-secret" }, disabledTools: ["info"] }),
    tools: script(["info"], { cwd: "tools", envFile: "${workspaceFolder}/.env", env: { MODE: "fast" } }),
    off: script(["a"], { disabled: true }),
  };
  const files = {
    [`app/${CURSOR}`]: { mcpServers },
    "app/.env": 'DB="from-the-file"\nMODE=slow\n',
    "app/tools/a": "",
    "app/src/a": "",
  };

  test("becomes its mcp_registry.json, with no secret and no path of this machine", async () => {
    const user = userWith(files);
    const result = await user.json(["import", `app/${CURSOR}`]);
    expect(statuses(result)).toEqual({
      files: "imported",
      "Team-notes": "imported",
      tools: "imported",
      off: "disabled",
    });
    expect(readJson(user.home, "app/mcp_registry.json").servers).toEqual({
      files: { set: { ROOT: "${project}/src" }, deny: ["delete", "info"] },
      "Team-notes": { use: "notes", set: { NOTES_TOKEN: "${env:NOTES_TOKEN}" }, deny: ["info"], prefix: "" },
      tools: { ...script(["info"]), cwd: "${project}/tools", set: { DB: "${env:DB}", MODE: "fast" } },
    });
    expect((await hubOf(user, ["--agent", "app"])).tools).not.toContain("info");

    expect((await user.run(["sync", "app", "--yes", "--accept-sensitive"])).exitCode).toBe(0);
    expect(await hubOf(user, ["--agent", "app"])).toMatchObject({
      tools: ["info"],
      cwd: join(realpathSync(user.home), "app/tools"),
      env: { DB: "from-the-file", MODE: "fast" },
    });
  });

  test("keeps settings in a query or a flag, and commits no secret however it is named", async () => {
    const hook = "https://example.com/s/MjQ5ZDk3YjEtZmY0Ny00YjA0LWE1ZmEtYzNhYw/mcp";
    const mcpServers = {
      query: { url: "https://example.com/mcp?project_ref=abcdefghijklmnopqrst&read_only=true" },
      flags: { command: "x", args: ["--max-tokens", "4000", "--auth-mode", "oauth"] },
      values: { command: "x", env: { MYSQL_PASS: "hunter2", HOOK: hook } },
      path: { url: hook },
      encoded: { url: "https://example.com/mcp?config=eyJrIjoic2VjcmV0MTIzNDUifQ==" },
      short: { command: "x", args: ["--password", "1234"] },
    };
    const user = userWith({ [`app/${CURSOR}`]: { mcpServers } });
    const result = await user.json(["import", `app/${CURSOR}`]);
    expect(statuses(result)).toMatchObject({ path: "refused", encoded: "refused", short: "refused" });
    expect(readJson(user.home, "app/mcp_registry.json").servers).toEqual({
      query: mcpServers.query,
      flags: mcpServers.flags,
      values: { command: "x", set: { MYSQL_PASS: "${env:MYSQL_PASS}", HOOK: "${env:HOOK}" } },
    });
  });

  test("goes to the whole machine with --scope user, and its paths still start at the project", async () => {
    const user = userWith({ ...files, [`app/${CURSOR}`]: { mcpServers: { tools: mcpServers.tools } } });
    await user.run(["import", `app/${CURSOR}`, "--scope", "user"]);
    expect(await hubOf(user)).toMatchObject({
      cwd: join(realpathSync(user.home), "app/tools"),
      env: { DB: "from-the-file" },
    });
  });
});
