import { run } from "../src/cli/commands/registry-build.ts";
import { printFailure, printOutcome } from "../src/cli/outcome.ts";
import { buildOptions } from "./build-options.ts";

try {
  printOutcome(await run(buildOptions), {});
} catch (cause) {
  printFailure(cause, {});
}
