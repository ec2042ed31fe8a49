import type { Finding } from "../../findings/finding.ts";
import { probeSubject } from "../comparison.ts";
import { reviewOf } from "../decide/review.ts";
import { gatherFromGit } from "../gather/gather.ts";
import { writeArtifact } from "./artifacts.ts";
import { type Job, readEvent, writeSummary } from "./job.ts";

/** `registry check` on a pull request's merge commit, which also keeps what the probes saw for the Report job. */
export async function checkPullRequest({ root, now, results, log }: Job): Promise<Finding[]> {
  const { user } = readEvent<{ pull_request: { user: { login: string; id: number } } }>().pull_request;
  const author = { author: user.login, authorId: user.id };
  const facts = await gatherFromGit(root, { base: "HEAD^1", ...author, allowNetwork: true, now, onProgress: log });
  const review = reviewOf(facts);
  const entries = facts.entries.flatMap(({ name, after, observation }) =>
    after && observation ? { name, subject: probeSubject(after), observation } : [],
  );
  writeArtifact(results(), { verdict: review.verdict, entries });
  writeSummary(review);
  log(`Verdict: ${review.verdict}`);
  return review.findings;
}
