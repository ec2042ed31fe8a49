import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { alertFor } from "../../src/review/github/alerts.ts";
import { connectGitHub } from "../../src/review/github/client.ts";
import { syncIssues } from "../../src/review/github/issues.ts";
import { postReview } from "../../src/review/github/post-review.ts";
import { findPullRequest, readPullRequest } from "../../src/review/github/pull-request.ts";
import { startGitHub } from "../support/github.ts";
import { manifestOf } from "../support/registry.ts";
import { commit, git, hostedRegistry } from "./support.ts";

async function withPull() {
  const { root, origin, push } = hostedRegistry([manifestOf("notes")], {
    "src/gate.ts": "export const gate = true;\n",
  });
  const github = await startGitHub(origin);
  onTestFinished(github.close);
  git(root, "mv", "src/gate.ts", "registry/servers/notes/README.md");
  symlinkSync("manifest.json", join(root, "registry/servers/notes/contract.json"));
  commit(root, { "a.txt": "a" });
  push();
  const { GITHUB_API_URL: url, GITHUB_TOKEN: token, GITHUB_REPOSITORY: repository } = github.env;
  return {
    root,
    push,
    github,
    pull: github.openPull("change", "example"),
    client: connectGitHub({ url, token, repository }),
  };
}

const review = (verdict) => ({ verdict, findings: [], entries: [] });

test("a pull request is read across pages and failures, with both names of a rename and its links", async () => {
  const { github, pull, client } = await withPull();
  const run = github.runOf(pull);
  github.fail(/files$/, 503);
  github.fail(/blobs/, 403, { headers: { "retry-after": "0" } });
  const read = () => readPullRequest(client, pull.number, { head: run.head_sha, base: "" });
  const { files, author } = await read();
  expect([author, ...files.map(({ path, kind }) => `${path} ${kind}`)]).toEqual([
    "example",
    "a.txt file",
    "src/gate.ts removed",
    "registry/servers/notes/README.md file",
    "registry/servers/notes/contract.json link",
  ]);
  github.fileListLimit = 2;
  expect(await read()).toMatchObject({ isComplete: false });
  expect(await findPullRequest(client, run, "main")).toBe(pull.number);
  expect(await findPullRequest(client, run, "release")).toBeUndefined();
});

test("there is one comment, even after a failed write that took effect, and a copied marker is not it", async () => {
  const { github, pull, client } = await withPull();
  for (const login of ["a", "b", "c"])
    github.addComment(pull.number, "<!-- registry-report run=999 attempt=1 -->", { login });
  github.fail(/^POST .*comments$/, 502, { takesEffect: true });
  await postReview(client, pull.number, github.runOf(pull), review("fail"));
  await postReview(client, pull.number, github.runOf(pull), review("pass"));
  expect(github.comments.slice(3).map(({ body }) => body)).toEqual([expect.stringContaining("Passed")]);
  expect(pull.labels).toEqual([{ name: "verdict: pass" }]);
});

test("a stale run overwrites nothing, whether a later run or a later commit has come", async () => {
  const { root, push, github, pull, client } = await withPull();
  const [first, second, third] = [github.runOf(pull), github.runOf(pull), github.runOf(pull)];
  await postReview(client, pull.number, second, review("fail"));
  expect(await postReview(client, pull.number, first, review("pass"))).toBe(false);
  commit(root);
  push();
  expect(await postReview(client, pull.number, third, review("pass"))).toBe(false);
  expect(github.statuses.map(({ state }) => state)).toEqual(["failure"]);
});

test("a missing permission is named at once, and an outage after a few tries", async () => {
  const { github, pull, client } = await withPull();
  const post = () => postReview(client, pull.number, github.runOf(pull), review("pass"));
  github.fail(/statuses/, 403, { message: "Resource not accessible by integration" });
  await expect(post()).rejects.toMatchObject({ findings: [{ fix: expect.stringContaining("permissions") }] });
  github.fail(/statuses/, 503, { times: 99, headers: { "retry-after": "0" } });
  await expect(post()).rejects.toMatchObject({ findings: [{ fix: "Run the job again later." }] });
  expect(github.requests.filter((line) => line.includes("statuses"))).toHaveLength(6);
});

test("a label that is refused does not cost the comment or the status", async () => {
  const { github, pull, client } = await withPull();
  github.fail(/labels$/, 403, { message: "You do not have permission to create labels on this repository." });
  await expect(postReview(client, pull.number, github.runOf(pull), review("pass"))).rejects.toThrow(/labels/);
  expect([github.comments.length, github.statuses.length]).toEqual([1, 1]);
});

test("drift and malware open an issue at once, and only one that a person closes stays closed", async () => {
  const { github, client } = await withPull();
  const history = (state, more) => ({
    health: { state },
    runs: [{ state }],
    last_validated_at: "2026-01-01T00:00:00Z",
    ...more,
  });
  const sync = (...state) => syncIssues(client, new Map([["notes", alertFor(manifestOf("notes"), history(...state))]]));
  await sync("drifted");
  await sync("drifted");
  expect(github.issues.slice(1)).toMatchObject([{ title: "notes lists other tools than its record" }]);
  Object.assign(github.issues[1], { state: "closed" });
  await sync("drifted");
  await sync("passing", { advisories: [{ id: "MAL-1", package: "bad", version: "1.0.0" }] });
  expect(github.issues.slice(2)).toMatchObject([{ title: "notes runs reported malware", state: "open" }]);
  await sync("passing");
  await sync("passing", { advisories: [{ id: "MAL-1", package: "bad", version: "1.0.0" }] });
  expect(github.issues.slice(2).map(({ state }) => state)).toEqual(["closed", "open"]);
});
