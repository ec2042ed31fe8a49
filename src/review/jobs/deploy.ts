import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { error, type Finding } from "../../findings/finding.ts";
import { git } from "../git.ts";
import { retrying } from "../github/client.ts";
import { jobGitHub } from "./github.ts";
import { type Job, setOutput, variable } from "./job.ts";

const POLL_MS = 5000;
/** Pages gives up on a deployment after ten minutes. */
const MAX_POLLS = 130;
const FAILED = ["deployment_failed", "deployment_content_failed", "deployment_cancelled", "deployment_lost"];

/** Proves to Pages which repository and branch the site comes from. */
async function identityToken(): Promise<string> {
  const { data } = await new Octokit().request(`GET ${variable("ACTIONS_ID_TOKEN_REQUEST_URL")}`, {
    headers: { authorization: `Bearer ${variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN")}` },
  });
  return data.value;
}

/**
 * Publishes the uploaded site under the commit that it was built from. actions/deploy-pages would name the commit that
 * started the run, and Pages ignores a second deployment of a commit, so the results that the run pushed would be lost.
 */
export async function deploySite({ root, log }: Job): Promise<Finding[]> {
  const { api, repo } = jobGitHub();
  const commit = git(root, ["rev-parse", "HEAD"]);
  const { data: deployment } = await retrying(async () =>
    api.repos.createPagesDeployment({
      ...repo,
      artifact_id: Number(variable("ARTIFACT_ID")),
      pages_build_version: commit,
      oidc_token: await identityToken(),
    }),
  );

  let status: string | undefined;
  for (let poll = 0; poll < MAX_POLLS; poll++) {
    const reply = await retrying(() => api.repos.getPagesDeployment({ ...repo, pages_deployment_id: deployment.id }));
    status = reply.data.status;
    if (status === "succeed") {
      setOutput("page_url", deployment.page_url);
      log(`${deployment.page_url} now shows ${commit}`);
      return [];
    }
    if (FAILED.includes(status ?? "")) break;
    await sleep(POLL_MS);
  }
  return [
    error("REVIEW_GITHUB", {
      what: `The deployment to Pages ended with the status ${status}`,
      why: "The site that was there before is still live.",
      fix: "Check that the site is under Pages' limit of 1 GB, then run the job again.",
    }),
  ];
}
