import type { CallOutcome, LoggedCall } from "./files.ts";

/** How one tool's calls went. */
export interface ToolUse extends Pick<LoggedCall, "server" | "project" | "tool"> {
  calls: number;
  outcomes: Partial<Record<CallOutcome, number>>;
  /** The calls that gave an error, or no result. */
  errors: number;
  median_ms: number;
  max_ms: number;
  bytes: number;
}

const NOT_ERRORS: CallOutcome[] = ["ok", "input_required", "cancelled"];

function useOf(calls: LoggedCall[]): ToolUse {
  const { server, project, tool } = calls[0] as LoggedCall;
  const outcomes = new Map<CallOutcome, number>();
  for (const { outcome } of calls) outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  const times = calls.map(({ ms }) => ms).sort((a, b) => a - b);
  return {
    server,
    project,
    tool,
    calls: calls.length,
    outcomes: Object.fromEntries(outcomes),
    errors: calls.filter(({ outcome }) => !NOT_ERRORS.includes(outcome)).length,
    median_ms: times[Math.floor(times.length / 2)] ?? 0,
    max_ms: times.at(-1) ?? 0,
    bytes: calls.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0),
  };
}

/** Each tool that was called, the most called first. */
export function toolUses(calls: LoggedCall[]): ToolUse[] {
  const byTool = new Map<string, LoggedCall[]>();
  for (const call of calls) {
    const key = JSON.stringify([call.server, call.project, call.tool]);
    if (!byTool.get(key)?.push(call)) byTool.set(key, [call]);
  }
  return [...byTool.values()].map(useOf).sort((a, b) => b.calls - a.calls);
}
