import type { Review } from "../decide/review.ts";
import { VERDICTS, type Verdict } from "../decide/verdict.ts";
import { renderReport, SIZE_LIMITS } from "../report/comment.ts";
import { HEADLINES } from "../report/lines.ts";
import { BOT, type GitHub, retrying } from "./client.ts";
import { type CheckRun, pullRequestAt } from "./pull-request.ts";

/** The name that the branch's rules require. */
const STATUS = "registry/verdict";
const MARKER = /^<!-- registry-report run=(\d+) attempt=(\d+) -->/;

const labelOf = (verdict: Verdict): string => `verdict: ${verdict.replace("_", " ")}`;

function isFromLaterRun(comment: string, run: CheckRun): boolean {
  const [, id = 0, attempt = 0] = MARKER.exec(comment)?.map(Number) ?? [];
  return id > run.id || (id === run.id && attempt > run.run_attempt);
}

/**
 * Updates the status, the labels and the comment to match a review. Returns false when a newer run has replaced this
 * one.
 */
export function postReview(github: GitHub, issue_number: number, run: CheckRun, review: Review): Promise<boolean> {
  const { api, repo } = github;
  const issue = { ...repo, issue_number };
  const { verdict } = review;
  const body = [
    `<!-- registry-report run=${run.id} attempt=${run.run_attempt} -->`,
    renderReport(review, SIZE_LIMITS.comment),
    `For ${run.head_sha}, from [this run](${run.html_url}), whose summary has more room.`,
  ].join("\n\n");

  return retrying(async () => {
    const comments = await api.paginate(api.issues.listComments, { ...issue, per_page: 100 });
    const own = comments.find(({ user, body = "" }) => user?.login === BOT.login && MARKER.test(body));
    const pull = await pullRequestAt(github, issue_number, run.head_sha);
    if (!pull || isFromLaterRun(own?.body ?? "", run)) return false;

    await api.repos.createCommitStatus({
      ...repo,
      sha: run.head_sha,
      context: STATUS,
      state: verdict === "fail" ? "failure" : "success",
      description: `${HEADLINES[verdict].title}. ${HEADLINES[verdict].turn}`,
      target_url: run.html_url,
    });
    if (!own) await api.issues.createComment({ ...issue, body });
    else if (own.body !== body) await api.issues.updateComment({ ...repo, comment_id: own.id, body });
    // Last, because this token may be refused a label that the repository does not have yet.
    const has = (label: string) => pull.labels.some(({ name }) => name === label);
    const outdated = VERDICTS.filter((other) => other !== verdict).map(labelOf);
    for (const name of outdated.filter(has)) await api.issues.removeLabel({ ...issue, name });
    if (!has(labelOf(verdict))) await api.issues.addLabels({ ...issue, labels: [labelOf(verdict)] });
    return true;
  });
}
