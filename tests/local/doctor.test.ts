import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { FIXTURE, listeningFixture } from "../support/servers/index.ts";
import { credential, npm, tempShelf } from "./shelf.ts";

const statuses = ({ servers }) => Object.fromEntries(servers[0].checks.map(({ check, status }) => [check, status]));

test("a sound package passes every check, and advisories come from the index and from OSV", async () => {
  const shelf = tempShelf().publish("sound", { hive: { min_version: "0.5.0" } });
  const user = shelf.user();
  await user.run(["install", "sound"]);
  const sound = await user.json(["doctor", "--hive-version", "0.10.0"]);
  expect(sound).toMatchObject({ exitCode: 0, findings: [] });
  expect(Object.entries(statuses(sound)).filter(([, status]) => status !== "ok")).toEqual([
    ["examples", "skipped"],
    ["sandbox", "skipped"],
    ["clients", "skipped"],
  ]);

  const index = readJson(shelf.index);
  index.servers.sound.advisories = [{ id: "GHSA-1", package: "left-pad", version: "1.0.0" }];
  writeFiles(shelf.root, { "registry_index.json": index });
  npm.advise("@example/sound", "1.0.0", "MAL-1", "It steals keys");
  expect((await user.json(["doctor", "--online"])).findings).toMatchObject([
    { code: "SERVER_ADVISORY", severity: "warning" },
    { code: "SERVER_ADVISORY", severity: "error", fix: "hive-mcp remove sound" },
  ]);

  const mirror = await listen(async ({ url }, response) => {
    const { time: _, ...undated } = await (await fetch(npm.url + url.slice(1))).json();
    response.end(JSON.stringify(undated));
  });
  onTestFinished(mirror.close);
  const { findings } = await user.json(["doctor"], { env: { npm_config_registry: mirror.url } });
  expect(codesOf(findings)).toContain("SERVER_DATE_IGNORED");
});

test("a missing or refused credential ends with the command that fixes it, beside the server's stderr", async () => {
  const folder = tempFolder();
  const args = ["--config-file", join(folder, "now.json")];
  const user = tempShelf()
    .put("jira", { args, credentials: [credential("JIRA_API_TOKEN")] })
    .user();
  await user.run(["install", "jira", "--set", "JIRA_API_TOKEN=expired-one"]);
  const fix = "hive-mcp config jira --set JIRA_API_TOKEN=…";

  writeFiles(folder, { "now.json": { exit: 1, stderr: "Error: 401 Unauthorized" } });
  expect(await user.json(["doctor", "jira"])).toMatchObject({
    exitCode: 1,
    findings: [{ code: "MCP_AUTH_MISSING", fix, detail: expect.stringContaining("401 Unauthorized") }],
  });
  expect(user.installed().jira).toMatchObject({
    last_health_status: "unhealthy",
    last_error: expect.stringContaining("exited"),
  });

  await user.run(["config", "jira", "--unset", "JIRA_API_TOKEN"]);
  const missing = await user.json(["doctor"]);
  expect(missing.findings).toMatchObject([{ code: "MCP_AUTH_MISSING", fix }]);
  expect(statuses(missing)).toMatchObject({ credentials: "failed", connection: "skipped" });

  writeFiles(folder, { "now.json": { protocol: "2024-11-05" } });
  await user.run(["config", "jira", "--set", "JIRA_API_TOKEN=fresh-one"]);
  expect(await user.json(["doctor"])).toMatchObject({ exitCode: 0, findings: [{ code: "MCP_PROTOCOL_MISMATCH" }] });
  expect(user.installed().jira).toMatchObject({ last_health_status: "healthy", last_error: null });
});

test("Hive's version is held against the range, as Hive noted it or as it is given", async () => {
  const user = tempShelf()
    .put("ranged", { hive: { min_version: "0.5.0", max_version: "0.9.0" } })
    .user();
  await user.run(["install", "ranged"]);
  expect(statuses(await user.json(["doctor"])).hive).toBe("skipped");
  const file = readJson(user.state, "installed.json");
  file.servers.ranged.last_validated_with_hive_version = "0.4.2";
  writeFiles(user.state, { "installed.json": file });
  expect(codesOf((await user.json(["doctor"])).findings)).toEqual(["MCP_VERSION_CONFLICT"]);
  expect(statuses(await user.json(["doctor", "--hive-version", "0.9.0"])).hive).toBe("ok");
  expect(statuses(await user.json(["doctor", "--hive-version", "0.10.0"])).hive).toBe("failed");
});

test("each kind of broken server gets its own code, and a command", async () => {
  const [streaming, closed] = [await listeningFixture(), await listen(() => {})];
  await closed.close();
  onTestFinished(streaming.stop);
  const user = tempHome();
  const servers = {
    "no-program": { command: "absent-program" },
    "no-folder": { command: "node", cwd: "/absent/folder" },
    closed: { url: closed.url },
    mislabelled: { type: "sse", url: streaming.url },
  };
  writeFiles(user.home, { "mcp_servers.json": servers });
  await user.run(["import"]);
  const { findings } = await user.json(["doctor"]);
  expect(codesOf(findings)).toEqual([
    "SERVER_RUNTIME_MISSING",
    "SERVER_RUNTIME_MISSING",
    "MCP_HEALTH_FAILED",
    "MCP_PROTOCOL_MISMATCH",
  ]);
  expect(findings.filter(({ fix }) => !fix.includes("hive-mcp "))).toEqual([]);

  await user.run(["add", "--name", "mute", "--", "node", FIXTURE, "--config", '{"silent":true}']);
  expect(codesOf((await user.json(["health", "mute", "--timeout", "1"])).findings)).toEqual(["MCP_CONNECT_TIMEOUT"]);
});

test("what it cannot check is named, and is never ok", async () => {
  const also_needs = { kind: "sign-in", how: "Run `browser login`." };
  const user = tempShelf()
    .put("browser", { prerequisites: ["Install Chrome."], also_needs })
    .put("resting")
    .user();
  await user.run(["install", "browser", "resting"]);
  await user.run(["disable", "resting"]);
  const { stdout, exitCode } = await user.run(["doctor"]);
  expect(stdout).toMatch(/skipped +prerequisites +see to this yourself: Install Chrome. Run `browser login`./);
  expect(stdout).toContain("Not checked: browser (prerequisites) and resting (disabled).");
  expect(exitCode).toBe(0);
});

test("it reports a server that has left its index, and what the folder's agent lacks", async () => {
  const shelf = tempShelf().put("notes");
  const user = shelf.user();
  await user.run(["install", "notes"]);
  writeFiles(shelf.root, { "registry_index.json": { ...readJson(shelf.index), servers: {} } });
  const cwd = tempFolder({ "mcp_registry.json": { include: ["notes", "absent"] } });
  const report = await user.json(["doctor"], { cwd });
  expect(report.findings).toMatchObject([
    { code: "SERVER_UNLISTED" },
    { code: "SELECTION_NOT_INSTALLED", file: "mcp_registry.json", fix: "hive-mcp install absent" },
  ]);
  expect(statuses(report)).toMatchObject({ entry: "warning", tools: "ok" });

  writeFiles(shelf.root, { "registry_index.json": "{" });
  writeFiles(cwd, { "mcp_registry.json": "{" });
  const blind = await user.json(["doctor"], { cwd });
  expect(codesOf(blind.findings)).toEqual(["INDEX_INVALID", "JSON_SYNTAX"]);
  expect(statuses(blind)).toMatchObject({ entry: "skipped", tools: "ok" });
});

test("names `min-release-age` as the cause when npm refuses a date beside it, and only then", async () => {
  // npm 11.13 fails in this way.
  const programs = tempFolder({ npm: '#!/bin/sh\ncase "$*" in *--before*) exit "$STATUS";; esac\n' });
  chmodSync(join(programs, "npm"), 0o755);
  const user = tempShelf().put("notes").user();
  const env = { PATH: `${programs}:${process.env.PATH}`, npm_config_min_release_age: "3" };
  const codesWith = async (STATUS) => codesOf((await user.json(["doctor"], { env: { ...env, STATUS } })).findings);
  expect([await codesWith("1"), await codesWith("0")]).toEqual([["NPM_REFUSES_DATE"], []]);
});
