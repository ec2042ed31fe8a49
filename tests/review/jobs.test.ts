import { join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { manifestOf } from "../support/registry.ts";
import { commit, edit, git, manifestPath, rehearse } from "./support.ts";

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
  const { origin, npm, clone, checkOut, runProbe, runWrite, onMain } = await rehearse([manifestOf("notes")]);
  npm.publish("@example/notes", "1.0.0", fixturePackage());
  const results = await runProbe("publish", 0);
  const [result] = readJson(results, "results.json");

  for (const forged of [[result, { ...result, name: "../x" }], [{ ...result, checked_at: "2999-01-01T00:00:00Z" }]]) {
    const { stdout } = await runWrite("publish", tempFolder({ "results.json": forged }));
    expect(stdout).toContain("REVIEW_ARTIFACT");
    expect(onMain("registry_index.json").servers.notes.health.state).toBe("unchecked");
  }

  // The hook lands another merge between the job's fetch and its first push.
  const [cwd, other] = [checkOut(), clone()];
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

  // When it is the only one, the second shard's artifact arrives with no folder.
  const second = names.filter((_, index) => index % 2 === 1).map((name) => ({ name, ...failed }));
  const alone = await runWrite("health", tempFolder({ "results.json": second }));
  expect(alone.stdout).toMatch(/25 of 25 entries failed[\s\S]*Shard 1 left no well-formed results/);
  expect(alone.stdout).not.toContain("Shard 2");
});

test("Deploy names the commit that it built, not the one that started the run, and fails when Pages does", async () => {
  const { origin, job } = await rehearse();
  const created = [];
  let status = "succeed";
  const pages = await listen(async (request, response) => {
    if (request.method === "POST") created.push(await json(request));
    const answer = request.url.startsWith("/token")
      ? { value: `identity for ${request.headers.authorization}` }
      : { id: "d1", page_url: "https://example.com/site/", status };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  onTestFinished(pages.close);
  const env = {
    GITHUB_API_URL: pages.url.replace(/\/$/, ""),
    GITHUB_TOKEN: "token",
    GITHUB_REPOSITORY: "example/registry",
    GITHUB_SHA: "0".repeat(40),
    ARTIFACT_ID: "7",
    ACTIONS_ID_TOKEN_REQUEST_URL: new URL("/token?api-version=2.0", pages.url).href,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "runner",
  };
  expect(await job("deploy", { env })).toMatchObject({ exitCode: 0, output: "page_url=https://example.com/site/\n" });
  expect(created).toEqual([
    { artifact_id: 7, pages_build_version: git(origin, "rev-parse", "main"), oidc_token: "identity for Bearer runner" },
  ]);
  status = "deployment_content_failed";
  expect(await job("deploy", { env })).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(status) });
});

test("entries whose tools did not change share one pull request, which stays as it is, replaces their own, and closes once it is empty", async () => {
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

  const without = (state) =>
    tempFolder({ "results.json": ["notes", "tickets"].map((name) => ({ name, state, reason: "" })) });
  await runWrite("bump", without("unchecked"));
  expect(github.issues[0].state).toBe("open");
  await runWrite("bump", without("current"));
  expect(github.issues[0].state).toBe("closed");
}, 200_000);
