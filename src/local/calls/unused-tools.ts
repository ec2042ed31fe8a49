import { sep } from "node:path";
import { EXTRA_LISTS } from "../../contract/extras.ts";
import { countTokens } from "../../contract/tokens.node.ts";
import { findingsOf } from "../../findings/finding.ts";
import { commandLine } from "../../launch/shell.ts";
import { allowedTools, type ToolRules } from "../../selection/rules.ts";
import { readAgent } from "../agents.ts";
import { nearestAgentFolder, projectOf } from "../project/project.ts";
import { projectServers } from "../project/servers.ts";
import { type InstalledServer, knownListing } from "../servers/servers.ts";
import { readServers } from "../servers/store.ts";
import { ruledServer } from "../servers/tool-rules.ts";
import type { ToolUse } from "./summary.ts";

/** The tools that a server's rules let through and that nobody has called. */
export interface UnusedTools {
  server: string;
  project?: string;
  /** What each costs in every request to a model. */
  tools: Record<string, number>;
  tokens: number;
  /** The tools that were called. */
  allow: string[];
  /** Takes the others away. */
  command: string;
  /** Where the command must run, if that matters: in a project, a name means the project's own server. */
  cwd?: string;
}

/** A project or a server whose files are gone or damaged has no tools to advise on. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (cause) {
    // This throws whatever is not a finding.
    findingsOf(cause);
    return [];
  }
}

/** `--allow` adds to a list that is there, so that list is cleared first and the other rules are given again. */
function allowCommand(name: string, allow: string[], rules: ToolRules = {}): string {
  const kept = [...(rules.deny ?? []).flatMap((one) => ["--deny", one]), ...(rules.read_only ? ["--read-only"] : [])];
  // A comma separates the names, so one inside a name is matched with a star.
  const names = allow.map((one) => one.replaceAll(",", "*")).join(",");
  return commandLine("config", name, ...(rules.allow ? ["--clear-rules", ...kept] : []), "--allow", names);
}

/** The log has only tool calls, so a server's prompts and resources may be in use, and are kept. */
function removeAllCommand(server: InstalledServer): string {
  const known = knownListing(server);
  const hasExtras = EXTRA_LISTS.some((list) => known?.[list]?.length);
  return hasExtras ? commandLine("config", server.name, "--deny", "*") : commandLine("disable", server.name);
}

function unusedOf(installed: InstalledServer, uses: ToolUse[]): UnusedTools[] {
  const { name, project } = installed;
  const server = ruledServer(installed);
  const called = new Set(uses.flatMap((use) => (use.server === name && use.project === project ? use.tool : [])));
  const allowed = allowedTools(server);
  const unused = allowed.filter((tool) => !called.has(tool.name));
  if (unused.length === 0) return [];
  const { total: tokens, tools } = countTokens(unused);
  const allow = allowed.flatMap((tool) => (called.has(tool.name) ? tool.name : []));
  const command = allow.length > 0 ? allowCommand(name, allow, server.rules) : removeAllCommand(installed);
  return [{ server: name, project, tools, tokens, allow, command }];
}

/** Covers the machine's servers, the working folder's project and each project in the log. The costliest comes first. */
export function unusedTools(uses: ToolUse[], only: string | undefined): UnusedTools[] {
  const folders = new Set([nearestAgentFolder(), ...uses.map(({ project }) => project)]);
  const ofProjects = [...folders].flatMap((folder) =>
    folder ? orNone(() => projectServers(projectOf(readAgent(folder)))) : [],
  );
  const projectNames = new Set(ofProjects.map(({ name }) => name));
  return [...readServers(), ...ofProjects]
    .filter(({ name, enabled, kind }) => enabled && kind !== "damaged" && name === (only ?? name))
    .flatMap((server) => orNone(() => unusedOf(server, uses)))
    .map((unused) => ({ ...unused, cwd: unused.project ?? (projectNames.has(unused.server) ? sep : undefined) }))
    .sort((a, b) => b.tokens - a.tokens);
}
