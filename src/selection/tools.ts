import type { ToolRules } from "./rules.ts";
import { toolNamer } from "./tool-names.ts";

/** What the rules read of a tool, as a server lists it or as an entry sums it up. */
export interface RuledTool {
  name: string;
  annotations?: { readOnlyHint?: unknown };
  read_only?: unknown;
}

/** What the tool rules read of a server. An index entry fits as it is. */
export interface ToolOwner {
  name: string;
  hive?: { tool_namespace?: string };
  tools: readonly RuledTool[];
  rules?: ToolRules;
  /** Its entry's `tools`, which may mark some as read-only. */
  markedTools?: readonly RuledTool[];
  /** Tools that the hub offers in the server's name, such as the one to sign in. The server's rules do not cover them. */
  hubTools?: ReadonlySet<string>;
  /** Tools that must not be listed now. They still get a name, so that a call to one can be told why. */
  withheld?: ReadonlySet<string>;
}

/** Says why an agent must not have a tool, or gives undefined if it may. `name` is the name that the agent would see. */
export type ToolRule = (server: ToolOwner, tool: RuledTool, name: string) => string | undefined;

/** A name that an agent can call. */
export interface AgentTool<S extends ToolOwner> {
  server: S;
  /** The name that the agent sees. */
  name: string;
  /** The name that the server knows. */
  ownName: string;
  /** The tool as its server describes it. A withheld tool has none. */
  tool?: S["tools"][number];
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

/** A tool that the agent does not get, because a rule takes it away. */
export interface DeniedTool extends Omit<ShadowedTool, "winner"> {
  /** Which rule, such as `it is in "exclude"`. */
  why: string;
}

export interface ResolvedTools<S extends ToolOwner> {
  /** Every name that the agent can call. The hub has no other way to a tool. */
  tools: Map<string, AgentTool<S>>;
  shadowed: ShadowedTool[];
  denied: DeniedTool[];
}

export const namerOf = ({ tools, hive }: ToolOwner) => toolNamer(tools, hive?.tool_namespace);

/** How many of a server's tools the rule leaves. */
export function countAllowed(server: ToolOwner, rule: ToolRule): number {
  const nameOf = namerOf(server);
  return server.tools.filter((tool) => rule(server, tool, nameOf(tool.name)) === undefined).length;
}

/** Names the tools of these servers and applies the rule. When two tools have one name, the earlier server wins. */
export function resolveTools<S extends ToolOwner>(servers: readonly S[], rule?: ToolRule): ResolvedTools<S> {
  const resolved: ResolvedTools<S> = { tools: new Map(), shadowed: [], denied: [] };
  const named = servers.map((server) => ({ server, nameOf: namerOf(server) }));

  for (const { server, nameOf } of named) {
    for (const tool of server.tools) {
      const name = nameOf(tool.name);
      const why = rule?.(server, tool, name);
      const winner = resolved.tools.get(name)?.server.name;
      if (why !== undefined) resolved.denied.push({ server: server.name, tool: tool.name, name, why });
      else if (winner !== undefined) resolved.shadowed.push({ server: server.name, tool: tool.name, name, winner });
      else {
        // A withheld tool keeps its name. Otherwise its calls would go to another server's tool of that name.
        const listed = server.withheld?.has(tool.name) ? undefined : tool;
        resolved.tools.set(name, { server, name, ownName: tool.name, tool: listed });
      }
    }
  }

  // A withheld tool that is new on its server gets a name only if no other tool has it.
  for (const { server, nameOf } of named) {
    for (const ownName of server.withheld ?? []) {
      const name = nameOf(ownName);
      if (resolved.tools.has(name) || server.tools.some((tool) => tool.name === ownName)) continue;
      if (rule?.(server, { name: ownName }, name) === undefined) resolved.tools.set(name, { server, name, ownName });
    }
  }
  return resolved;
}

/** Whether a server has a tool whose name passes the test, with or without the server's prefix. */
export function hasTool(server: ToolOwner, matches: (name: string) => boolean): boolean {
  const nameOf = namerOf(server);
  return server.tools.some(({ name }) => matches(name) || matches(nameOf(name)));
}
