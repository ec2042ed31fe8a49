// The same results wherever the command runs, and whatever its user has configured.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, describe, expect, test } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { commit, edit, git } from "../review/support.ts";
import { BIN, codesOf, hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { packageCopy } from "../support/project.ts";
import { manifestOf, TAXONOMY, tempRegistry } from "../support/registry.ts";
import { fixtureFields } from "../support/servers/index.ts";

const npm = await startNpmRegistry();
afterAll(npm.close);
npm.publish("@example/notes", "1.0.0", fixturePackage({}, { peerDependencies: { peer: "1" } }));
npm.publish("peer", "1.0.0");

const notesRegistry = () => tempRegistry([manifestOf("notes")]);

/** Runs a script in which `"$@"` is the command. It may mount. */
const inShell = (script, { bin = BIN, ...options }) =>
  execa("unshare", ["-rm", "sh", "-c", script, "sh", process.execPath, bin], { reject: false, ...options });

/** Inside `inShell`: without this, root could write to what is read-only. */
const AS_OWNER = "setpriv --bounding-set -all --inh-caps -all";

describe("a temporary folder", () => {
  test("in which nothing may run does not count against an entry", async () => {
    const script = 'mount -t tmpfs -o noexec none "$TMPDIR" && "$@" registry health --write';
    const root = notesRegistry();
    await inShell(script, { cwd: root, env: { ...npm.env, TMPDIR: tempFolder() } });
    expect(readJson(root, "registry/history/notes.json")).toMatchObject({
      health: { state: "unchecked", reason: expect.stringContaining("mounted noexec") },
      runs: [],
    });
  });

  test("that is too long for a socket is named, and nothing is left in or beside it", async () => {
    const parent = tempFolder();
    const TMPDIR = join(parent, "x".repeat(110));
    mkdirSync(TMPDIR);
    const entry = tempFolder({ "manifest.json": manifestOf("notes", fixtureFields({}, "unix")) });
    const { state, findings } = await hiveMcpJson(["test", entry], { env: { TMPDIR } });
    expect([state, findings[0].fix]).toEqual(["unchecked", "Set TMPDIR to a shorter one, such as /tmp."]);
    expect(readdirSync(parent, { recursive: true })).toHaveLength(1);
  });

  test("that is missing is named", async () => {
    const env = { ...npm.env, TMPDIR: join(tempFolder(), "missing") };
    const { stdout } = await hiveMcp(["registry", "health"], { cwd: notesRegistry(), env });
    expect(stdout).toMatch(/notes: unchecked \(.*ENOENT.*missing/);
  });
});

test("the user's npm settings do not change the tree that is installed", async () => {
  const settings = [
    "legacy-peer-deps=true",
    "omit=peer",
    "save=false",
    "location=global",
    "dry-run=true",
    "package-lock-only=true",
    "workspaces=true",
    "install-strategy=linked",
  ];
  const root = notesRegistry();
  const userconfig = join(tempFolder({ npmrc: settings.join("\n") }), "npmrc");
  const env = { ...npm.env, npm_config_userconfig: userconfig, HIVE_HOME: tempFolder() };
  await hiveMcp(["registry", "index"], { cwd: root });
  const installed = await hiveMcp(["install", "notes", "--index", "registry_index.json"], { cwd: root, env });
  expect(installed.exitCode, installed.stdout).toBe(0);
  const [folder] = readdirSync(join(env.HIVE_HOME, "mcp_registry/servers"));
  expect(existsSync(join(env.HIVE_HOME, "mcp_registry/servers", folder, "package/node_modules/peer"))).toBe(true);
});

describe("output", () => {
  test("whose reader has left does not stop the work", async () => {
    const root = notesRegistry();
    const script = '"$@" registry index; "$@" install notes --index registry_index.json 2>&1 | true';
    await inShell(script, { cwd: root, env: { ...npm.env, HIVE_HOME: join(root, "home") } });
    expect(Object.keys(readJson(root, "home/mcp_registry/installed.json").servers)).toEqual(["notes"]);
  });

  test("that cannot be written gives one finding", async () => {
    const { exitCode, stderr } = await inShell('"$@" validate > /dev/full', { cwd: notesRegistry() });
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/^error SYSTEM\n.*ENOSPC.*\n.*$/)]);
  });

  test("goes into a pipe, which stays one", async () => {
    const script = 'mkfifo pipe; timeout 60 cat pipe > got & "$@" registry index --out pipe; wait';
    const root = notesRegistry();
    await inShell(script, { cwd: root });
    expect(statSync(join(root, "pipe")).isFIFO()).toBe(true);
    expect(Object.keys(readJson(root, "got").servers)).toEqual(["notes"]);
  });
});

test("the gate works from a git hook, for a registry in a subfolder", async () => {
  const [top, path] = [tempFolder(), "mcp/registry/servers/notes/manifest.json"];
  git(top, "init", "--quiet", "--initial-branch", "main");
  commit(top, { "mcp/registry/taxonomy.json": TAXONOMY, [path]: manifestOf("notes") });
  git(top, "switch", "--quiet", "--create", "change");
  edit(top, path, { description: "Notes", version: "1.0.1" });
  const args = ["registry", "check", "--root", "mcp", "--base", "main", "--author", "example"];
  const env = { ...npm.env, GIT_DIR: join(top, ".git") };
  expect(await hiveMcpJson(args, { cwd: top, env })).toMatchObject({ verdict: "pass", entries: [{ name: "notes" }] });
});

describe("the site's folder", () => {
  test.each([
    ["holds the working folder", 'cd www/site && "$@" registry build --json --root ../.. --out .'],
    ["is a mount point", 'mount -t tmpfs none www/site && "$@" registry build --json --out www/site'],
    [
      "is in a folder that you may not write to",
      `chmod 555 www; ${AS_OWNER} "$@" registry build --json --out www/site; chmod 755 www`,
    ],
  ])("is refused when it %s", async (obstacle, script) => {
    const root = notesRegistry();
    mkdirSync(join(root, "www/site"), { recursive: true });
    const { findings } = JSON.parse((await inShell(script, { cwd: root })).stdout);
    expect(codesOf(findings)).toEqual(["BUILD_FOLDER_IN_USE"]);
    expect(findings[0].what).toBe(`${root}/www/site ${obstacle}`);
  });
});

test("a read-only package makes a skill that can be edited, and a private site that can be built again", async () => {
  const [root, copy] = [notesRegistry(), packageCopy(tempFolder())];
  mkdirSync(join(root, "dist"));
  chmodSync(join(root, "dist"), 0o750);
  const work = '"$@" skill new greet && echo >> greet/SKILL.md && "$@" registry build && "$@" registry build';
  const script = `chmod -R a-w "$COPY"; ${AS_OWNER} sh -c '${work}' sh "$@"; status=$?; chmod -R u+w "$COPY"; exit $status`;
  expect(await inShell(script, { cwd: root, bin: copy.bin, env: { COPY: copy.folder } })).toMatchObject({
    exitCode: 0,
  });
  expect(readFileSync(join(root, "greet/SKILL.md"), "utf8")).toContain("name: greet");
  expect(statSync(join(root, "dist")).mode & 0o777).toBe(0o750);
  expect(readdirSync(root)).toEqual(["dist", "greet", "registry"]);
});
