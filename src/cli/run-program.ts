import { type Command, CommanderError } from "commander";
import { usageError } from "../findings/finding.ts";
import { printFailure } from "./outcome.ts";

/** Runs the command that the process's arguments name. */
export function runProgram(program: Command): void {
  // A reader such as `head` may leave before the output ends, and the work must go on without it.
  process.stderr.on("error", () => {});
  process.stdout.on("error", (cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EPIPE") printFailure(cause, {});
  });

  program.parseAsync().catch((cause) => {
    if (!(cause instanceof CommanderError)) throw cause;
    if (cause.exitCode === 0) return;
    process.exitCode = 2;
    const wrongUse = usageError(cause.message.replace(/^error: /, ""), "Add --help to see the options and an example.");
    if (process.argv.includes("--json")) printFailure(wrongUse, { json: true });
  });
}
