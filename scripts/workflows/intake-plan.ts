import { planIntakeRun } from "../../src/review/jobs/intake.ts";
import { runJob } from "../../src/review/jobs/job.ts";

await runJob(planIntakeRun);
