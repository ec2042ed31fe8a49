import { type Finding, warning } from "../findings/finding.ts";
import { counted, listed, quoted } from "../findings/text.ts";
import type { AgentSelection } from "../formats/types.ts";
import { commandLine } from "../launch/shell.ts";

/** Why an agent does not get a server. `what` and `fix` are ready to show to a user. */
export interface SkippedServer {
  name: string;
  reason:
    | "not_installed"
    | "excluded"
    | "not_selected"
    | "disabled"
    | "withdrawn"
    | "policy"
    | "needs_sync"
    | "version"
    | "max_tools";
  what: string;
  fix: string;
}

export const notInstalled = (name: string, version: string | undefined): SkippedServer => ({
  name,
  reason: "not_installed",
  what: `${quoted(name)} is not installed`,
  fix: commandLine("install", name, ...(version ? ["--version", version] : [])),
});

export const excluded = (name: string): SkippedServer => ({
  name,
  reason: "excluded",
  what: `${quoted(name)} is in "exclude", which outranks every other rule`,
  fix: `Take ${quoted(name)} out of "exclude" in mcp_registry.json.`,
});

export function notSelected(name: string, { profile, tags = [] }: AgentSelection): SkippedServer {
  const misses = [
    'is not in "include"',
    ...(profile ? [`is not in the profile ${quoted(profile)}`] : []),
    ...(tags.length > 0 ? [`is not tagged ${listed(tags.map(quoted), "or")}`] : []),
  ];
  return {
    name,
    reason: "not_selected",
    what: `${quoted(name)} ${listed(misses)}`,
    fix: `Add ${quoted(name)} to "include" in mcp_registry.json.`,
  };
}

export const disabled = (name: string): SkippedServer => ({
  name,
  reason: "disabled",
  what: `${quoted(name)} is disabled`,
  fix: commandLine("enable", name),
});

export const withdrawn = (name: string, reason: string): SkippedServer => ({
  name,
  reason: "withdrawn",
  what: `${quoted(name)} was withdrawn from the registry: ${quoted(reason)}`,
  fix: commandLine("remove", name),
});

export const refusedByPolicy = (name: string, { what, fix }: Pick<Finding, "what" | "fix">): SkippedServer => ({
  name,
  reason: "policy",
  what,
  fix,
});

export function otherVersion(name: string, wanted: string, installed: string | undefined): SkippedServer {
  const asked = `The agent asks for ${quoted(name)} at ${quoted(wanted)}`;
  return {
    name,
    reason: "version",
    what: `${asked}, and ${installed ? `${installed} is installed` : "the installed one has no version"}`,
    fix: installed ? commandLine("install", name, "--version", wanted) : `Take ${quoted(name)} out of "versions".`,
  };
}

export const overBudget = (name: string, tools: number, used: number, limit: number): SkippedServer => ({
  name,
  reason: "max_tools",
  what: `${quoted(name)} has ${counted(tools, "tool")}, and earlier servers use ${used} of the ${limit} that "max_tools" allows`,
  fix: `Raise "max_tools" to ${used + tools}${tools <= limit ? `, or put ${quoted(name)} first in "include"` : ""}.`,
});

const WARNING_CODES = {
  not_installed: "SELECTION_NOT_INSTALLED",
  withdrawn: "SERVER_WITHDRAWN",
  policy: "POLICY_REFUSED",
  needs_sync: "PROJECT_NEEDS_SYNC",
  version: "MCP_VERSION_CONFLICT",
  max_tools: "SELECTION_OVER_BUDGET",
} as const;

/** Warns only of a server that the agent asked for and does not get. The other reasons are the user's own choices. */
export function warningsFor({ reason, what, fix }: SkippedServer): Finding[] {
  if (reason === "excluded" || reason === "not_selected" || reason === "disabled") return [];
  return [warning(WARNING_CODES[reason], { what, why: "The agent runs without its tools.", fix })];
}
