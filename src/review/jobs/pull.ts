import { type Pull, planPull } from "../../catalog/upstream/pull.ts";
import type { PullResult } from "../../catalog/upstream/pull-entry.ts";
import type { FileChanges } from "../../catalog/upstream/pulled-entry.ts";
import type { OpenUpstream } from "../../catalog/upstream/source.ts";
import { digestOf } from "../../contract/digest.node.ts";
import { type Finding, isError } from "../../findings/finding.ts";
import { counted, listed, truncate } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import type { ChangedFile } from "../change.ts";
import { type Review, reviewOf } from "../decide/review.ts";
import { withEvidence } from "../gather/gather.ts";
import { withMergedTree } from "../gather/merged-tree.ts";
import { readFacts } from "../gather/read-facts.ts";
import { git } from "../git.ts";
import { BOT } from "../github/client.ts";
import { propose, retract } from "../github/proposals.ts";
import { renderReport, SIZE_LIMITS } from "../report/comment.ts";
import { code, firstOf, paragraphs } from "../report/markdown.ts";
import { jobGitHub } from "./github.ts";
import type { Job } from "./job.ts";
import { pushFiles } from "./push.ts";

/** Withdrawals have a branch of their own, so that they never wait for the review of an update. */
const BRANCHES = { urgent: "pull/urgent", updates: "pull/updates" };

/** The Report job can read 100 entries. The rest follow when these are merged. */
const MAX_ENTRIES = 100;
const REASONS_SHOWN = 10;

/** This job can write, so it starts no server. */
const NOT_STARTED = { state: "unchecked", reason: "The Check run of this pull request starts it." } as const;

async function reviewChanges({ root, now }: Job, changes: FileChanges): Promise<Review> {
  const files = Object.entries(changes).map(
    ([path, text]): ChangedFile =>
      text === null ? { path, kind: "removed" } : { path, kind: "file", content: Buffer.from(text) },
  );
  const change = { base: git(root, ["rev-parse", "HEAD"]), files, isComplete: true, author: BOT.login };
  const offline = withMergedTree(root, change, (tree) => readFacts(root, change, tree, now));
  return reviewOf(await withEvidence(offline, () => ({ health: NOT_STARTED, findings: [] })));
}

async function proposeResults(job: Job, branch: string, title: string, intro: string, changes: FileChanges) {
  const { root, log } = job;
  const room = SIZE_LIMITS.comment - Buffer.byteLength(intro);
  const body = paragraphs([intro, renderReport(await reviewChanges(job, changes), room)]);
  const push = () => pushFiles(root, "HEAD", { branch, title }, changes);
  const proposal = { branch, title, key: digestOf(changes), body, push };
  if (await propose(jobGitHub(), readSettings(root).branch, proposal)) log(title);
}

function proposeWithdrawals(job: Job, pull: Pull, urgent: PullResult[]): Promise<void> {
  const title = truncate(`URGENT: withdraw ${listed(urgent.map(({ name }) => name))}`, 200);
  const reasons = firstOf(urgent, REASONS_SHOWN, ({ name, reason = "" }) => `${code(name)}: ${code(reason)}`, "- ");
  const intro = paragraphs([
    "## 🚨 Urgent",
    "The upstream registry says that these servers must no longer run. Your users keep them until this is merged.",
    reasons.join("\n"),
  ]);
  return proposeResults(job, BRANCHES.urgent, title, intro, pull.changesOf(urgent));
}

/** An entry that the gate refuses is left out, so that it does not hold back the others. Gives the gate's errors. */
async function proposeUpdates(job: Job, pull: Pull, updates: PullResult[]): Promise<Finding[]> {
  const errors = (await reviewChanges(job, pull.changesOf(updates))).findings.filter(isError);
  const accepted = updates.filter(({ name }) => !errors.some(({ file }) => file?.startsWith(`${layout.entry(name)}/`)));
  const title = `Pull ${counted(accepted.length, "entry", "entries")} from upstream`;
  if (accepted.length > 0) await proposeResults(job, BRANCHES.updates, title, "", pull.changesOf(accepted));
  return errors;
}

/** Opens or updates one pull request for the upstreams' withdrawals, and one for their other changes. */
export async function proposePull(job: Job, open: OpenUpstream): Promise<Finding[]> {
  const pull = await planPull(job.root, open, job.now);
  const changed = pull.results.filter(({ files }) => files);
  const urgent = changed.filter((result) => result.urgent);
  const updates = changed.filter((result) => !result.urgent).slice(0, MAX_ENTRIES);
  if (urgent.length > 0) await proposeWithdrawals(job, pull, urgent);
  const errors = updates.length > 0 ? await proposeUpdates(job, pull, updates) : [];

  // An upstream that could not be read says nothing about an open pull request.
  if (!pull.findings.some(isError)) {
    const unneeded = [urgent.length === 0 && BRANCHES.urgent, updates.length === 0 && BRANCHES.updates];
    await retract(jobGitHub(), new Set(unneeded.filter((branch) => branch !== false)));
  }
  return [...pull.findings, ...errors];
}
