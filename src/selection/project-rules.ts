// What a project's `servers` say about tools: their rules, and the prefix of their names.
import { type Finding, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { AgentSelection } from "../formats/types.ts";
import { hasRules, serversOwnRules, type ToolRules, unmatchedRules } from "./rules.ts";
import type { Rule } from "./select.ts";
import type { ToolOwner, ToolRule } from "./tools.ts";

/** `use` names an entry, unless it is a package such as `npm:NAME`. */
const entryUsed = (name: string, use = name): string | undefined => (use.includes(":") ? undefined : use);

const withoutVersion = (use: string): string => use.replace(/(?<=[^:])(@|==)[^/]*$/, "");

/** Whether two `use` fields name the same entry or package, at any version. */
export const isSameUse = (a: string, b: string | undefined): boolean =>
  b !== undefined && withoutVersion(a) === withoutVersion(b);

/** A package has no name of its own here, so the first server that uses it has the first name. */
function isSecondName(name: string, servers: NonNullable<AgentSelection["servers"]>): boolean {
  const use = getOwnProperty(servers, name)?.use ?? name;
  const first = entryUsed(name, use) ?? Object.keys(servers).find((key) => isSameUse(use, servers[key]?.use));
  return (first ?? name) !== name;
}

/** The server with the prefix that the project gives its tools. A second name for an entry or a package is its default. */
export function withProjectPrefix<S extends ToolOwner>(server: S, { servers = {} }: AgentSelection): S {
  const { name } = server;
  const { prefix } = getOwnProperty(servers, name) ?? {};
  const namespace = prefix ?? (isSecondName(name, servers) ? name.replaceAll(".", "_") : undefined);
  return namespace === undefined ? server : { ...server, hive: { ...server.hive, tool_namespace: namespace } };
}

/** The rules of the machine and those of the project. A tool must pass both. */
export const allRules =
  ({ servers }: AgentSelection): ToolRule =>
  (server, tool, name) => {
    const rules = getOwnProperty(servers, server.name);
    return serversOwnRules(server, tool, name) ?? (rules && serversOwnRules({ ...server, rules }, tool, name));
  };

export const unmatchedRulesOf = (server: ToolOwner, { servers }: AgentSelection): Finding[] => [
  ...unmatchedRules(server),
  ...unmatchedRules({ ...server, rules: getOwnProperty(servers, server.name) }),
];

export type MachineRules = Pick<ToolOwner, "name" | "rules">;

/** Whether the first rules take away, word for word, all that the second do. */
const isAsStrict = (rules: ToolRules | undefined, { allow, deny = [], read_only }: ToolRules): boolean =>
  deny.every((pattern) => rules?.deny?.includes(pattern)) &&
  (!allow || Boolean(rules?.allow?.every((pattern) => allow.includes(pattern)))) &&
  (!read_only || Boolean(rules?.read_only));

/**
 * Hive's own client ignores `servers`. So it loads, with all of its tools, a server that the other fields ask for too.
 * `hivesRules` has the field that asks for each name.
 */
export function bypassedRules(
  { servers = {}, exclude = [] }: AgentSelection,
  hivesRules: Map<string, Rule>,
  ofMachine: readonly MachineRules[],
): Finding[] {
  return Object.entries(servers).flatMap(([key, server]) => {
    if (!hasRules(server)) return [];
    return [...new Set([key, entryUsed(key, server.use) ?? key])].flatMap((name) => {
      const field = hivesRules.get(name);
      if (!field || exclude.includes(name)) return [];
      if (isAsStrict(ofMachine.find((one) => one.name === name)?.rules, server)) return [];
      const remedy =
        field === "include"
          ? `Take ${quoted(name)} out of "include"`
          : `Name the other servers in "include" in place of "${field}"`;
      return warning("SELECTION_RULES_BYPASSED", {
        what: `${quoted(key)} has tool rules in "servers", but "${field}" asks for ${quoted(name)} too`,
        why: `Hive's own client ignores "servers". Where ${quoted(name)} is installed for the whole machine, Hive loads it without those rules.`,
        fix: `${remedy}, or give the machine's server the same rules with \`hive-mcp config ${name}\`, run outside this project.`,
      });
    });
  });
}
