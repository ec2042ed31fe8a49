import { openUpstream } from "../../src/local/index/upstream.ts";
import { runJob } from "../../src/review/jobs/job.ts";
import { proposePull } from "../../src/review/jobs/pull.ts";

await runJob((job) => proposePull(job, openUpstream));
