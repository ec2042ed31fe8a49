import { runJob } from "../../src/review/jobs/job.ts";
import { planMatrix } from "../../src/review/jobs/shards.ts";

await runJob((job) => planMatrix(job, process.argv[2] ?? ""));
