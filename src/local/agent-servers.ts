import { type Finding, warning } from "../findings/finding.ts";
import { listed, quoted } from "../findings/text.ts";
import type { Selectable } from "../selection/select.ts";
import { selectServers } from "../selection/select.ts";
import { type Agent, findAgents } from "./agents.ts";
import { projectOf } from "./project/project.ts";
import { serversFor } from "./project/servers.ts";
import { type InstalledServer, knownListing } from "./servers/servers.ts";
import { readServers } from "./servers/store.ts";

/** What selection reads of an installed server. Its tools are those last seen, or else those that it declares. */
export function selectable(server: InstalledServer): Selectable {
  const { name, version, enabled, manifest, withdrawn, policyRefusal } = server;
  const { tags, hive } = manifest;
  const tools = knownListing(server)?.tools ?? manifest.tools ?? [];
  const needsSync = server.kind === "damaged" && server.needsSync ? server.faults[0] : undefined;
  return {
    name,
    version,
    enabled,
    needsSync,
    withdrawn,
    policyRefusal,
    tags,
    hive,
    rules: server.rules,
    markedTools: manifest.tools,
    tools,
  };
}

/** Warnings about the parts of an agent's file that may not do what was meant. */
export const fileWarnings = ({ selection, findings, file }: Agent, servers: Selectable[]): Finding[] => [
  ...findings,
  ...selectServers(selection, servers, [], readServers()).ruleWarnings.map((finding) => ({ ...finding, file })),
];

/** Those of the warnings that are about an agent's rules. */
export const ruleWarningsOf = (agent: Agent): Finding[] =>
  fileWarnings({ ...agent, findings: [] }, serversOfAgent(agent).map(selectable));

/** The tools that the agent does not get since two servers share a name, where one of the two is among `names`. */
export function shadowWarningsOf(agent: Agent, names: string[]): Finding[] {
  const shadowed = selectServers(agent.selection, serversOfAgent(agent).map(selectable)).shadowed.filter(
    ({ server, winner }) => server !== winner && (names.includes(server) || names.includes(winner)),
  );
  return [...new Set(shadowed.map(({ server }) => server))].map((server) => {
    const lost = shadowed.filter((one) => one.server === server);
    return warning("SELECTION_SHADOWED", {
      what: `The agent does not get ${listed(lost.map(({ name }) => name))} of ${quoted(server)}`,
      why: `The name is taken by ${listed([...new Set(lost.map(({ winner }) => quoted(winner)))])}.`,
      fix: 'Give one of the servers a "prefix" in mcp_registry.json, and run `hive-mcp sync`.',
    });
  });
}

/** The servers that an agent can select from: its own project's, and the whole machine's. */
export const serversOfAgent = (agent: Agent, machine?: InstalledServer[]): InstalledServer[] =>
  serversFor(projectOf(agent), machine);

/** The agents under a folder that get this server. `servers` has the whole machine's, and this one. */
export function agentsUsing(
  folder: string,
  name: string,
  servers: InstalledServer[],
): { agents: Agent[]; findings: Finding[] } {
  const { agents, findings } = findAgents(folder);
  const { project } = servers.findLast((server) => server.name === name) ?? {};
  const machine = servers.filter((server) => !server.project);
  function uses(agent: Agent): boolean {
    const available = serversOfAgent(agent, machine);
    const { selected } = selectServers(agent.selection, available.map(selectable));
    const isThisInstance = available.some((server) => server.name === name && server.project === project);
    return isThisInstance && selected.some(({ server }) => server.name === name);
  }
  return { agents: agents.filter(uses), findings };
}
