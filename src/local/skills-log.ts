import { renameSync, statSync } from "node:fs";
import { timestamp } from "../formats/json-value.ts";
import { MEGABYTE } from "../formats/limits.ts";
import type { SkillResult } from "../skills/run/runner.ts";
import type { Skill } from "../skills/skill.ts";
import { appendLines } from "./state/append-lines.ts";
import { statePath } from "./state/home.ts";

const MAX_LOG_BYTES = MEGABYTE;

/** An error's text can repeat an input, so only its code is kept. */
export interface SkillEvent {
  event: "run" | "upload" | "install" | "remove";
  via: "cli" | "mcp" | "rest";
  status: SkillResult["status"];
  skill?: string;
  version?: string;
  code?: string;
  duration_ms?: number;
  digest?: string;
}

export const runEvent = (via: SkillEvent["via"], { definition }: Skill, result: SkillResult): SkillEvent => ({
  event: "run",
  via,
  skill: definition.name,
  version: definition.version,
  status: result.status,
  code: result.status === "success" ? undefined : result.findings[0]?.code,
  duration_ms: result.duration_ms,
});

/** Appends to `skills.jsonl`. A full log is renamed, and takes the place of the one before it. */
export function logSkillEvent(event: SkillEvent, failed: (cause: unknown) => void): void {
  const path = statePath("skills.jsonl");
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size >= MAX_LOG_BYTES) renameSync(path, statePath("skills.1.jsonl"));
    appendLines(path, [JSON.stringify({ at: timestamp(new Date()), ...event })]);
  } catch (cause) {
    // The work is done by now, and its result must still arrive.
    failed(cause);
  }
}
