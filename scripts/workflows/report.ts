import { runJob } from "../../src/review/jobs/job.ts";
import { reportOnRun } from "../../src/review/jobs/report.ts";

await runJob(reportOnRun);
