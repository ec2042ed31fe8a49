import type { Finding } from "../findings/finding.ts";
import { byCodeUnit } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { AgentSelection, HiveSettings } from "../formats/types.ts";
import { RESERVED_NAMES } from "../manifest/names.ts";
import { exclusionsOf } from "./exclude.ts";
import { allRules, bypassedRules, type MachineRules, unmatchedRulesOf, withProjectPrefix } from "./project-rules.ts";
import {
  disabled,
  excluded,
  notInstalled,
  notSelected,
  otherVersion,
  overBudget,
  refusedByPolicy,
  type SkippedServer,
  warningsFor,
  withdrawn,
} from "./reasons.ts";
import { countAllowed, type ResolvedTools, resolveTools, type ToolOwner, type ToolRule } from "./tools.ts";

export type { ShadowedTool } from "./tools.ts";

/** What selection reads of a server. An index entry fits as it is. */
export interface Selectable extends ToolOwner {
  /** The entry's version. */
  version?: string;
  /** The default is true. */
  enabled?: boolean;
  /** Why it must not run. */
  withdrawn?: string;
  /** Why the machine's policy does not allow it. */
  policyRefusal?: Pick<Finding, "what" | "fix">;
  /** Set for a project's server that the user has not agreed to, as the files have it now. */
  needsSync?: Pick<Finding, "what" | "fix">;
  tags?: readonly string[];
  hive?: Pick<HiveSettings, "profiles" | "tool_namespace">;
  /** The tools that count towards `max_tools`, if they are not `tools`. */
  countedTools?: ToolOwner["tools"];
}

/** The first field of `mcp_registry.json` that asks for a server. */
export type Rule = "include" | "servers" | "profile" | "tags";

export interface SelectedServer<S extends Selectable> {
  server: S;
  rule: Rule;
  /** The tools that the agent sees of this server. `name` is what it sees, and `tool.name` is what the server knows. */
  tools: { name: string; tool: S["tools"][number] }[];
}

export interface Selection<S extends Selectable> extends ResolvedTools<S> {
  /** In the order in which they load. */
  selected: SelectedServer<S>[];
  /** Every other server that is installed or asked for. */
  skipped: SkippedServer[];
  /** Warnings: servers that the agent asks for and does not get, and rules that may not do what was meant. */
  findings: Finding[];
  /** Those of the findings that are about rules. */
  ruleWarnings: Finding[];
}

/** The servers that the file asks for, in the order in which they load, each with the first field that asks for it. */
function requested(selection: AgentSelection, sorted: Selectable[]): Map<string, Rule> {
  const { include = [], servers = {}, profile, tags = [] } = selection;
  const rules = new Map<string, Rule>(include.map((name) => [name, "include"]));
  for (const name of Object.keys(servers)) if (!rules.has(name)) rules.set(name, "servers");
  const ask = (rule: Rule, matches: (server: Selectable) => unknown) => {
    for (const { name } of sorted.filter(matches)) if (!rules.has(name)) rules.set(name, rule);
  };
  if (profile) ask("profile", ({ hive }) => profile === "all" || hive?.profiles?.includes(profile));
  ask("tags", (server) => server.tags?.some((tag) => tags.includes(tag)));
  return rules;
}

/** As in Hive, a shadowed tool counts too, so that both load the same servers. */
function budgetCost(server: Selectable, toolRule: ToolRule): number {
  if (RESERVED_NAMES.includes(server.name)) return 0;
  return countAllowed({ ...server, tools: server.countedTools ?? server.tools }, toolRule);
}

function whyUnusable(server: Selectable, { versions }: AgentSelection): SkippedServer | undefined {
  const { name, version } = server;
  const wanted = getOwnProperty(versions, name);
  if (server.needsSync) return { name, reason: "needs_sync", what: server.needsSync.what, fix: server.needsSync.fix };
  if (server.enabled === false) return disabled(name);
  if (server.withdrawn) return withdrawn(name, server.withdrawn);
  if (server.policyRefusal) return refusedByPolicy(name, server.policyRefusal);
  return wanted !== undefined && wanted !== version ? otherVersion(name, wanted, version) : undefined;
}

/**
 * Decides all that an agent gets: its servers, their tools, and each tool's name. An agent with no `mcp_registry.json` has
 * the selection `{}`. `builtIn` has the hub's own sources of tools, such as the skills, which come after the servers.
 * `ofMachine` has the servers that Hive's own client can load, including those that a project's own hide here.
 */
export function selectServers<S extends Selectable>(
  selection: AgentSelection,
  servers: readonly S[],
  builtIn: readonly S[] = [],
  ofMachine: readonly MachineRules[] = [],
): Selection<S> {
  const sorted = servers
    .map((server) => withProjectPrefix(server, selection))
    .sort((a, b) => byCodeUnit(a.name, b.name));
  const byName = new Map(sorted.map((server) => [server.name, server]));
  const rules = requested(selection, sorted);
  const exclusions = exclusionsOf(selection, sorted, builtIn);
  const rulesOfServers = allRules(selection);
  const toolRule: ToolRule = (...tool) => exclusions.toolRule(...tool) ?? rulesOfServers(...tool);
  const limit = selection.max_tools ?? Number.POSITIVE_INFINITY;
  const loaded = new Map<S, SelectedServer<S>>();
  const skipped: SkippedServer[] = [];
  let used = 0;

  function load(server: S, rule: Rule): void {
    const cost = Number.isFinite(limit) ? budgetCost(server, toolRule) : 0;
    const isOverBudget = used + cost > limit;
    const reason = whyUnusable(server, selection) ?? (isOverBudget && overBudget(server.name, cost, used, limit));
    if (reason) skipped.push(reason);
    else {
      loaded.set(server, { server, rule, tools: [] });
      used += cost;
    }
  }

  for (const name of new Set([...rules.keys(), ...byName.keys()])) {
    const server = byName.get(name);
    const rule = rules.get(name);
    if (exclusions.servers.has(name)) skipped.push(excluded(name));
    else if (!rule) skipped.push(notSelected(name, selection));
    else if (!server) skipped.push(notInstalled(name, getOwnProperty(selection.versions, name)));
    else load(server, rule);
  }

  const resolved = resolveTools([...loaded.keys(), ...builtIn], toolRule);
  for (const { server, name, tool } of resolved.tools.values())
    if (tool) loaded.get(server)?.tools.push({ name, tool });
  const ruleWarnings = [
    ...exclusions.findings,
    ...[...loaded.keys()].flatMap((server) => unmatchedRulesOf(server, selection)),
    ...bypassedRules(selection, requested({ ...selection, servers: {} }, sorted), ofMachine),
  ];
  const findings = [...skipped.flatMap(warningsFor), ...ruleWarnings];
  return { ...resolved, selected: [...loaded.values()], skipped, findings, ruleWarnings };
}
