import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";
import { JOBS_FOLDER } from "../support/bundle-jobs.ts";
import { hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { startGitHub } from "../support/github.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { tempRegistry } from "../support/registry.ts";

const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];

export const git = (folder, ...args) => execaSync("git", ["-C", folder, ...IDENTITY, ...args]).stdout;
export const manifestPath = (name) => `registry/servers/${name}/manifest.json`;
export const contractPath = (name) => `registry/servers/${name}/contract.json`;

export const lockPath = (name) => `registry/servers/${name}/lock.json`;

export function commit(folder, files = {}) {
  writeFiles(folder, files);
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change");
}

export const edit = (folder, path, fields) => commit(folder, { [path]: { ...readJson(folder, path), ...fields } });

/** A registry whose `main` has these entries, on a new branch `change`. */
export function gitRegistry(manifests, files) {
  const root = tempRegistry(manifests, files);
  git(root, "init", "--quiet", "--initial-branch", "main");
  commit(root);
  git(root, "switch", "--quiet", "--create", "change");
  return root;
}

export const check = (root, env, args = ["--author", "example"]) =>
  hiveMcpJson(["registry", "check", "--base", "main", ...args], { cwd: root, env });

/** Plays the runner: each job gets a fresh clone of `origin`, and runs the workflow's own script in it. */
export function actions(origin, github, npm) {
  function clone() {
    const folder = tempFolder();
    git(folder, "clone", "--quiet", origin, ".");
    return folder;
  }

  /** As shallow as the runner's. */
  function checkOut(source = origin, depth = 1) {
    const folder = tempFolder();
    git(folder, "clone", "--quiet", `--depth=${depth}`, `file://${source}`, ".");
    return folder;
  }

  async function job(script, { args = [], cwd = checkOut(), event = {}, env = {}, daysAhead = 0 }) {
    const files = tempFolder({ event, output: "", summary: "" });
    const argv = ["--import", join(import.meta.dirname, "later.mjs"), join(JOBS_FOLDER, `${script}.js`)];
    const { exitCode, stdout, stderr } = await execa(process.execPath, [...argv, ...args], {
      cwd,
      reject: false,
      env: {
        ...npm.env,
        DAYS_AHEAD: String(daysAhead),
        GITHUB_EVENT_PATH: join(files, "event"),
        GITHUB_OUTPUT: join(files, "output"),
        GITHUB_STEP_SUMMARY: join(files, "summary"),
        ...env,
      },
    });
    if (stderr) throw new Error(`${script} wrote to stderr:\n${stderr}`);
    const read = (name) => readFileSync(join(files, name), "utf8");
    return { exitCode, stdout, output: read("output"), summary: read("summary") };
  }

  async function runCheck(pull, daysAhead = 0) {
    const [merged, results] = [clone(), tempFolder()];
    git(merged, "merge", "--quiet", "--no-ff", "--no-edit", `origin/${pull.branch}`);
    const cwd = checkOut(merged, 2);
    return {
      ...(await job("check", { cwd, event: { pull_request: pull }, env: { RESULTS: results }, daysAhead })),
      results,
    };
  }

  const runReport = (run, results, daysAhead = 0) =>
    job("report", { event: { workflow_run: run }, env: { ...github.env, RESULTS: results }, daysAhead });

  /** The probe job of a registry with one shard. Gives the folder as the next job downloads it. */
  async function runProbe(task, daysAhead) {
    const [uploaded, downloaded] = [tempFolder(), tempFolder()];
    await job("probe", { args: [task], env: { RESULTS: uploaded, SHARD: "1" }, daysAhead });
    if (existsSync(join(uploaded, "shard-1"))) cpSync(join(uploaded, "shard-1"), downloaded, { recursive: true });
    return downloaded;
  }

  const runWrite = (task, results, options = {}) => job(task, { ...options, env: { ...github.env, RESULTS: results } });
  const runWorkflow = async (task, daysAhead = 0) => runWrite(task, await runProbe(task, daysAhead), { daysAhead });

  function merge(pull) {
    const folder = clone();
    git(folder, "merge", "--quiet", "--no-ff", "--no-edit", `origin/${pull.branch}`);
    git(folder, "push", "--quiet", "origin", "main");
    pull.state = "closed";
  }

  const onMain = (path) => JSON.parse(git(origin, "show", `main:${path}`));
  return { clone, checkOut, job, runCheck, runReport, runProbe, runWrite, runWorkflow, merge, onMain };
}

/** A bare repository with the registry's `main`, and the registry itself as a contributor's clone of it. */
export function hostedRegistry(manifests, files) {
  const [root, origin] = [gitRegistry(manifests, files), tempFolder()];
  git(origin, "init", "--quiet", "--bare", "--initial-branch", "main");
  git(root, "remote", "add", "origin", origin);
  const push = () => git(root, "push", "--quiet", "--force", "origin", "HEAD");
  git(root, "push", "--quiet", "origin", "main");
  return { root, origin, push };
}

/** A hosted registry, with its stand-ins for GitHub and npm, and the runner. */
export async function rehearse(manifests = []) {
  const hosted = hostedRegistry(manifests);
  const [github, npm] = await Promise.all([startGitHub(hosted.origin), startNpmRegistry()]);
  onTestFinished(() => Promise.all([github.close(), npm.close()]).then(() => {}));
  return { ...hosted, github, npm, ...actions(hosted.origin, github, npm) };
}
