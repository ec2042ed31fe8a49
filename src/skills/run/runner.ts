import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { error, type Finding, FindingError, findingsOf } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { sandboxProblem } from "../../process/sandbox.ts";
import type { Skill } from "../skill.ts";
import { callScript, cancelled, type ScriptCall } from "./call.ts";
import { Spares } from "./spares.ts";
import { starterFor } from "./start.ts";
import { checkedInputs, checkedOutput } from "./values.ts";

export type SkillResult = { duration_ms: number } & (
  | { status: "success"; output: Record<string, unknown> }
  | { status: "error" | "timeout"; error: string; findings: Finding[] }
);

interface RunnerOptions {
  /** Keeps a process ready for the next call of a skill. Call `close` at the end. */
  startsAhead?: boolean;
  callsAtOnce?: number;
  maxWaiting?: number;
  /** Told the end of what each script printed. */
  onPrinted?: (text: string) => void;
}

export const failedResult = (findings: Finding[], duration_ms = 0): SkillResult => ({
  status: findings[0]?.code === "SKILL_TIMEOUT" ? "timeout" : "error",
  error: findings.map(({ what }) => what).join("; "),
  findings,
  duration_ms,
});

const hasNoScript = (name: string): Finding =>
  error("SKILL_NOT_RUNNABLE", {
    what: `${quoted(name)} has no script`,
    why: "It is instructions alone, and is served as a prompt.",
    fix: 'Read its instructions, or add "execution" to its SKILL.md.',
  });

const busy = (waiting: number): Finding =>
  error("SKILL_BUSY", {
    what: `${waiting} calls are already waiting`,
    why: "Only so many scripts run at once.",
    fix: "Call again in a moment.",
  });

/** Runs each call in a process of its own, a few at a time. */
export function createRunner(options: RunnerOptions = {}) {
  const { callsAtOnce = Math.min(Math.max(availableParallelism(), 4), 16), maxWaiting = 256 } = options;
  const inTurn = pLimit(callsAtOnce);
  const spares = new Spares();

  async function runScript(call: ScriptCall): Promise<unknown> {
    const { folder, execution, signal } = call;
    const start = await starterFor(folder, execution);
    // With no sandbox there is little to gain, and on Windows a waiting process would lock its folder.
    const startsAhead = options.startsAhead && !(await sandboxProblem());
    if (signal?.aborted) throw cancelled();
    // A process keeps the folder that it started in, even after another has taken that path.
    const key = [folder, statSync(folder, { throwIfNoEntry: false })?.ino, execution.type, execution.network].join();
    const spare = spares.take(key);
    const started = spare ?? start();
    const prepareNext = () => startsAhead && setImmediate(() => spares.prepare(key, start));
    // Two sandboxes that are made at once slow each other, so a call that has to wait for its own goes first.
    if (spare) prepareNext();
    return callScript(started, call).finally(() => {
      prepareNext();
      options.onPrinted?.(started.printed());
    });
  }

  /** Whatever goes wrong with the call or the script is in the result. The time in the queue is not counted. */
  async function run({ folder, definition }: Skill, given: unknown, signal?: AbortSignal): Promise<SkillResult> {
    let began = performance.now();
    const elapsed = () => Math.round(performance.now() - began);
    try {
      const { execution } = definition;
      if (!execution) throw new FindingError(hasNoScript(definition.name));
      const inputs = checkedInputs(definition, given);
      if (inTurn.activeCount + inTurn.pendingCount >= callsAtOnce + maxWaiting)
        throw new FindingError(busy(maxWaiting));
      const numbers = (definition.inputs ?? []).flatMap(({ name, type }) => (type === "number" ? name : []));
      const output = await inTurn(() => {
        began = performance.now();
        return runScript({ folder, execution, inputs, numbers, signal });
      });
      return { status: "success", output: checkedOutput(definition, output), duration_ms: elapsed() };
    } catch (cause) {
      return failedResult(findingsOf(cause), elapsed());
    }
  }

  return { run, close: () => spares.close() };
}
