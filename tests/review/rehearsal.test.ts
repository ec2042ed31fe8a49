import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { fixturePackage } from "../probe/support.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { startGitHub } from "../support/github.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf } from "../support/registry.ts";
import { actions, commit, contractPath, edit, git, hostedRegistry, manifestPath } from "./support.ts";

const tools = (...names) => names.map((name) => ({ name, description: `The ${name} tool` }));

async function rehearse(manifests = []) {
  const hosted = hostedRegistry(manifests);
  const [github, npm] = await Promise.all([startGitHub(hosted.origin), startNpmRegistry()]);
  onTestFinished(() => Promise.all([github.close(), npm.close()]).then(() => {}));
  return { ...hosted, github, npm, ...actions(hosted.origin, github, npm) };
}

test("a contributor's entry goes from a bad pull request to its page, a bump, a failure and a recovery", async () => {
  const { root, push, github, npm, clone, job, runCheck, runReport, runWorkflow, merge, onMain } = await rehearse();
  const repository = "https://github.com/example/notes";
  npm.publish("@example/notes", "1.0.0", fixturePackage({ tools: ["echo", "forget"] }, { repository }));
  npm.setDownloads("@example/notes", 1200);
  npm.advise("@example/notes", "1.0.0", "GHSA-test", "A fault");

  commit(root, { [manifestPath("notes")]: manifestOf("notes", { license: "mit", tools: tools("echo", "forget") }) });
  push();
  const pull = github.openPull("change", "Example");
  const bad = await runCheck(pull);
  expect(bad.exitCode).toBe(1);
  expect(bad.stdout).toMatch(
    /^::error file=registry\/servers\/notes\/manifest.json,line=\d+,col=\d+,title=MANIFEST_LICENSE/m,
  );
  await runReport(github.runOf(pull), bad.results);
  expect(github.statuses.at(-1)).toMatchObject({ context: "registry/verdict", state: "failure" });
  expect(github.comments[0].body).toContain("The author's turn");

  edit(root, manifestPath("notes"), { license: "MIT" });
  push();
  const good = await runCheck(pull);
  await runReport(github.runOf(pull), good.results);
  expect([good.exitCode, github.statuses.at(-1).state]).toEqual([0, "success"]);
  expect(pull.labels).toEqual([{ name: "verdict: needs maintainer" }]);
  expect(github.comments).toHaveLength(1);
  for (const report of [github.comments[0].body, good.summary]) {
    expect(report).toMatch(/npx -y --ignore-scripts --prefer-offline --before=\S+ @example\/notes@1\.0\.0\+\d{14}/);
    expect(report).toMatch(/passing, started in [\d,]+ ms/);
    expect(report).toContain("the package names this repository; it has no provenance; the author owns the repository");
    expect(report).toContain("`GHSA-test` in `@example/notes 1.0.0`");
  }

  merge(pull);
  expect((await runWorkflow("publish")).exitCode).toBe(0);
  expect(onMain(contractPath("notes")).package.version).toBe("1.0.0");
  expect(onMain("registry_index.json").servers.notes).toMatchObject({
    health: { state: "passing" },
    weekly_downloads: 1200,
    advisories: [{ id: "GHSA-test" }],
  });
  expect((await job("plan", { args: ["publish"] })).output).toBe("shards=[]\n");
  const site = tempFolder();
  await execa("npx", ["tsx", "scripts/build.ts"], { cwd: packageRoot, env: { REGISTRY_ROOT: clone(), OUT_DIR: site } });
  expect(readFileSync(join(site, "servers/notes/index.html"), "utf8")).toContain("forget");

  // The server needs a helper, which can be taken away and brought back.
  const release = fixturePackage({ tools: ["echo"] }, { time: new Date(), dependencies: { helper: "1.0.0" } });
  npm.publish("helper", "1.0.0");
  npm.publish("@example/notes", "2.0.0", release);
  await runWorkflow("bump", 4);
  const bump = github.issues[1];
  expect(bump).toMatchObject({ branch: "bump/notes", title: "Bump notes to 2.0.0 (major)" });
  expect(bump.body).toContain("**major** `forget`: tool removed");

  merge(bump);
  await runWorkflow("publish", 4);
  expect(onMain("registry/history/notes.json").releases).toMatchObject([
    { version: "1.0.0", package: { version: "1.0.0" } },
    { version: "2.0.0", bump: "major", changes: [{ tool: "forget", kind: "removed" }] },
  ]);

  npm.unpublish("helper");
  await runWorkflow("health", 5);
  expect(onMain("registry_index.json").servers.notes).toMatchObject({
    health: { state: "failing" },
    tools: [{ name: "echo" }],
  });
  await runWorkflow("health", 6);
  expect(github.issues).toHaveLength(2);
  github.fail(/^POST issues$/, 502, { takesEffect: true });
  await runWorkflow("health", 7);
  expect(github.issues.slice(2)).toMatchObject([{ title: "notes does not start", state: "open" }]);
  expect(github.issues[2].body).toContain("@example: ");

  npm.publish("helper", "1.0.0");
  await runWorkflow("health", 8);
  expect(github.issues[2].state).toBe("closed");
  expect(onMain("registry_index.json").servers.notes.health).toEqual({ state: "passing" });
}, 400_000);

test("a forged artifact cannot pass a change, speak of another state of it, or hide a rule that needs no probe", async () => {
  const { root, push, github, npm, runCheck, runReport } = await rehearse([manifestOf("notes")]);
  npm.publish("@example/notes", "1.0.0", fixturePackage());
  const launch = (flag) => ({ stdio: { command: "npx", args: ["-y", "@example/notes", flag] } });
  edit(root, manifestPath("notes"), { version: "1.0.1", ...launch("--quiet") });
  push();
  const pull = github.openPull("change", "example");
  const { results } = await runCheck(pull);
  const report = async (folder = results) => {
    await runReport(github.runOf(pull), folder);
    return [pull.labels.map(({ name }) => name).join(), ...(github.comments[0].body.match(/REVIEW_\w+/g) ?? [])];
  };
  expect(await report()).toEqual(["verdict: pass"]);
  expect(await report(tempFolder({ "results.json": { verdict: "pass", entries: [{ name: "notes" }] } }))).toEqual([
    "verdict: needs maintainer",
    "REVIEW_NOT_PROBED",
  ]);

  commit(root, { ".github/workflows/check.yml": "name: Check\n" });
  push();
  expect(await report()).toEqual(["verdict: needs maintainer", "REVIEW_NOT_PROBED", "REVIEW_OTHER_FILE"]);

  git(root, "reset", "--hard", "HEAD^");
  edit(root, manifestPath("notes"), { version: "1.0.0", ...launch("--other") });
  push();
  expect(await report()).toEqual(["verdict: fail", "REVIEW_VERSION_NOT_RAISED", "REVIEW_NOT_PROBED"]);
}, 200_000);

test("the write job refuses a shard that speaks of another entry, and loses no merge that lands meanwhile", async () => {
  const { origin, npm, clone, runProbe, runWrite, onMain } = await rehearse([manifestOf("notes")]);
  npm.publish("@example/notes", "1.0.0", fixturePackage());
  const results = await runProbe("publish", 0);
  const [result] = readJson(results, "results.json");

  for (const forged of [[result, { ...result, name: "../x" }], [{ ...result, checked_at: "2999-01-01T00:00:00Z" }]]) {
    const { stdout } = await runWrite("publish", tempFolder({ "results.json": forged }));
    expect(stdout).toContain("REVIEW_ARTIFACT");
    expect(onMain("registry_index.json").servers.notes.health.state).toBe("unchecked");
  }

  // The hook lands another merge between the job's fetch and its first push.
  const [cwd, other] = [clone(), clone()];
  commit(other, { [manifestPath("tickets")]: manifestOf("tickets") });
  const hook = `#!/bin/sh\nunset GIT_DIR\ngit -C ${other} push --quiet ${origin} main 2>/dev/null\nexit 0\n`;
  await execa("chmod", ["+x", join(writeFiles(cwd, { ".git/hooks/pre-push": hook }), ".git/hooks/pre-push")]);
  expect((await runWrite("publish", results, { cwd })).exitCode).toBe(0);
  expect(onMain("registry_index.json").servers).toMatchObject({
    notes: { health: { state: "passing" } },
    tickets: { health: { state: "unchecked" } },
  });
}, 200_000);

test("a day on which most entries fail records nothing, and the matrix grows with the registry", async () => {
  const names = Array.from({ length: 51 }, (_, index) => `server-${index + 10}`);
  const { origin, job, runWrite } = await rehearse(names.map((name) => manifestOf(name)));
  expect((await job("plan", { args: ["health"] })).output).toBe("shards=[1,2]\n");

  const failed = {
    state: "failing",
    checked_at: "2026-01-01T00:00:00Z",
    launch_digest: "",
    changes: [],
    dependencies: [],
  };
  const firstShard = names.filter((_, index) => index % 2 === 0).map((name) => ({ name, ...failed }));
  const before = git(origin, "rev-parse", "main");
  const { exitCode, stdout } = await runWrite("health", tempFolder({ "shard-1/results.json": firstShard }));
  expect([exitCode, git(origin, "rev-parse", "main")]).toEqual([1, before]);
  expect(stdout).toMatch(/PROBE_OUTAGE[\s\S]*Shard 2 left no well-formed results/);
});

test("entries whose tools did not change share one pull request, which stays as it is and replaces their own", async () => {
  const { origin, github, npm, runProbe, runWrite, runWorkflow } = await rehearse([
    manifestOf("notes"),
    manifestOf("tickets"),
  ]);
  for (const name of ["notes", "tickets"]) npm.publish(`@example/${name}`, "1.0.0", fixturePackage());
  await runWorkflow("publish");
  for (const name of ["notes", "tickets"])
    npm.publish(`@example/${name}`, "1.0.1", fixturePackage({}, { time: "2021-01-01" }));
  const results = await runProbe("bump", 0);
  await runWrite("bump", results);
  expect(github.issues).toMatchObject([
    { branch: "bump/_same-tools", title: "Bump 2 entries with no change to any tool" },
  ]);
  const superseded = github.addIssue({ pull_request: {}, branch: "bump/notes", into: "main" });
  git(origin, "branch", "bump/notes", "main");
  github.requests.length = 0;
  await runWrite("bump", results, { daysAhead: 1 });
  expect(github.requests.filter((line) => !line.startsWith("GET"))).toEqual([`PATCH pulls/${superseded.number}`]);
  expect(superseded.state).toBe("closed");
}, 200_000);
