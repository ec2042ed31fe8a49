import { runAction } from "../src/cli/action.ts";
import { runStep } from "../src/review/jobs/job.ts";

await runStep(() => runAction(process.argv.slice(2)));
