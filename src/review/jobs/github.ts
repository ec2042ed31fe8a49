import { connectGitHub, type GitHub } from "../github/client.ts";
import { variable } from "./job.ts";

/** The repository that the workflow runs in, with the job's token. */
export const jobGitHub = (): GitHub =>
  connectGitHub({
    url: variable("GITHUB_API_URL"),
    token: variable("GITHUB_TOKEN"),
    repository: variable("GITHUB_REPOSITORY"),
  });
