import { runJob } from "../../src/review/jobs/job.ts";
import { proposeBumps } from "../../src/review/jobs/propose.ts";

await runJob(proposeBumps);
