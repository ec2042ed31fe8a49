import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../contract/digest.node.ts";
import { asWarning, type Finding, FindingError } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { writeTextFile } from "../../formats/files.node.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import { type Proposal, propose, retract } from "../github/proposals.ts";
import { type Admitted, admitAll } from "../intake/admit.ts";
import { type Plan, planIntake } from "../intake/plan.ts";
import { remember, resultOf } from "../intake/remember.ts";
import { additionsReport, retirementReport } from "../intake/report.ts";
import type { Retirement } from "../intake/retire.ts";
import { tryCandidates } from "../intake/trial.ts";
import { IntakeArtifact, refusedArtifact, writeArtifact } from "./artifacts.ts";
import { jobGitHub } from "./github.ts";
import { type Job, setOutput, variable } from "./job.ts";
import { pushFiles, pushToBranch } from "./push.ts";
import { intoShards, pairWithResults, setMatrix } from "./shards.ts";

const ENTRIES_PER_PULL_REQUEST = 50;
/** GitHub limits how many pull requests one job opens. The rest follow on later days. */
const MAX_RETIREMENTS = 20;

const planPath = (): string => join(variable("PLAN"), "plan.json");

/** Any job of the run can replace an artifact, but none can change the digest, which is an output of the plan job. */
function readPlan(): Plan {
  const text = readFileSync(planPath(), "utf8");
  if (digestOf(text) === variable("PLAN_DIGEST")) return JSON.parse(text);
  throw new FindingError({ ...refusedArtifact("The plan is not the one that the plan job wrote"), severity: "error" });
}

/** The source changes during a run, so it is read once, here. */
export async function planIntakeRun({ root, now, log }: Job): Promise<Finding[]> {
  const plan = await planIntake({ root, now, from: variable("INTAKE_SOURCE"), allowNetwork: true });
  const text = JSON.stringify(plan);
  writeTextFile(planPath(), text);
  setOutput("digest", digestOf(text));
  setMatrix(intoShards(plan.candidates));
  log(`${plan.candidates.length} to start, and ${plan.setbacks.length} screened out.`);
  // What was read before a failure is still worth starting. The last job reports the error.
  return plan.findings.map(asWarning);
}

export async function probeIntakeShard({ root, now, results, log }: Job): Promise<Finding[]> {
  const shard = Number(variable("SHARD"));
  const candidates = intoShards(readPlan().candidates)[shard - 1] ?? [];
  const tried = await tryCandidates(candidates, { now, privateHosts: readSettings(root).private_hosts });
  const trials = tried.map(({ trial }) => trial);
  for (const trial of trials) log(`${trial.name}: ${trial.state} ${"reason" in trial ? trial.reason : ""}`);
  writeArtifact(join(results(), `shard-${shard}`), trials);
  return [];
}

const retirementBranch = (name: string): string => `intake/retire-${name}`;

function proposalsOf(root: string, plan: Plan, admitted: Admitted[]) {
  const withPush = (proposal: Omit<Proposal, "push">, changes: (Admitted | Retirement)[]): Proposal => ({
    ...proposal,
    push: () => pushFiles(root, "HEAD", proposal, Object.assign({}, ...changes.map(({ files }) => files))),
  });
  const additions = Array.from({ length: Math.ceil(admitted.length / ENTRIES_PER_PULL_REQUEST) }, (_, place) => {
    const batch = admitted.slice(place * ENTRIES_PER_PULL_REQUEST, (place + 1) * ENTRIES_PER_PULL_REQUEST);
    const key = digestOf(batch.map(({ source, release }) => [source, release]));
    const title = `Add ${counted(batch.length, "entry", "entries")} from intake`;
    return withPush(
      { branch: `intake/add-${key.slice(-12)}`, key, title, body: additionsReport(plan.registry, batch) },
      batch,
    );
  });
  const retirements = plan.retirements.map((retirement) => {
    const { name, status } = retirement;
    const title = status === "deleted" ? `Withdraw ${name}, which its source deleted` : `Deprecate ${name}`;
    return withPush({ branch: retirementBranch(name), key: status, title, body: retirementReport(retirement) }, [
      retirement,
    ]);
  });
  return { additions, retirements };
}

/** Takes only what the probe saw from a shard. It writes each manifest from the plan, and puts it through the gate. */
export async function proposeIntake(job: Job): Promise<Finding[]> {
  const { root, now, log } = job;
  const plan = readPlan();
  const { accepted, findings } = pairWithResults(job, intoShards(plan.candidates), IntakeArtifact);
  const tried = accepted.map(({ entry, result }) => ({ candidate: entry, trial: result }));
  const result = resultOf(root, now, plan, { ...(await admitAll(root, now, tried)), areProposed: true });
  const { additions, retirements } = proposalsOf(root, plan, result.admitted);

  const github = jobGitHub();
  const { branch } = readSettings(root);
  await retract(github, new Set(plan.staying.map(retirementBranch)));
  let opened = 0;
  for (const proposal of retirements)
    if (opened < MAX_RETIREMENTS && (await propose(github, branch, proposal))) opened++;
  for (const proposal of additions) await propose(github, branch, proposal);
  // Last, so that an entry is never remembered as proposed when its pull request could not be opened.
  pushToBranch(root, branch, "Record the day's intake [skip ci]", (tree) => remember(tree, now, result));

  for (const { state, source, reason } of result.setbacks) log(`${source}: ${state}. ${reason}`);
  log(`${counted(result.admitted.length, "entry", "entries")} proposed.`);
  return [...plan.findings, ...findings.map((finding): Finding => ({ ...finding, severity: "error" }))];
}
