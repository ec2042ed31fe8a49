import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { hiveMcp } from "../support/cli.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";
import { commit, contractPath, edit, lockPath, manifestPath, rehearse } from "./support.ts";

const tools = (...names) => names.map((name) => ({ name, description: `The ${name} tool` }));

test("a contributor's entry goes from a bad pull request to its page, a bump, a failure and a recovery", async () => {
  const { root, push, github, npm, clone, job, merge, onMain, ...runner } = await rehearse();
  const { runCheck, runReport, runProbe, runWrite, runWorkflow } = runner;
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
    expect(report).toMatch(/npx -y --ignore-scripts --before=\S+ @example\/notes@1\.0\.0\+\d{14}/);
    expect(report).toMatch(/passing, started in [\d,]+ ms/);
    expect(report).toContain("the package names this repository; it has no provenance; the author owns the repository");
    expect(report).toContain("`GHSA-test` in `@example/notes 1.0.0`");
  }

  merge(pull);
  expect((await runWorkflow("publish")).exitCode).toBe(0);
  expect(onMain(contractPath("notes")).package.version).toBe("1.0.0");
  expect(onMain(lockPath("notes")).packages).toMatchObject([{ name: "@example/notes", version: "1.0.0" }]);
  expect(onMain("registry_index.json").servers.notes).toMatchObject({
    package: { tree_digest: expect.stringMatching(/^sha256:/) },
    health: { state: "passing" },
    weekly_downloads: 1200,
    advisories: [{ id: "GHSA-test" }],
  });
  expect((await job("plan", { args: ["publish"] })).output).toBe("shards=[]\n");
  const site = tempFolder();
  expect(await hiveMcp(["registry", "build", "--out", site], { cwd: clone() })).toMatchObject({ exitCode: 0 });
  expect(readFileSync(join(site, "servers/notes/index.html"), "utf8")).toContain("forget");

  // The server needs a helper, which can be taken away and brought back.
  const release = fixturePackage({ tools: ["echo"] }, { time: new Date(), dependencies: { helper: "1.0.0" } });
  npm.publish("helper", "1.0.0");
  npm.publish("@example/notes", "2.0.0", release);
  await runWorkflow("bump", 4);
  const bump = github.issues[1];
  expect(bump).toMatchObject({ branch: "bump/notes", title: "Bump notes to 2.0.0 (major)" });
  expect(bump.body).toContain("**major** `forget`: tool removed");
  expect(bump.body).toContain("- `helper 1.0.0 added`");
  const bumpCheck = await runCheck(bump, 4);
  await runReport(github.runOf(bump), bumpCheck.results, 4);
  expect([bumpCheck.exitCode, github.statuses.at(-1).state], bumpCheck.stdout).toEqual([0, "success"]);

  merge(bump);
  await runWorkflow("publish", 4);
  expect(onMain("registry/history/notes.json").releases).toMatchObject([
    { version: "1.0.0", package: { version: "1.0.0" } },
    {
      version: "2.0.0",
      bump: "major",
      changes: [{ tool: "forget", kind: "removed" }],
      tree: [{ name: "@example/notes" }, { name: "helper" }],
    },
  ]);

  npm.unpublish("helper");
  const failure = await runProbe("health", 5);
  await runWrite("health", failure, { daysAhead: 5 });
  expect(onMain("registry_index.json").servers.notes).toMatchObject({
    health: { state: "failing" },
    tools: [{ name: "echo" }],
  });
  // The next two days' probes would find the same.
  const [failed] = readJson(failure, "results.json");
  const failAgain = (days) => {
    const checked_at = new Date(Date.parse(failed.checked_at) + days * 86_400_000).toISOString().replace(".000", "");
    return runWrite("health", tempFolder({ "results.json": [{ ...failed, checked_at }] }), { daysAhead: 5 + days });
  };
  await failAgain(1);
  expect(github.issues).toHaveLength(2);
  github.fail(/^POST issues$/, 502, { takesEffect: true });
  await failAgain(2);
  expect(github.issues.slice(2)).toMatchObject([{ title: "notes does not start", state: "open" }]);
  expect(github.issues[2].body).toContain("@example: ");

  npm.publish("helper", "1.0.0");
  await runWorkflow("health", 8);
  expect(github.issues[2].state).toBe("closed");
  expect(onMain("registry_index.json").servers.notes.health).toEqual({ state: "passing" });
}, 400_000);
