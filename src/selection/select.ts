import type { Finding } from "../findings/finding.ts";
import { byCodeUnit } from "../findings/text.ts";
import { own } from "../formats/json-value.ts";
import type { AgentSelection, HiveSettings } from "../formats/types.ts";
import { RESERVED_NAMES } from "../manifest/names.ts";
import {
  disabled,
  excluded,
  notInstalled,
  notSelected,
  otherVersion,
  overBudget,
  type SkippedServer,
  warningsFor,
  withdrawn,
} from "./reasons.ts";
import { toolNamer } from "./tool-names.ts";

/** What selection reads of a server. An index entry fits as it is. */
export interface Selectable {
  name: string;
  /** The entry's version. */
  version?: string;
  /** True unless said. */
  enabled?: boolean;
  /** Why it must not run. */
  withdrawn?: string;
  tags?: readonly string[];
  hive?: Pick<HiveSettings, "profiles" | "tool_namespace">;
  tools: readonly { name: string }[];
}

/** The first field of `mcp_registry.json` that asks for a server. */
export type Rule = "include" | "profile" | "tags";

export interface SelectedServer<S extends Selectable> {
  server: S;
  rule: Rule;
  /** The tools that the agent gets: `name` is what it sees, and `tool.name` what the server knows. */
  tools: { name: string; tool: S["tools"][number] }[];
}

/** A tool that the agent does not get, because an earlier one has its name. */
export interface ShadowedTool {
  server: string;
  /** Its name on its server. */
  tool: string;
  /** The name that both would have. */
  name: string;
  /** The server that keeps the name. */
  winner: string;
}

export interface Selection<S extends Selectable> {
  /** In the order in which they load. */
  selected: SelectedServer<S>[];
  /** Every other server, installed or asked for. */
  skipped: SkippedServer[];
  shadowed: ShadowedTool[];
  /** Warnings for the servers that the agent asks for and does not get. */
  findings: Finding[];
}

/** The names asked for in Hive's order, each with the first rule that asks. */
function requested({ include = [], profile, tags = [] }: AgentSelection, sorted: Selectable[]): Map<string, Rule> {
  const rules = new Map<string, Rule>(include.map((name) => [name, "include"]));
  const ask = (rule: Rule, matches: (server: Selectable) => unknown) => {
    for (const { name } of sorted.filter(matches)) if (!rules.has(name)) rules.set(name, rule);
  };
  if (profile) ask("profile", ({ hive }) => profile === "all" || hive?.profiles?.includes(profile));
  ask("tags", (server) => server.tags?.some((tag) => tags.includes(tag)));
  return rules;
}

/** As in Hive, a shadowed tool counts too, so that both load the same servers. */
const budgetCost = ({ name, tools }: Selectable): number => (RESERVED_NAMES.includes(name) ? 0 : tools.length);

function obstacle(
  server: Selectable,
  { versions, max_tools }: AgentSelection,
  used: number,
): SkippedServer | undefined {
  const { name, version } = server;
  const wanted = own(versions, name);
  const limit = max_tools ?? Number.POSITIVE_INFINITY;
  if (server.enabled === false) return disabled(name);
  if (server.withdrawn) return withdrawn(name, server.withdrawn);
  if (wanted !== undefined && wanted !== version) return otherVersion(name, wanted, version);
  return used + budgetCost(server) > limit ? overBudget(name, server.tools.length, used, limit) : undefined;
}

function shareToolNames<S extends Selectable>(loaded: { server: S; rule: Rule }[]) {
  const owners = new Map<string, string>();
  const shadowed: ShadowedTool[] = [];
  const selected = loaded.map(({ server, rule }): SelectedServer<S> => {
    const nameOf = toolNamer(server.tools, server.hive?.tool_namespace);
    const tools: SelectedServer<S>["tools"] = [];
    for (const tool of server.tools) {
      const name = nameOf(tool.name);
      const winner = owners.get(name);
      if (winner === undefined) {
        owners.set(name, server.name);
        tools.push({ name, tool });
      } else shadowed.push({ server: server.name, tool: tool.name, name, winner });
    }
    return { server, rule, tools };
  });
  return { selected, shadowed };
}

/** Resolves an agent's `mcp_registry.json` against the servers there are. An agent with no file has the selection `{}`. */
export function selectServers<S extends Selectable>(selection: AgentSelection, servers: readonly S[]): Selection<S> {
  const sorted = servers.toSorted((a, b) => byCodeUnit(a.name, b.name));
  const byName = new Map(sorted.map((server) => [server.name, server]));
  const rules = requested(selection, sorted);
  const loaded: { server: S; rule: Rule }[] = [];
  const skipped: SkippedServer[] = [];
  let used = 0;

  for (const name of new Set([...rules.keys(), ...byName.keys()])) {
    const server = byName.get(name);
    const rule = rules.get(name);
    if (selection.exclude?.includes(name)) skipped.push(excluded(name));
    else if (!rule) skipped.push(notSelected(name, selection));
    else if (!server) skipped.push(notInstalled(name, own(selection.versions, name)));
    else {
      const reason = obstacle(server, selection, used);
      if (reason) skipped.push(reason);
      else {
        loaded.push({ server, rule });
        used += budgetCost(server);
      }
    }
  }
  return { ...shareToolNames(loaded), skipped, findings: skipped.flatMap(warningsFor) };
}
