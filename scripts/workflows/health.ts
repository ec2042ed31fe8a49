import { runJob } from "../../src/review/jobs/job.ts";
import { recordHealth } from "../../src/review/jobs/record.ts";

await runJob(recordHealth);
