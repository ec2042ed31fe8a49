import { proposeBridge } from "../../src/review/jobs/bridge.ts";
import { runJob } from "../../src/review/jobs/job.ts";

await runJob(proposeBridge);
