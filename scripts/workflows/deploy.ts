import { deploySite } from "../../src/review/jobs/deploy.ts";
import { runJob } from "../../src/review/jobs/job.ts";

await runJob(deploySite);
