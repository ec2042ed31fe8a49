import { runJob } from "../../src/review/jobs/job.ts";
import { recordPublication } from "../../src/review/jobs/record.ts";

await runJob(recordPublication);
