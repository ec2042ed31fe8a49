import { didYouMean } from "../findings/did-you-mean.ts";
import { type Finding, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import type { ProjectServer } from "../formats/types.ts";
import { comparable } from "./tool-names.ts";
import { namerOf, type RuledTool, type ToolOwner, type ToolRule } from "./tools.ts";

/** Which of a server's tools an agent may have. They come from a project's `servers`, or from `hive-mcp config`. */
export type ToolRules = Pick<ProjectServer, "allow" | "deny" | "read_only">;

export const hasRules = (rules: ToolRules | undefined): rules is ToolRules =>
  Boolean(rules?.allow || rules?.deny?.length || rules?.read_only);

/** Whether a name fits a pattern in which `*` is any text. It never backtracks, so no pattern can make it slow. */
export function matchesPattern(pattern: string, name: string): boolean {
  if (!pattern.includes("*")) return name === pattern;
  const parts = pattern.split("*");
  const [first, last] = [parts.shift() as string, parts.pop() as string];
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return name.slice(position).endsWith(last);
}

/** Whether the server says that a tool only reads, or its entry does. `marked` is the entry's `tools`. */
export const isReadOnly = (tool: RuledTool, marked: readonly RuledTool[] = []): boolean =>
  tool.annotations?.readOnlyHint === true ||
  marked.some(({ name, read_only }) => name === tool.name && read_only === true);

/** `deny` also takes a name in another case or with the server's prefix: a small mistake must not leave the tool in. */
function isDeniedBy(pattern: string, ownName: string, shownName: string): boolean {
  const loose = comparable(pattern.trim());
  return (
    matchesPattern(loose, comparable(ownName)) ||
    (shownName !== ownName && matchesPattern(loose, comparable(shownName)))
  );
}

/** Applies each server's own `rules`. */
export const serversOwnRules: ToolRule = ({ rules, markedTools, hubTools }, tool, name) => {
  if (!rules || hubTools?.has(tool.name)) return undefined;
  const denied = rules.deny?.find((pattern) => isDeniedBy(pattern, tool.name, name));
  if (denied !== undefined) return `it matches ${quoted(denied)} in "deny"`;
  if (rules.allow?.some((pattern) => matchesPattern(pattern, tool.name)) === false) return 'it is not in "allow"';
  if (rules.read_only && !isReadOnly(tool, markedTools))
    return '"read_only" is set, and it is not recorded as read-only';
  return undefined;
};

/** The tools that a server's own rules leave. */
export function allowedTools<S extends ToolOwner>(server: S): S["tools"][number][] {
  const nameOf = namerOf(server);
  return server.tools.filter((tool) => serversOwnRules(server, tool, nameOf(tool.name)) === undefined);
}

/** Warns of each rule that matches no tool. Nothing can be said of a server whose tools are not known yet. */
export function unmatchedRules(server: ToolOwner): Finding[] {
  const { name, rules, markedTools, hubTools } = server;
  const tools = server.tools.filter((tool) => !hubTools?.has(tool.name));
  if (!rules || tools.length === 0) return [];
  const names = tools.map((tool) => tool.name);
  const nameOf = namerOf(server);
  const unmatched = (field: string, pattern: string, why: string) =>
    warning("SELECTION_UNMATCHED_RULE", {
      what: `${quoted(pattern)} in "${field}" matches no tool of ${quoted(name)}`,
      why,
      fix: didYouMean(pattern, names) ?? `Use the server's own names, which \`hive-mcp info ${name}\` lists.`,
    });
  const noneReads = warning("SELECTION_UNMATCHED_RULE", {
    what: `"read_only" leaves no tool of ${quoted(name)}`,
    why: "None of its tools is recorded as read-only.",
    fix: 'Name the tools that you trust in "allow" instead.',
  });
  return [
    ...(rules.allow ?? [])
      .filter((pattern) => !names.some((one) => matchesPattern(pattern, one)))
      .map((pattern) => unmatched("allow", pattern, "It gives the agent nothing.")),
    ...(rules.deny ?? [])
      .filter((pattern) => !names.some((one) => isDeniedBy(pattern, one, nameOf(one))))
      .map((pattern) => unmatched("deny", pattern, "It takes nothing away from the agent now.")),
    ...(rules.read_only && !tools.some((tool) => isReadOnly(tool, markedTools)) ? [noneReads] : []),
  ];
}
