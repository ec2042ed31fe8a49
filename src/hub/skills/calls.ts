import { FindingError } from "../../findings/finding.ts";
import { stringifyExactly } from "../../formats/exact-numbers.ts";
import { logSkillEvent, runEvent, type SkillEvent } from "../../local/skills-log.ts";
import { createRunner, type SkillResult } from "../../skills/run/runner.ts";
import { sandboxWarning } from "../../skills/run/start.ts";
import type { Skill } from "../../skills/skill.ts";
import { Call } from "../call.ts";
import type { CallLog } from "../call-log.ts";
import { type Log, logFailure } from "../log.ts";

/** One queue and one log for MCP and REST. */
export function createCalls(log: Log, callLog: CallLog) {
  const runner = createRunner({ startsAhead: true });
  const record = (event: SkillEvent) => logSkillEvent(event, (cause) => logFailure(log, "skill_log_failed", cause));
  void sandboxWarning().then((warning) => warning && log("skills_unsandboxed", warning));

  async function run(via: SkillEvent["via"], skill: Skill, inputs: unknown, signal: AbortSignal): Promise<SkillResult> {
    const result = await runner.run(skill, inputs, signal);
    record(runEvent(via, skill, result));
    return result;
  }

  /** A call over REST has no session to write its line in the call log. */
  async function runForRest(skill: Skill, inputs: unknown, signal: AbortSignal): Promise<SkillResult> {
    const call = new Call();
    const params = { name: skill.definition.name, arguments: inputs };
    call.target = { source: { name: "skills" }, params };
    const endLine = callLog.begin(undefined, params, call);
    const result = await run("rest", skill, inputs, signal);
    if (signal.aborted) call.cancel();
    const bytes = Buffer.byteLength(stringifyExactly(result));
    endLine(result.status === "success" ? { result: {}, bytes } : { cause: new FindingError(result.findings), bytes });
    return result;
  }
  return { run, runForRest, record, close: runner.close };
}

export type Calls = ReturnType<typeof createCalls>;
