import { counted, oneLine, truncate, withCommas } from "../../findings/text.ts";
import { MEGABYTE } from "../../formats/limits.ts";
import { shellLine } from "../../launch/shell.ts";
import type { LoggedCall } from "../../local/calls/files.ts";
import { type ToolUse, toolUses } from "../../local/calls/summary.ts";
import { type UnusedTools, unusedTools } from "../../local/calls/unused-tools.ts";
import type { Outcome } from "../outcome.ts";
import { table } from "../table.ts";

const SHOWN_TOOLS = 10;
const SLOW_MS = 1000;

export const shownDuration = (ms: number): string =>
  ms < 1000 ? `${ms < 10 ? ms : Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

export function shownBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < MEGABYTE ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / MEGABYTE).toFixed(1)} MB`;
}

function section(title: string, uses: ToolUse[], headings: string[], cells: (use: ToolUse) => string[]): string[] {
  if (uses.length === 0) return [];
  const rows = uses
    .slice(0, SHOWN_TOOLS)
    .map((use) => [use.server ?? "-", use.tool, withCommas(use.calls), ...cells(use)]);
  const rest =
    uses.length > SHOWN_TOOLS ? `\n  and ${withCommas(uses.length - SHOWN_TOOLS)} more, which --json has` : "";
  return [`${title}\n${table([["SERVER", "TOOL", "CALLS", ...headings], ...rows], "  ")}${rest}`];
}

const errorsOf = ({ outcomes }: ToolUse): string =>
  Object.entries(outcomes)
    .flatMap(([outcome, count]) => (outcome === "ok" ? [] : `${withCommas(count)} ${outcome}`))
    .join(", ");

function advice({ server, project, tools, tokens, allow, command, cwd }: UnusedTools): string {
  const names = Object.entries(tools)
    .sort(([, a], [, b]) => b - a)
    .map(([name, cost]) => `${name} (${withCommas(cost)})`);
  const lines = [
    `${server}${project ? ` of ${project}` : ""}: ${counted(names.length, "tool")}, ${counted(tokens, "token")}`,
    `  ${truncate(names.join(", "), 300)}`,
    ...(allow.length > 0 ? [`  "allow": ${JSON.stringify(allow)}`] : []),
    `  ${cwd ? `cd ${shellLine([cwd])} && ` : ""}${command}`,
  ];
  // A line break in a tool's name must not start a line that looks like ours.
  return lines.map((line) => `  ${line.replace(/\n/g, "\\n")}`).join("\n");
}

/** `name` is the server or the tool that the calls were chosen by. */
export function summarize(calls: LoggedCall[], name: string | undefined, none: string): Outcome {
  const tools = toolUses(calls);
  const errors = tools.filter((use) => use.errors > 0).sort((a, b) => b.errors - a.errors);
  const slow = tools.filter((use) => use.max_ms >= SLOW_MS).sort((a, b) => b.median_ms - a.median_ms);
  // An empty log says nothing about which tools are needed.
  const unused = calls.length > 0 ? unusedTools(tools, name) : [];
  const tokens = unused.reduce((sum, each) => sum + each.tokens, 0);
  const since = calls[0]?.time ?? null;
  const text = () =>
    [
      oneLine(`${counted(calls.length, "call")} to ${counted(tools.length, "tool")} since ${since}.`),
      ...section("Most called", tools, ["SIZE"], (use) => [shownBytes(use.bytes)]),
      ...section("Errors", errors, ["OUTCOMES"], (use) => [errorsOf(use)]),
      ...section("Slow", slow, ["MEDIAN", "SLOWEST"], (use) => [use.median_ms, use.max_ms].map(shownDuration)),
      ...(unused.length > 0
        ? [
            `Never called: ${counted(tokens, "token")}. An agent pays for its servers' tools in every request, and each command below takes these away.`,
            ...unused.map(advice),
          ]
        : []),
    ].join("\n\n");
  return {
    json: { since, total: calls.length, tools, errors, slow, unused, unused_tokens: tokens },
    text: () => (calls.length > 0 ? text() : none),
  };
}
