import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import matter from "gray-matter";
import { expect, onTestFinished, test } from "vitest";
import { workflowFiles } from "../../src/catalog/new-registry/workflows.ts";
import { fixturePackage } from "../probe/support.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { startGitHub } from "../support/github.ts";
import { tempHome } from "../support/home.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";
import { actions, commit, git, lockPath, manifestPath } from "./support.ts";

const parse = (text) => matter(`---\n${text}---\n`).data;
const ours = (path) => parse(readFileSync(path, "utf8"));
const FILES = workflowFiles("v1.2.3");
const callers = Object.entries(FILES).filter(([path]) => path.includes("/workflows/"));

test.each(callers)("%s grants exactly what the workflow that it calls asks for", (path, text) => {
  const [caller] = Object.values(parse(text).jobs);
  const called = ours(path);
  const asked = Object.values(called.jobs).flatMap(({ permissions }) => Object.entries(permissions));
  // "read" sorts before "write", so the stronger one stays.
  expect(caller.permissions).toEqual(Object.fromEntries(asked.sort()));
  expect(caller.uses).toBe(`aden-hive/hive-mcp-registry/${path}@v1.2.3`);
  expect(Object.keys(caller.secrets)).toEqual(Object.keys(called.on.workflow_call.secrets));
});

test.skipIf(lacks("actionlint") || lacks("zizmor"))("the written workflows pass the linters", async () => {
  for (const ref of ["v1.2.3", "0123456789".repeat(4)]) {
    const cwd = tempFolder(workflowFiles(ref));
    git(cwd, "init", "--quiet");
    await execa("actionlint", { cwd });
    await execa("zizmor", ["--offline", "--quiet", ".github"], { cwd });
  }
});

/** A new private registry on the loopback GitHub. */
async function hosted(npm, ...flags) {
  const [root, origin] = [tempFolder(), tempFolder()];
  await tempHome().run(["registry", "init", root, "--repository", "example/registry", ...flags], { reject: true });
  git(origin, "init", "--quiet", "--bare", "--initial-branch", "main");
  git(root, "init", "--quiet", "--initial-branch", "main");
  commit(root);
  git(root, "remote", "add", "origin", origin);
  git(root, "push", "--quiet", "origin", "main");
  const github = await startGitHub(origin);
  onTestFinished(() => Promise.all([github.close(), npm.close()]).then(() => {}));
  return { root, github, ...actions(origin, github, npm) };
}

test("the set-up action lets a job's own command run in a registry that has only data", async () => {
  const { checkOut } = await hosted(await startNpmRegistry());
  const [cwd, GITHUB_OUTPUT] = [checkOut(), join(tempFolder(), "output")];
  const link = ours(".github/actions/setup/action.yml").runs.steps.find(({ name }) => name?.startsWith("Link"));
  const plan = ours(".github/workflows/health.yml").jobs.plan.steps.at(-1);
  const env = { GITHUB_ACTION_PATH: resolve(".github/actions/setup"), GITHUB_OUTPUT };
  for (const { run } of [link, plan]) await execa("bash", ["-eo", "pipefail", "-c", run], { cwd, env });
  expect(readFileSync(GITHUB_OUTPUT, "utf8")).toBe("shards=[]\n");
});

test("an upstream entry arrives through a pull request, and its withdrawal through an urgent one", async () => {
  const npm = await startNpmRegistry();
  npm.publish("@example/notes", "1.0.0", fixturePackage({ tools: ["echo"] }));
  const upstream = tempRegistry([manifestOf("notes"), manifestOf("unwanted")]);
  const maintainer = tempHome({ env: npm.env });
  const inUpstream = (...args) => maintainer.run(args, { cwd: upstream, reject: true });
  await inUpstream("test", "registry/servers/notes", "--write");
  await inUpstream("registry", "index");
  const flags = ["--upstream", join(upstream, "registry_index.json"), "--include", "notes"];
  const { github, job, runCheck, runReport, runWorkflow, merge, onMain } = await hosted(npm, ...flags);
  const runPull = () => job("pull", { env: { ...github.env, HIVE_HOME: tempFolder() } });

  expect((await runPull()).exitCode).toBe(0);
  await runPull();
  expect(github.issues).toMatchObject([{ branch: "pull/updates", title: "Pull 1 entry from upstream" }]);
  const [pull] = github.issues;
  expect(pull.body).toContain("### `notes` `1.0.0 (new)`");
  const check = await runCheck(pull);
  await runReport(github.runOf(pull), check.results);
  expect([check.exitCode, github.statuses.at(-1).state], check.stdout).toEqual([0, "success"]);
  expect(github.comments[0].body).toContain("passing, started in");
  merge(pull);
  await runWorkflow("publish");
  expect(onMain("registry_index.json").servers).toEqual({
    notes: expect.objectContaining({ health: { state: "passing" } }),
  });
  expect(onMain(lockPath("notes"))).toEqual(readJson(upstream, lockPath("notes")));
  expect((await job("plan", { args: ["bump"] })).output).toBe("shards=[]\n");

  const index = readJson(upstream, "registry_index.json");
  index.servers.notes.advisories = [{ id: "MAL-1", package: "@example/notes", version: "1.0.0" }];
  writeFiles(upstream, { "registry_index.json": index });
  await runPull();
  const urgent = github.issues[1];
  expect(urgent).toMatchObject({ branch: "pull/urgent", title: "URGENT: withdraw notes" });
  expect(urgent.body).toContain("MAL-1");
  expect((await runCheck(urgent)).exitCode).toBe(0);
  merge(urgent);
  await runWorkflow("publish");
  expect(onMain("registry_index.json").servers.notes.withdrawn).toContain("MAL-1");
}, 240_000);

test("the package registry's token installs a private package, and its server is not given it", async () => {
  const npm = await startNpmRegistry({ token: "the-private-token" });
  // The server reports the variables and the temporary files that it was started with.
  const fixture = fixturePackage({ tools: ["echo"] });
  const report = `import { readdirSync } from "node:fs";
    console.error("given:", Object.keys(process.env).join(), readdirSync("/tmp", { recursive: true }).filter((path) => /npmrc|settings$/.test(path)), "end");
    process.exit(1);`;
  npm.publish("@example/orders", "1.0.0", { ...fixture, files: { "fixture.mjs": report } });
  const { root, job, checkOut } = await hosted(npm);
  commit(root, { [manifestPath("orders")]: manifestOf("orders") });
  async function probe(PACKAGES_NPMRC) {
    const RESULTS = tempFolder();
    const env = { RESULTS, SHARD: "1", PACKAGES_NPMRC, npm_config_userconfig: join(RESULTS, "none") };
    await job("probe", { args: ["publish"], cwd: checkOut(root), env });
    return readJson(RESULTS, "shard-1/results.json")[0];
  }
  const [without, withToken] = await Promise.all([
    probe(""),
    probe(readFileSync(npm.env.npm_config_userconfig, "utf8")),
  ]);
  expect(without).toMatchObject({ state: "unchecked", code: "INSTALL_UNAVAILABLE" });
  expect(withToken.stderr).toMatch(/given: \S*PATH\S* \[\] end/);
  expect(withToken.stderr).not.toMatch(/PACKAGES_|userconfig/);
}, 120_000);
