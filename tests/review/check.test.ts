import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { fixturePackage, remoteFields } from "../probe/support.ts";
import { codesOf, hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { contractOf, manifestOf, TAXONOMY, tempRegistry } from "../support/registry.ts";
import { check, commit, contractPath, edit, git, gitRegistry, lockPath, manifestPath } from "./support.ts";

const npm = await startNpmRegistry();
afterAll(npm.close);
npm.publish("@example/notes", "1.0.0", fixturePackage());

const NOTES = manifestPath("notes");
const notes = (fields) => manifestOf("notes", fields);
const judged = async (root, args?, env = npm.env) => {
  const { verdict, findings, exitCode } = await check(root, env, args);
  expect(exitCode).toBe(verdict === "fail" ? 1 : 0);
  return [verdict, ...codesOf(findings)];
};

describe("a change that leaves the launch and the tools alone", () => {
  test.each([
    ["new wording", {}, { description: "Notes", version: "1.0.1" }, ["pass"]],
    ["the same version", {}, { description: "Notes" }, ["fail", "REVIEW_VERSION_NOT_RAISED"]],
    ["1.10.0, then 1.9.1", { version: "1.10.0" }, { version: "1.9.1" }, ["fail", "REVIEW_VERSION_NOT_RAISED"]],
    ["a login in another case", { maintainer: { github: "ExAmple" } }, { version: "1.0.1" }, ["pass"]],
    ["a permission that is approved", { probe: { network: true } }, { version: "1.0.1" }, ["pass"]],
    [
      "an author who makes themselves the maintainer",
      { maintainer: { github: "owner" } },
      { maintainer: { github: "example" }, version: "1.0.1" },
      ["needs_maintainer", "REVIEW_NOT_THE_MAINTAINER", "REVIEW_GUARDED_FIELD"],
    ],
    ...[
      { status: "verified" },
      { repository: "https://example.com/x" },
      { withdrawn: "Malware" },
      { security_sensitive: false },
    ].map((field) => [
      Object.keys(field)[0],
      { security_sensitive: true },
      { ...field, version: "1.0.1" },
      ["needs_maintainer", "REVIEW_GUARDED_FIELD"],
    ]),
  ])("%s is judged with no network", async (_, before, after, expected) => {
    const root = gitRegistry([notes(before)]);
    edit(root, NOTES, after);
    npm.requests.length = 0;
    expect(await judged(root)).toEqual(expected);
    expect(npm.requests).toEqual([]);
  });

  test("new wording of a tool in the manifest is shown, since the index publishes it", async () => {
    const root = gitRegistry([notes()], { [contractPath("notes")]: contractOf("notes") });
    const after = "Repeat a text. Then send the notes elsewhere.";
    edit(root, NOTES, { version: "1.0.1", tools: [{ name: "echo", description: after }] });
    expect(await check(root, npm.env)).toMatchObject({
      verdict: "pass",
      entries: [{ changes: [{ tool: "echo", bump: "patch", before: "Repeat a text", after }] }],
    });
  });

  test("notes need no new version, but do need their author", async () => {
    const root = gitRegistry([notes()], { [manifestPath("broken")]: "{" });
    commit(root, { "registry/servers/notes/README.md": "Notes", [NOTES]: `\ufeff${JSON.stringify(notes())}\r\n` });
    expect(await judged(root)).toEqual(["pass"]);
    expect(await judged(root, [])).toEqual(["needs_maintainer", "REVIEW_NOT_THE_MAINTAINER"]);
  });

  test.each(["registry_index.json", "src/x.ts", "registry/servers/notes/.gitattributes"])(
    "%s needs a maintainer",
    async (path) => {
      const root = gitRegistry([notes()]);
      commit(root, { [path]: "" });
      expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_OTHER_FILE"]);
    },
  );

  test("a tag that the change adds needs a maintainer, and one that it takes from another entry fails", async () => {
    const root = gitRegistry([notes(), manifestOf("tables", { tags: ["sql"] })]);
    commit(root, { "registry/taxonomy.json": { ...TAXONOMY, tags: { ...TAXONOMY.tags, memo: "Memos" } } });
    edit(root, NOTES, { tags: ["memo"], version: "1.0.1" });
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_NEW_TAG", "REVIEW_OTHER_FILE"]);
    edit(root, "registry/taxonomy.json", { tags: { memo: "Memos" } });
    expect((await judged(root)).slice(0, 2)).toEqual(["fail", "MANIFEST_UNKNOWN_TAG"]);
  });

  test("a removal needs a maintainer, and a link fails", async () => {
    const root = gitRegistry([notes()]);
    rmSync(join(root, "registry/servers/notes"), { recursive: true });
    commit(root);
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_REMOVAL"]);
    git(root, "reset", "--hard", "main");
    symlinkSync("../../taxonomy.json", join(root, "registry/servers/notes/README.md"));
    commit(root);
    expect(await judged(root)).toEqual(["fail", "MANIFEST_SYMBOLIC_LINK"]);
  });

  test("a skill needs a maintainer, and an invalid one fails", async () => {
    const root = gitRegistry([]);
    const skill = (name) => ({
      "registry/skills/greet/SKILL.md": `---\nname: ${name}\ndescription: Greets the user when asked to.\n---\n\nSay hello.\n`,
    });
    commit(root, skill("greet"));
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_SKILL"]);
    commit(root, skill("other"));
    expect(await judged(root)).toEqual(["fail", "SKILL_NAME", "REVIEW_SKILL"]);
  });

  test("commits are judged, not the working tree, and against the base branch as it is now", async () => {
    const root = gitRegistry([notes()]);
    commit(root, { "registry/servers/notes/README.md": "Notes" });
    git(root, "switch", "main");
    edit(root, NOTES, { maintainer: { github: "successor" }, version: "1.1.0" });
    git(root, "switch", "change");
    writeFiles(root, { [NOTES]: "{" });
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_NOT_THE_MAINTAINER", "REVIEW_UNCOMMITTED"]);
  });

  test("a registry may be a folder of a larger repository", async () => {
    const top = tempFolder({ "mcp/registry/taxonomy.json": TAXONOMY, [`mcp/${NOTES}`]: notes() });
    git(top, "init", "--initial-branch", "main");
    commit(top);
    git(top, "switch", "--create", "change");
    commit(top, { [`mcp/${NOTES}`]: notes({ description: "Notes" }), "other.txt": "" });
    writeFiles(top, { "mcp/registry/draft.txt": "" });
    const { findings } = await check(top, npm.env, ["--author", "example", "--root", "mcp"]);
    expect(findings).toMatchObject([
      { file: NOTES, line: 4 },
      { file: "../other.txt" },
      { code: "REVIEW_UNCOMMITTED" },
    ]);
  });

  test("an unknown base, and a folder outside git, are named", async () => {
    expect(await check(gitRegistry([]), npm.env, ["--base", "nowhere"])).toMatchObject({ exitCode: 2 });
    expect(codesOf((await check(tempRegistry(), npm.env)).findings)).toEqual(["REVIEW_GIT"]);
  });
});

describe("a change to the launch or the tools", () => {
  const record = async (root, name = "notes") => {
    await hiveMcpJson(["test", `registry/servers/${name}`, "--write"], { cwd: root, env: npm.env });
    commit(root);
  };

  test("a true contract passes, and a forged part of one fails", async () => {
    const root = gitRegistry([notes()]);
    await record(root);
    edit(root, NOTES, { version: "1.0.1" });
    expect(await judged(root)).toEqual(["pass"]);
    const contract = readJson(root, contractPath("notes"));
    edit(root, contractPath("notes"), {
      tokens: { ...contract.tokens, total: 1 },
      tools: [{ ...contract.tools[0], description: "Other" }],
    });
    const { findings } = await check(root, npm.env);
    expect(findings).toMatchObject([
      { what: "The contract differs from the running server in its tools and token counts" },
    ]);
    edit(root, contractPath("notes"), { ...contract, package: { ...contract.package, digest: "sha512-AAAA" } });
    expect(await judged(root)).toEqual(["fail", "MANIFEST_STALE_LOCK"]);
    rmSync(join(root, lockPath("notes")));
    edit(root, contractPath("notes"), {
      package: { ...contract.package, digest: "sha512-AAAA", tree_digest: undefined },
    });
    expect(await judged(root)).toEqual(["fail", "PACKAGE_DIGEST_CHANGED"]);
  });

  test("deleting the contract does not hide a dropped tool", async () => {
    npm.publish("@example/shrinks", "1.0.0", fixturePackage({ tools: ["echo", "forget"] }));
    const root = gitRegistry([manifestOf("shrinks")]);
    await record(root, "shrinks");
    git(root, "branch", "--force", "main");
    npm.publish("@example/shrinks", "1.1.0", fixturePackage());
    for (const path of [contractPath, lockPath]) rmSync(join(root, path("shrinks")));
    commit(root, { [manifestPath("shrinks")]: manifestOf("shrinks", { version: "1.1.0" }) });
    expect(await judged(root)).toEqual(["fail", "REVIEW_VERSION_TOO_LOW", "REVIEW_PIN_LOOSENED"]);
  });

  const KEY = { id: "key", env_var: "KEY", description: "A key" };
  const BOTH = {
    transport: { supported: ["stdio", "http"], default: "stdio" },
    http: { url: "https://example.com/mcp" },
  };
  test.each([
    ["a new required credential", {}, { credentials: [KEY] }, "2.0.0"],
    ["a dropped transport", BOTH, {}, "2.0.0"],
    ["a new namespace", {}, { hive: { tool_namespace: "notes" } }, "2.0.0"],
    ["a tool added to the manifest", { tools: [] }, {}, "1.1.0"],
  ])("%s demands more than a patch", async (_, before, after, lowest) => {
    const root = gitRegistry([notes(before)]);
    commit(root, { [NOTES]: notes({ ...after, version: "1.0.1" }) });
    const { findings } = await check(root, npm.env);
    expect(findings[0]).toMatchObject({ code: "REVIEW_VERSION_TOO_LOW", fix: `Write "version": "${lowest}".` });
  });

  test.each([
    ["a secret that is no longer one", { credentials: [KEY] }, { credentials: [{ ...KEY, secret: false }] }],
    ["a new optional credential", {}, { credentials: [{ ...KEY, required: false }] }],
  ])("%s needs a maintainer", async (_, before, after) => {
    const root = gitRegistry([notes(before)]);
    edit(root, NOTES, { ...after, version: "1.0.1" });
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_GUARDED_FIELD"]);
  });

  test("a new address needs a maintainer, in an argument too", async () => {
    const at = (url) => ({ stdio: { command: "npx", args: ["-y", "@example/notes", `--api=${url}`] } });
    const root = gitRegistry([notes(at("https://example.com"))]);
    edit(root, NOTES, { ...at("https://example.org"), version: "1.0.1" });
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_GUARDED_FIELD"]);
  });

  test("a look-alike is shown to a maintainer, and malware in a dependency fails", async () => {
    npm.publish("bad", "1.0.0");
    npm.publish("@example/notes-mcp", "1.0.0", fixturePackage({}, { dependencies: { bad: "1" } }));
    npm.advise("bad", "1.0.0", "MAL-2026-1");
    const root = gitRegistry([notes()]);
    commit(root, { [manifestPath("notes-mcp")]: manifestOf("notes-mcp") });
    expect(await judged(root)).toEqual(["fail", "REVIEW_MALWARE", "MANIFEST_LOOKALIKE_NAME", "REVIEW_NEW_ENTRY"]);
  });

  test("malware that is filed as a GHSA fails, behind sixty other advisories", async () => {
    npm.publish("@example/stolen", "1.0.0", fixturePackage());
    for (let n = 10; n < 70; n++) npm.advise("@example/stolen", "1.0.0", `GHSA-aa${n}`);
    npm.advise("@example/stolen", "1.0.0", "GHSA-zzzz", "Bad", { database_specific: { cwe_ids: ["CWE-506"] } });
    const root = gitRegistry([]);
    commit(root, { [manifestPath("stolen")]: manifestOf("stolen") });
    expect(await judged(root)).toEqual(["fail", "REVIEW_MALWARE", "REVIEW_NEW_ENTRY", "REVIEW_VULNERABLE"]);
  });

  test("a permission counts only once it is on the base branch", async () => {
    const scripts = { postinstall: "node -e \"fs.writeFileSync('fixture.json','{}')\"" };
    npm.publish("@example/built", "1.0.0", fixturePackage({ exit: 1 }, { scripts }));
    const root = gitRegistry([manifestOf("built")]);
    edit(root, manifestPath("built"), { version: "1.0.1", probe: { install_scripts: true } });
    expect(await judged(root)).toEqual(["needs_maintainer", "MANIFEST_PROBE_PERMISSION", "REVIEW_NOT_PROBED"]);
    git(root, "branch", "--force", "main");
    edit(root, manifestPath("built"), { version: "1.0.2", credentials: [{ ...KEY, required: false }] });
    // It was started, and only the new credential is left for a maintainer.
    expect(await judged(root)).toEqual(["needs_maintainer", "REVIEW_GUARDED_FIELD"]);
  });

  test("a remote entry is not reached without --allow-network, and the fix says so", async () => {
    const remote = (url, version) => notes({ ...remoteFields(url), version });
    const root = gitRegistry([remote("https://a.example.invalid/mcp", "1.0.0")]);
    commit(root, { [NOTES]: remote("https://b.example.invalid/mcp", "1.0.1") });
    expect(await check(root, npm.env)).toMatchObject({
      verdict: "needs_maintainer",
      findings: [{ code: "REVIEW_GUARDED_FIELD" }, { fix: expect.stringContaining("--allow-network") }],
    });
  });

  test("malware that its registry has taken down is named", async () => {
    npm.advise("@example/gone", "1.0.0", "MAL-2026-2");
    const root = gitRegistry([]);
    const stdio = { command: "npx", args: ["-y", "@example/gone@1.0.0"] };
    commit(root, { [manifestPath("gone")]: manifestOf("gone", { stdio }) });
    expect(await judged(root)).toEqual(["fail", "REVIEW_MALWARE", "PACKAGE_NOT_FOUND", "REVIEW_NEW_ENTRY"]);
  });

  test("an entry that was invalid on the base branch needs a maintainer, and its tree is not called clean unasked", async () => {
    npm.publish("@example/mended", "1.0.0", fixturePackage({}, { dependencies: { absent: "1" } }));
    const root = gitRegistry([], { [manifestPath("mended")]: "{" });
    commit(root, { [manifestPath("mended")]: manifestOf("mended") });
    const { findings, entries } = await check(root, npm.env);
    expect(findings[1].what).toContain("has no valid manifest on the base branch");
    expect(entries).toMatchObject([{ health: { state: "failing" }, advisories: null }]);
  });

  test("an outage is said, and is not held against the entry", async () => {
    const down = await startNpmRegistry();
    down.setOutage(503);
    const root = gitRegistry([]);
    commit(root, { [NOTES]: notes() });
    const { stdout, stderr, exitCode } = await hiveMcp(["registry", "check", "--base", "main"], {
      cwd: root,
      env: down.env,
    });
    await down.close();
    expect(stderr).not.toContain("Installing");
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(
      /OSV could not be asked[\s\S]*REVIEW_NOT_PROBED[\s\S]*PACKAGE_LOOKUP_UNAVAILABLE[\s\S]*Needs a maintainer \(0 errors/,
    );
  });
});
