import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { FIXTURE, isRunning, pidsIn } from "../support/servers/index.ts";
import { installationsOf, logOf } from "./hive.ts";
import { credential, tempShelf, tool } from "./shelf.ts";

const range = (length) => Array.from({ length }, (_, position) => position);
const add = (name) => ["add", "--name", name, "--command", "true"];
const start = (user, args) => spawn(process.execPath, [BIN, ...args], { env: user.env, stdio: "ignore" });

/** Spares a test the wait after which a killed command's lock is taken over. */
function ageLocks(user) {
  for (const name of readdirSync(user.state).filter((one) => one.endsWith(".lock")))
    utimesSync(join(user.state, name), 1, 1);
}

test("24 commands at once lose nothing, though they all find a dead command's lock", async () => {
  const shelf = tempShelf().put("a").put("b").put("c");
  const user = shelf.user();
  await user.run(add("shared"));
  mkdirSync(join(user.state, "installed.json.lock"));
  ageLocks(user);
  const commands = [
    ...range(10).map((n) => add(`own-${n}`)),
    ...range(9).map((n) => ["config", "shared", "--set", `KEY_${n}=${n}`]),
    ...["a", "b", "c", "c"].map((name) => ["install", name]),
    ["disable", "shared"],
  ];
  const results = await Promise.all(commands.map((args) => user.run(args)));
  expect(results.filter(({ exitCode }) => exitCode !== 0).map(({ stdout, stderr }) => stdout + stderr)).toEqual([]);
  const { shared, ...others } = user.installed();
  expect([Object.keys(others).length, Object.keys(shared.overrides.env).length, shared.enabled]).toEqual([
    13,
    9,
    false,
  ]);
  expect(installationsOf(user)).toHaveLength(3);
  expect(logOf(user).filter(({ event }) => event === "add")).toHaveLength(11);
});

/** Dies just before its KILL_AT-th lasting change, not counting what it clears up for earlier commands. */
const KILLS_ITSELF = `
  const fs = require("node:fs");
  let changes = 0;
  for (const name of ["renameSync", "appendFileSync", "rmSync"]) {
    const real = fs[name];
    fs[name] = (...args) => {
      const counts = name !== "rmSync" || changes > 1;
      if (counts && ++changes === Number(process.env.KILL_AT)) process.kill(process.pid, "SIGKILL");
      return real(...args);
    };
  }`;

describe("a kill", () => {
  test("at each write of an update leaves one whole release, with the user's settings", async () => {
    const shelf = tempShelf().put("notes", { tools: [tool("v0")] });
    const user = shelf.user();
    await user.run(["install", "notes", "--set", "KEY=kept"]);
    const dying = join(tempFolder({ "dying.cjs": KILLS_ITSELF }), "dying.cjs");
    let kills = 0;
    for (let round = 1; ; round++) {
      shelf.put("notes", { version: `1.${round}.0`, tools: [tool(`v${round}`)] });
      const env = { NODE_OPTIONS: `--require ${dying}`, KILL_AT: String(round) };
      const { signal } = await user.run(["update", "--allow-breaking"], { env });
      ageLocks(user);
      const { version, tools } = await user.json(["info", "notes"]);
      expect(tools).toMatchObject([{ name: `v${version.split(".")[1]}` }]);
      expect(user.installed().notes.overrides.env).toEqual({ KEY: "kept" });
      if (!signal) break;
      kills++;
    }
    expect(kills).toBeGreaterThan(5);
    expect(await user.json(["health"])).toMatchObject({ exitCode: 0 });
    expect(installationsOf(user)).toHaveLength(1);
  });

  test.each(["SIGKILL", "SIGINT"])(
    "by %s while the server starts leaves no process, and it or the next install clears up",
    async (signal) => {
      const pidFile = join(tempFolder(), "pids");
      const user = tempShelf()
        .put("slow", { server: { silent: true, stubborn: true, pidFile } })
        .put("next")
        .user();
      const child = start(user, ["install", "slow"]);
      await vi.waitUntil(() => pidsIn(pidFile).length > 0, 60_000);
      child.kill(signal);
      await once(child, "exit");
      await vi.waitUntil(() => !pidsIn(pidFile).some(isRunning), 60_000);
      expect(installationsOf(user)).toHaveLength(signal === "SIGKILL" ? 1 : 0);
      await user.run(["install", "next"]);
      expect([Object.keys(user.installed()), installationsOf(user).length]).toEqual([["next"], 1]);
    },
  );

  test("that leaves its lock behind only delays the next command", async () => {
    const user = tempHome();
    mkdirSync(join(user.state, "installed.json.lock"));
    const next = user.run(add("one"));
    await sleep(300);
    ageLocks(user);
    expect((await next).exitCode).toBe(0);
  });
});

// In CI it must fail, not be skipped.
const cannotMount =
  !process.env.CI && spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", tempFolder()]).status !== 0;

test.skipIf(cannotMount)("a full disk is reported, and the state stays whole", async () => {
  const user = tempShelf().put("notes").user();
  await user.run(add("first"));
  const small = tempFolder();
  // One free page takes the start of a large write, and no free page takes nothing.
  const script = `
    mount -t tmpfs -o size=64k none "$1" && cp -r "$HIVE_HOME/." "$1" && export HIVE_HOME="$1" || exit
    head -c 4096 /dev/zero > "$1/page"; cat /dev/zero > "$1/filler" 2> /dev/null
    "$2" "$3" install notes --json > full.json; rm "$1/page"
    "$2" "$3" config first --set "BIG=$4" --json > nearly.json
    cp "$1/mcp_registry/installed.json" after.json; ls "$1/mcp_registry" > files.txt`;
  const args = ["-rm", "sh", "-c", script, "sh", small, process.execPath, BIN, "x".repeat(20_000)];
  await execa("unshare", args, { env: user.env, extendEnv: false, cwd: user.home });
  for (const file of ["full.json", "nearly.json"])
    expect(readJson(user.home, file).findings).toMatchObject([
      { code: "SYSTEM", what: expect.stringContaining("ENOSPC") },
    ]);
  expect(readJson(user.home, "after.json").servers).toEqual(user.installed());
  expect(readFileSync(join(user.home, "files.txt"), "utf8")).not.toMatch(/\.json\./);
});

test("unknown fields are kept at every level, and Hive's own servers work", async () => {
  const hive_tools = {
    source: "local",
    manifest: { name: "hive_tools", stdio: { command: "node", args: [FIXTURE], env: {}, cwd: null }, extra: 1 },
    transport: "stdio",
    overrides: { env: {}, headers: {}, args: ["kept"] },
    future: { nested: [1] },
  };
  const user = tempHome({
    files: { "installed.json": `\ufeff${JSON.stringify({ schema: 2, servers: { hive_tools } })}\r\n` },
  });
  writeFiles(user.state, { "config.json": { ...readJson(user.state, "config.json"), theme: "dark" } });
  await user.run(["config", "hive_tools", "--set", "A=1"]);
  await user.run(["config", "--refresh-hours", "1"]);
  expect((await user.run(["health"])).exitCode).toBe(0);
  expect(readJson(user.state, "installed.json")).toMatchObject({ schema: 2, servers: { hive_tools } });
  expect(readJson(user.state, "config.json")).toMatchObject({ theme: "dark", refresh_interval_hours: 1 });
});

describe("a damaged file", () => {
  test.each([
    ["cut short", '{"servers": {"a": {"overrides": {"env": {"KEY": "hunter2-hunter2'],
    ["empty", ""],
    ["a list", "[]"],
    ["without an object of servers", '{"servers": []}'],
    ["with a null server", '{"servers": {"a": null}}'],
    ["with a server written twice", '{"servers": {"a": {"manifest": {}}, "a": {"manifest": {}}}}'],
    ["in UTF-16", Buffer.from('\ufeff{"servers": {}}', "utf16le")],
  ])("that is %s is reported and left as it is", async (_, content) => {
    const user = tempHome({ files: { "installed.json": content } });
    for (const args of [["list"], add("new")]) {
      const result = await user.json(args);
      expect([result.exitCode, codesOf(result.findings)]).toEqual([1, ["STATE_DAMAGED"]]);
      expect(JSON.stringify(result)).not.toContain("hunter2");
    }
    expect(readFileSync(join(user.state, "installed.json"))).toEqual(Buffer.from(content));
  });

  test("of one server stops that server alone, and it can be removed", async () => {
    const user = tempShelf().put("a").put("b").put("c").user();
    await user.run(["install", "a", "b", "c"]);
    const [a, b] = installationsOf(user);
    writeFiles(join(user.state, "servers"), {
      [`${a}/installation.json`]: { format_version: 2 },
      [`${b}/tools.json`]: "{",
    });
    const { servers, findings } = await user.json(["health"]);
    expect(servers.map(({ status }) => status)).toEqual(["unhealthy", "unhealthy", "healthy"]);
    expect(codesOf(findings)).toEqual(["STATE_NEWER_FORMAT", "STATE_DAMAGED"]);
    expect((await user.run(["remove", "a", "b"])).exitCode).toBe(0);
  });
});

test("no output, log or error shows a secret, and only private files hold one", async () => {
  const SECRET = "hunter2/pass word";
  const failing = tempFolder();
  const shelf = tempShelf().put("leaky", {
    credentials: [credential("TOKEN")],
    args: ["--token={TOKEN}", "--config-file", join(failing, "now.json")],
    server: {
      stderr: "bad token $ENV(TOKEN)",
      toolsWhen: { EXTRA: [tool("more", { description: "Uses $ENV(TOKEN)" })] },
    },
  });
  const user = shelf.user();
  const outputs = [];
  const run = async (...args) => {
    const results = await Promise.all([user.run(args), user.run([args[0], "--json", ...args.slice(1)])]);
    outputs.push(...results.flatMap(({ stdout, stderr }) => [stdout, stderr]));
  };
  await run("install", "leaky", "--set", `TOKEN=${SECRET}`, "--set", "EXTRA=1");
  await run(
    "add",
    "--name",
    "web",
    "--url",
    "http://me:hunter2-a@127.0.0.1:1/mcp?key=hunter2-b",
    "--header",
    "X-Key: hunter2-c",
  );
  await run(
    "add",
    "--name",
    "cli",
    "--command",
    "absent-program",
    "--",
    "--api-key",
    "hunter2-d",
    "postgres://me:hunter2-e@db/x",
  );
  writeFiles(failing, { "now.json": { exit: 1 } });
  for (const name of ["leaky", "web", "cli"]) await run("info", name);
  await run("config", "leaky", "--set", "TOKEN=hunter2-new");
  await run("config", "leaky", "--set", "hunter2-alone");
  await run("config", "web");
  for (const command of ["list", "health", "doctor"]) await run(command);

  expect(outputs.join()).toContain("bad token ***");
  outputs.push(
    readFileSync(join(user.state, "log.jsonl"), "utf8"),
    ...Object.values(user.installed()).map((one) => one.last_error),
  );
  expect(outputs.filter((text) => text.includes("hunter2"))).toEqual([]);
  const holders = readdirSync(user.state, { recursive: true })
    .map((name) => join(user.state, name))
    .filter((path) => statSync(path).isFile() && readFileSync(path, "utf8").includes("hunter2"));
  expect(new Set(holders.map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]));
});

test("text from an index or a server sends no escape code to the terminal", async () => {
  const sly = "\u001b]0;title\u0007\u009b2J\u202e";
  const shelf = tempShelf()
    .put("sly", { description: sly, prerequisites: [sly], tools: [tool("a", { description: sly })] })
    .put("loud", { server: { exit: 1, stderr: sly } });
  const user = shelf.user();
  for (const args of [
    ["install", "sly", "loud"],
    ["info", "sly"],
    ["info", "sly", "--json"],
    ["list", "--available"],
    ["doctor"],
  ]) {
    const { stdout, stderr } = await user.run(args);
    expect(stdout + stderr).toContain("title");
    expect([...sly].filter((character) => /\p{C}/u.test(character) && (stdout + stderr).includes(character))).toEqual(
      [],
    );
  }
});

test("a name from an index cannot lead out of the state folder", async () => {
  const shelf = tempShelf().put("notes");
  writeFiles(shelf.root, {
    "registry_index.json": { servers: { "../../../out": readJson(shelf.index).servers.notes } },
  });
  const user = shelf.user();
  await user.run(["install", "../../../out"]);
  expect(installationsOf(user)).toHaveLength(1);
  expect(readdirSync(user.home).filter((name) => name.startsWith("out"))).toEqual([]);
});
