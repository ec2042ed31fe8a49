import { counted } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { AgentSelection } from "../formats/types.ts";
import { excluded, notInstalled, type SkippedServer } from "./reasons.ts";
import { type Rule, type Selectable, selectServers } from "./select.ts";
import { type DeniedTool, hasTool, type ShadowedTool } from "./tools.ts";

/** What one agent gets of one server. */
export type Explanation =
  | ({ loaded: false } & SkippedServer)
  | {
      loaded: true;
      name: string;
      rule: Rule;
      /** The names that the agent sees. */
      tools: string[];
      /** Its tools that an earlier server hides. */
      shadowed: ShadowedTool[];
      /** Later servers' tools that it hides. */
      shadows: ShadowedTool[];
      /** Its tools that a rule takes away. */
      denied: DeniedTool[];
    };

export function explainServer(name: string, selection: AgentSelection, servers: readonly Selectable[]): Explanation {
  const { selected, skipped, shadowed, denied } = selectServers(selection, servers);
  const loaded = selected.find(({ server }) => server.name === name);
  if (!loaded) {
    const unknown = selection.exclude?.includes(name)
      ? excluded(name)
      : notInstalled(name, getOwnProperty(selection.versions, name));
    return { loaded: false, ...(skipped.find((server) => server.name === name) ?? unknown) };
  }
  return {
    loaded: true,
    name,
    rule: loaded.rule,
    tools: loaded.tools.map((tool) => tool.name),
    shadowed: shadowed.filter(({ server }) => server === name),
    shadows: shadowed.filter(({ server, winner }) => winner === name && server !== name),
    denied: denied.filter(({ server }) => server === name),
  };
}

/** An explanation as lines for a person. */
export function explanationLines(explanation: Explanation): string[] {
  if (!explanation.loaded) return [`Not loaded: ${explanation.what}.`, `Fix: ${explanation.fix}`];
  const { rule, tools, shadowed, shadows, denied } = explanation;
  return [
    `Loaded by "${rule}", with ${tools.length} of its ${counted(tools.length + shadowed.length + denied.length, "tool")}.`,
    ...denied.map(({ name, why }) => `The tool ${name} is left out: ${why}.`),
    ...shadowed.map(({ name, winner }) => `The tool ${name} is shadowed: ${winner} loads earlier and has that name.`),
    ...shadows.map(({ name, server }) => `It shadows the tool ${name} of ${server}.`),
  ];
}

/** The servers that have a tool of this name, with or without their namespace. */
export const serversWithTool = (tool: string, servers: readonly Selectable[]): string[] =>
  servers.filter((server) => hasTool(server, (name) => name === tool)).map(({ name }) => name);
