import { logSkillEvent, runEvent, type SkillEvent } from "../../local/skills-log.ts";
import { createRunner, type SkillResult } from "../../skills/run/runner.ts";
import { sandboxWarning } from "../../skills/run/start.ts";
import type { Skill } from "../../skills/skill.ts";
import { type Log, logFailure } from "../log.ts";

/** One queue and one log for MCP and REST. */
export function createCalls(log: Log) {
  const runner = createRunner({ startsAhead: true });
  const record = (event: SkillEvent) => logSkillEvent(event, (cause) => logFailure(log, "skill_log_failed", cause));
  void sandboxWarning().then((warning) => warning && log("skills_unsandboxed", warning));

  async function run(via: SkillEvent["via"], skill: Skill, inputs: unknown, signal: AbortSignal): Promise<SkillResult> {
    const result = await runner.run(skill, inputs, signal);
    record(runEvent(via, skill, result));
    return result;
  }
  return { run, record, close: runner.close };
}

export type Calls = ReturnType<typeof createCalls>;
