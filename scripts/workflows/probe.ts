import { runJob } from "../../src/review/jobs/job.ts";
import { probeShard } from "../../src/review/jobs/shards.ts";

await runJob((job) => probeShard(job, process.argv[2] ?? ""));
