import { dirname, join } from "node:path";
import { error, FindingError } from "../../findings/finding.ts";
import { truncate, withCommas } from "../../findings/text.ts";
import { reparseExactly, stringifyExactly } from "../../formats/exact-numbers.ts";
import { isObject, parseOrUndefined } from "../../formats/json-value.ts";
import type { SkillExecution } from "../../formats/types.ts";
import { describeExit, type Exit } from "../../process/process-tree.ts";
import { entryPointOf, SKILL_LIMITS } from "../skill.ts";
import type { Started } from "./start.ts";

const DEFAULT_TIMEOUT_SECONDS = 30;

export interface ScriptCall {
  folder: string;
  execution: SkillExecution;
  inputs: Record<string, unknown>;
  /** The inputs that are declared as a `number`. */
  numbers: string[];
  signal?: AbortSignal;
}

export const cancelled = (): FindingError =>
  new FindingError(
    error("SKILL_FAILED", { what: "The call was cancelled", why: "Its caller left.", fix: "Call again." }),
  );

function timedOut(seconds: number, detail: string): FindingError {
  const what = `The script timed out after ${seconds} s`;
  const fix = 'Give it less to do, or raise "timeout_seconds", to 120 at most.';
  return new FindingError(
    error("SKILL_TIMEOUT", { what, why: "It was killed, with all that it started.", fix, detail }),
  );
}

function outputOf({ answer, printed }: Started, exit: Exit): unknown {
  const text = answer();
  if (text === undefined) {
    const what = `The script's result is larger than ${withCommas(SKILL_LIMITS.resultBytes)} bytes, which is the limit`;
    throw new FindingError(error("SKILL_BAD_OUTPUT", { what, why: "No caller could use it.", fix: "Return less." }));
  }
  const [line = ""] = text.split("\n", 1);
  const parsed = parseOrUndefined(line);
  const reply = isObject(parsed) ? parsed : {};
  if ("output" in reply) return (reparseExactly<typeof reply>(line) ?? reply).output;
  throw new FindingError(
    error("SKILL_FAILED", {
      what: truncate(String(reply.error ?? `The script ${describeExit(exit)} and returned nothing`), 2000),
      why: "The skill's script failed.",
      detail: [printed(), String(reply.trace ?? "").slice(-4000)].filter(Boolean).join("\n"),
      fix: "Correct the inputs or the script.",
    }),
  );
}

/** Gives a started process its call. By the time this settles, nothing of that process is left. */
export async function callScript(
  started: Started,
  { folder, execution, inputs, numbers, signal }: ScriptCall,
): Promise<unknown> {
  const { tree } = started;
  const { timeout_seconds: seconds = DEFAULT_TIMEOUT_SECONDS } = execution;
  const entry = entryPointOf(execution);
  const file = join(folder, entry.file);
  tree.child.stdin.end(stringifyExactly({ file, folders: [dirname(file), folder], name: entry.name, inputs, numbers }));

  const timer = setTimeout(() => tree.kill(timedOut(seconds, started.printed())), seconds * 1000);
  const cancel = () => tree.kill(cancelled());
  signal?.addEventListener("abort", cancel);
  const exit = await tree.exited;
  clearTimeout(timer);
  signal?.removeEventListener("abort", cancel);
  if (exit.error instanceof FindingError) throw exit.error;
  return outputOf(started, exit);
}
