import { error, type Finding } from "../../findings/finding.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import { touchesOnlyEntries } from "../change.ts";
import { probeSubject } from "../comparison.ts";
import { reviewOf } from "../decide/review.ts";
import { decide } from "../decide/verdict.ts";
import type { Facts, ProbeEvidence } from "../facts.ts";
import { withEvidence } from "../gather/gather.ts";
import { withMergedTree } from "../gather/merged-tree.ts";
import { readFacts } from "../gather/read-facts.ts";
import { git } from "../git.ts";
import { postReview } from "../github/post-review.ts";
import { type CheckRun, findPullRequest, readPullRequest } from "../github/pull-request.ts";
import { CheckArtifact, readArtifact } from "./artifacts.ts";
import { jobGitHub } from "./github.ts";
import { type Job, readEvent, writeSummary } from "./job.ts";

const CHECK_WORKFLOW = ".github/workflows/check.yml";

const notProbed = (reason: string): ProbeEvidence => ({ health: { state: "unchecked", reason }, findings: [] });

/** Nobody gains by forging a failure, so a failure is believed even from an untrusted run. */
const checkFailed = (): Finding =>
  error("REVIEW_CHECK_FAILED", {
    what: "The Check run failed",
    why: "Its details are not repeated here, since this change could have altered that run.",
    fix: "Read the run's summary, and fix what it names.",
  });

/** Reviews a pull request again with the default branch's code, and posts the result on it. */
export async function reportOnRun({ root, now, results, log }: Job): Promise<Finding[]> {
  const run = readEvent<{ workflow_run: CheckRun }>().workflow_run;
  const github = jobGitHub();
  // A fork can give any workflow the name that starts this job.
  const isCheck = run.event === "pull_request" && run.path === CHECK_WORKFLOW;
  const pull = isCheck ? await findPullRequest(github, run, readSettings(root).branch) : undefined;
  const commits = { head: run.head_sha, base: git(root, ["rev-parse", "HEAD"]) };
  const change = pull && (await readPullRequest(github, pull, commits));
  if (!change) {
    log("This is not the check of an open pull request's newest commit.");
    return [];
  }

  const artifact = readArtifact(results(), CheckArtifact);
  const isTrusted = touchesOnlyEntries(change);
  const offline = withMergedTree(root, change, (tree) => readFacts(root, change, tree, now));
  const facts: Facts = await withEvidence(offline, ({ name, after }) => {
    if (!isTrusted) return notProbed("The change touches more than entries, so its own probe is not trusted.");
    const probed = artifact?.entries.find((entry) => entry.name === name && entry.subject === probeSubject(after));
    return probed?.observation ?? notProbed("The Check run left no usable result for this state of the entry.");
  });
  if (!isTrusted && artifact?.verdict === "fail" && decide(facts).verdict !== "fail")
    facts.findings.push(checkFailed());

  const review = reviewOf(facts);
  writeSummary(review);
  log((await postReview(github, pull, run, review)) ? `Verdict: ${review.verdict}` : "A newer run has taken over.");
  return [];
}
