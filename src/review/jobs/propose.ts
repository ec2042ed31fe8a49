import { digestOf } from "../../contract/digest.node.ts";
import { asWarning, type Finding, isError } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { bumpedEntry } from "../bump/edit.ts";
import type { ChangedFile } from "../change.ts";
import { reviewOf } from "../decide/review.ts";
import { decide } from "../decide/verdict.ts";
import type { Facts } from "../facts.ts";
import { withEvidence } from "../gather/gather.ts";
import { withMergedTree } from "../gather/merged-tree.ts";
import { readFacts } from "../gather/read-facts.ts";
import { git } from "../git.ts";
import { BOT } from "../github/client.ts";
import { type Proposal, propose, retract } from "../github/proposals.ts";
import { renderReport, SIZE_LIMITS } from "../report/comment.ts";
import { BumpArtifact } from "./artifacts.ts";
import { jobGitHub } from "./github.ts";
import type { Job } from "./job.ts";
import { pushFiles } from "./push.ts";
import { collectShards } from "./shards.ts";

/**
 * The Report job can read 100 entries, and GitHub limits how many pull requests one job opens. The rest follow on later
 * days.
 */
const MAX_ROLLING = 100;
const MAX_OPENED = 30;

const branchOf = (name: string): string => `bump/${name}`;
/** The underscore keeps this apart from the branch of any entry. */
const ROLLING_BRANCH = branchOf("_same-tools");

/** The facts for a change that contains only these entries. */
function factsFor(facts: Facts, names: string[]): Facts {
  const files = facts.change.files.filter(({ path }) => names.includes(path.split("/")[2] ?? ""));
  const entries = facts.entries.filter(({ name }) => names.includes(name));
  return { ...facts, change: { ...facts.change, files }, entries, findings: [] };
}

function proposalOf(root: string, facts: Facts, branch: string, title: string): Proposal {
  // The date moves every day, and is left out so that a pull request under review stays as it is.
  const releases = facts.entries.map(({ name, before, after }) => [
    name,
    before?.manifest,
    after?.contract?.package?.digest,
  ]);
  const files = facts.change.files.map(({ path, content = "" }) => [path, content.toString()]);
  return {
    branch,
    title,
    key: digestOf(releases),
    body: renderReport(reviewOf(facts), SIZE_LIMITS.comment),
    push: () => pushFiles(root, facts.change.base, { branch, title }, Object.fromEntries(files)),
  };
}

/** Takes only the contract and the lock from a shard, writes the manifest itself, and puts both through the gate. */
export async function proposeBumps(job: Job): Promise<Finding[]> {
  const { root, now, log } = job;
  const { accepted, findings } = collectShards(job, "bump", BumpArtifact);
  const hasLostShard = findings.length > 0;
  const bumps = accepted.flatMap(({ entry, result: { name, state, contract, lock, health, advisories } }) =>
    state === "bumped" && contract && health
      ? {
          name,
          ...bumpedEntry(entry, contract, lock),
          observation: { health, seen: contract, lock, findings: [], advisories },
        }
      : [],
  );
  const files = bumps
    .flatMap(({ files }) => Object.entries(files))
    .map(([path, text]): ChangedFile => ({ path, kind: "file", content: Buffer.from(text) }));
  const change = { base: git(root, ["rev-parse", "HEAD"]), files, isComplete: true, author: BOT.login };
  const offline = withMergedTree(root, change, (tree) => readFacts(root, change, tree, now));
  const facts = await withEvidence(offline, (entry) => bumps.find(({ name }) => name === entry.name)?.observation);

  const valid = bumps.filter(({ name }) => {
    const errors = decide(factsFor(facts, [name])).findings.filter(isError);
    findings.push(...errors.map(asWarning));
    return errors.length === 0;
  });
  const same = valid
    .filter(({ bump }) => bump === "none")
    .map(({ name }) => name)
    .slice(0, MAX_ROLLING);
  const rollingTitle = `Bump ${counted(same.length, "entry", "entries")} with no change to any tool`;
  const proposals = [
    ...(same.length > 0 ? [proposalOf(root, factsFor(facts, same), ROLLING_BRANCH, rollingTitle)] : []),
    ...valid
      .filter(({ bump }) => bump !== "none")
      .map(({ name, version, bump }) =>
        proposalOf(root, factsFor(facts, [name]), branchOf(name), `Bump ${name} to ${version} (${bump})`),
      ),
  ];

  const upToDate = accepted.filter(({ result }) => result.state === "current").map(({ result }) => result.name);
  const isComplete = !hasLostShard && accepted.every(({ result }) => result.state !== "unchecked");
  const emptied = isComplete && same.length === 0 ? [ROLLING_BRANCH] : [];
  await retract(jobGitHub(), new Set([...[...upToDate, ...same].map(branchOf), ...emptied]));

  let opened = 0;
  for (const proposal of proposals) {
    if (opened === MAX_OPENED || !(await propose(jobGitHub(), facts.settings.branch, proposal))) continue;
    opened++;
    log(proposal.title);
  }
  return findings;
}
