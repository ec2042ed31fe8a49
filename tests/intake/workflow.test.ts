import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { git, manifestPath, rehearse } from "../review/support.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { npmRecord, setStatus, startSource } from "./support.ts";

async function rehearseIntake(records) {
  const [runner, source] = await Promise.all([rehearse(), startSource(records)]);
  const { job, github } = runner;

  /** The plan and probe jobs. Gives the variables of the last job. */
  async function planAndProbe() {
    const [PLAN, uploaded, RESULTS] = [tempFolder(), tempFolder(), tempFolder()];
    const { output } = await job("intake-plan", { env: { PLAN, INTAKE_SOURCE: source.url } });
    const plan = { PLAN, PLAN_DIGEST: /digest=(.+)/.exec(output)[1] };
    if (output.includes("shards=[1]")) await job("intake-probe", { env: { ...plan, RESULTS: uploaded, SHARD: "1" } });
    if (existsSync(join(uploaded, "shard-1"))) cpSync(join(uploaded, "shard-1"), RESULTS, { recursive: true });
    return { ...plan, RESULTS };
  }
  const propose = (env) => job("intake-propose", { env: { ...github.env, ...env } });
  const remembered = () => runner.onMain("registry/intake.json").sources[source.url];
  return { ...runner, source, planAndProbe, propose, remembered };
}

test("a server goes from the source to a pull request, into the index, and out again", async () => {
  const notes = npmRecord("notes");
  const { npm, github, planAndProbe, propose, remembered, ...runner } = await rehearseIntake([
    notes,
    npmRecord("absent"),
    npmRecord("notes-mcp"),
  ]);
  npm.publish("@acme/notes", "1.0.0", fixturePackage({}, { mcpName: "io.github.acme/notes" }));

  const firstDay = await planAndProbe();
  expect((await propose(firstDay)).exitCode).toBe(0);
  const [pull] = github.issues;
  expect(pull.title).toBe("Add 1 entry from intake");
  expect(pull.body).toContain("### Tied to their publishers, with no warning (1)");
  expect(pull.body).toContain("`npx -y @acme/notes@1.0.0`");
  expect(remembered()).toMatchObject({
    refused: { "io.github.acme/absent": { code: "PACKAGE_NOT_FOUND" } },
    proposed: { "io.github.acme/notes": { name: "notes" } },
  });

  // A maintainer may yet decline "notes", so its look-alike has not lost for good.
  expect(Object.keys(remembered().refused)).toEqual(["io.github.acme/absent"]);

  // While the pull request waits, a new release is not proposed beside it.
  notes.server.version = "1.0.1";
  await propose(await planAndProbe());
  expect(github.issues).toHaveLength(1);

  const check = await runner.runCheck(pull);
  await runner.runReport(github.runOf(pull), check.results);
  expect([check.exitCode, github.statuses.at(-1).state]).toEqual([0, "success"]);
  runner.merge(pull);
  await runner.runWorkflow("publish");
  expect(runner.onMain("registry_index.json").servers.notes).toMatchObject({
    health: { state: "passing" },
    origin: { name: "io.github.acme/notes" },
  });

  setStatus(notes, "deleted");
  await propose(await planAndProbe());
  expect(github.issues[1]).toMatchObject({ title: "Withdraw notes, which its source deleted", state: "open" });
  expect(JSON.parse(git(runner.origin, "show", `intake/retire-notes:${manifestPath("notes")}`))).toHaveProperty(
    "withdrawn",
  );
  expect(remembered().proposed).toEqual({});
}, 600_000);

test("the last job believes neither a changed plan, nor a result for another release or another entry", async () => {
  const { npm, github, planAndProbe, propose, remembered } = await rehearseIntake([npmRecord("notes")]);
  npm.publish("@acme/notes", "1.0.0", fixturePackage());
  const env = await planAndProbe();
  const [trial] = readJson(env.RESULTS, "results.json");
  const proposeWith = (...results) => propose({ ...env, RESULTS: tempFolder({ "results.json": results }) });

  const today = { ...trial.contract.package, resolved_at: new Date().toISOString().replace(/\.\d+/, "") };
  expect((await proposeWith({ ...trial, contract: { ...trial.contract, package: today } })).stdout).toContain(
    "not about the release that was planned",
  );
  expect((await proposeWith(trial, { ...trial, name: "other" })).exitCode).toBe(1);
  expect((await proposeWith({ ...trial, variables: ["NODE_OPTIONS"] })).stdout).toContain("notes: refused");

  const plan = readFileSync(join(env.PLAN, "plan.json"), "utf8");
  writeFiles(env.PLAN, { "plan.json": plan.replaceAll("Keep track", "Lose track") });
  expect(await propose(env)).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("The plan is not the one") });
  expect([github.issues, remembered().proposed]).toEqual([[], {}]);
}, 400_000);
