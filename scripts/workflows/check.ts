import { checkPullRequest } from "../../src/review/jobs/check.ts";
import { runJob } from "../../src/review/jobs/job.ts";

await runJob(checkPullRequest);
