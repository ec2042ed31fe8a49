import { usageError } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { editProjectFile, without } from "../../local/project/edit-file.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import { ruledServer, rulesOf } from "../../local/servers/tool-rules.ts";
import { allowedTools, hasRules, type ToolRules } from "../../selection/rules.ts";

export interface RuleOptions {
  allow?: string[];
  deny?: string[];
  readOnly?: boolean;
  clearRules?: boolean;
}

export const changesRules = ({ allow, deny, readOnly, clearRules }: RuleOptions): boolean =>
  (allow ?? deny ?? readOnly ?? clearRules) !== undefined;

function withPatterns(before: string[] | undefined, given: string[] | undefined): string[] | undefined {
  const added = given?.flatMap((text) => text.split(",")).map((pattern) => pattern.trim());
  if (added?.includes("")) throw usageError("A tool's name is empty", "Give a name, or a pattern such as 'delete_*'.");
  return added ? [...new Set([...(before ?? []), ...added])] : before;
}

/** The flags add to the rules that are there, so that a second `--deny` never gives back what the first took away. */
export function changedRules(current: ToolRules | undefined, options: RuleOptions): ToolRules | undefined {
  const before = (!options.clearRules && current) || {};
  const [allow, deny] = [withPatterns(before.allow, options.allow), withPatterns(before.deny, options.deny)];
  const isReadOnly = options.readOnly ?? before.read_only;
  const rules = { ...(allow && { allow }), ...(deny && { deny }), ...(isReadOnly && { read_only: true }) };
  return hasRules(rules) ? rules : undefined;
}

/** The rules of a project's server are the whole team's, so they go into the project's file. */
export async function writeProjectRules(folder: string, name: string, options: RuleOptions): Promise<void> {
  await editProjectFile(folder, (selection) => {
    const server = getOwnProperty(selection.servers, name) ?? {};
    const changed = { ...without({ ...server }, ["allow", "deny", "read_only"]), ...changedRules(server, options) };
    return { ...selection, servers: { ...selection.servers, [name]: changed } };
  });
}

/** A server's rules as rows of a table. */
export function ruleRows(installed: InstalledServer): string[][] {
  const rules = rulesOf(installed);
  if (!hasRules(rules)) return [];
  const server = ruledServer(installed);
  const count = server.tools.length;
  return [
    ...(rules.allow ? [["allow", rules.allow.join(", ") || "(nothing)"]] : []),
    ...(rules.deny ? [["deny", rules.deny.join(", ")]] : []),
    ...(rules.read_only ? [["read-only", "on"]] : []),
    ...(count > 0 ? [["tools left", `${allowedTools(server).length} of ${counted(count, "tool")}`]] : []),
  ];
}
