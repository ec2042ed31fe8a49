import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { fixturePackage } from "../probe/support.ts";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { readJson } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf } from "../support/registry.ts";
import { check, commit, contractPath, edit, git, gitRegistry, lockPath, manifestPath, rehearse } from "./support.ts";

const npm = await startNpmRegistry();
afterAll(npm.close);
const OLD_HELPER = npm.publish("helper", "1.0.0");
npm.publish("helper", "1.1.0");
npm.publish("@example/notes", "1.0.0", fixturePackage({}, { dependencies: { helper: "^1" } }));

const [MANIFEST, CONTRACT, LOCK] = [manifestPath, contractPath, lockPath].map((path) => path("notes"));
const judged = async (root, env = npm.env) => {
  const { verdict, findings } = await check(root, env);
  return [verdict, ...codesOf(findings)];
};
const setTreeDigest = (root, tree_digest) =>
  edit(root, CONTRACT, { package: { ...readJson(root, CONTRACT).package, tree_digest } });

async function recorded(env = npm.env) {
  const root = gitRegistry([manifestOf("notes")]);
  await hiveMcpJson(["test", "registry/servers/notes", "--write"], { cwd: root, env });
  commit(root);
  git(root, "branch", "--force", "main");
  return root;
}

function removeLock(root) {
  rmSync(join(root, LOCK));
  setTreeDigest(root, undefined);
}

test("a swapped package is refused, with or without a digest to match, and so is a removed lock", async () => {
  const root = await recorded();
  const lock = readJson(root, LOCK);
  Object.assign(lock.packages[1], { version: "1.0.0", digests: [OLD_HELPER] });
  commit(root, { [LOCK]: lock });
  expect(await judged(root)).toEqual(["fail", "MANIFEST_STALE_LOCK"]);

  setTreeDigest(root, treeDigest(lock));
  edit(root, MANIFEST, { version: "1.0.1" });
  npm.requests.length = 0;
  expect((await check(root, npm.env)).findings).toMatchObject([
    { code: "REVIEW_LOCK_UNTRUE", file: LOCK, detail: expect.stringContaining("helper 1.0.0 → 1.1.0") },
  ]);
  expect(npm.requests).not.toContain("helper/-/helper-1.0.0.tgz");

  removeLock(root);
  expect(await judged(root)).toEqual(["fail", "REVIEW_LOCK_UNTRUE"]);
}, 120_000);

test("a first lock needs no new version, and a contract with none gets it from the next health run", async () => {
  const root = await recorded();
  const locked = { [LOCK]: readJson(root, LOCK), [CONTRACT]: readJson(root, CONTRACT) };
  removeLock(root);
  git(root, "branch", "--force", "main");
  await hiveMcpJson(["registry", "health", "--write"], { cwd: root, env: npm.env });
  expect(readJson(root, LOCK)).toEqual(locked[LOCK]);
  expect(readJson(root, CONTRACT)).toEqual({ ...locked[CONTRACT], observed: { at_start: [], in_calls: [] } });
  rmSync(join(root, "registry/history"), { recursive: true });
  commit(root);
  expect(await judged(root)).toEqual(["pass"]);
}, 120_000);

test("once the date gives another tree, the lock still holds, and the daily run opens an issue that a bump closes", async () => {
  const { root, github, npm, runWorkflow, merge, onMain } = await rehearse([manifestOf("notes")]);
  npm.publish("helper", "1.0.0");
  npm.publish("helper", "1.1.0");
  npm.publish("@example/notes", "1.0.0", fixturePackage({}, { dependencies: { helper: "^1" } }));
  await runWorkflow("publish");
  npm.publish("helper", "1.1.0", { deprecated: "Broken" });

  git(root, "pull", "--quiet", "origin", "main");
  git(root, "branch", "--force", "main");
  edit(root, MANIFEST, { version: "1.0.1", stdio: { command: "npx", args: ["-y", "@example/notes", "--quiet"] } });
  expect(await judged(root, npm.env)).toEqual(["pass"]);

  await runWorkflow("health");
  expect(onMain("registry_index.json").servers.notes.health.state).toBe("passing");
  expect(github.issues).toMatchObject([{ state: "open", body: expect.stringContaining("helper 1.1.0 → 1.0.0") }]);
  await runWorkflow("bump");
  merge(github.issues[1]);
  await runWorkflow("health");
  expect(onMain(LOCK).packages[1]).toMatchObject({ name: "helper", version: "1.0.0" });
  expect(github.issues[0].state).toBe("closed");
}, 300_000);
