// What can be wrong with several servers together.

import { type ClientId, clientLabel } from "../../clients/clients.ts";
import { warning } from "../../findings/finding.ts";
import { counted, listed, quoted, withCommas } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { moveCommand } from "./fixes.ts";
import type { AuditedServer } from "./server.ts";
import type { Problem } from "./server-checks.ts";

/** A tenth of a context window of 200,000 tokens. */
const COSTLY_TOKENS = 20_000;

type Group = [AuditedServer, ...AuditedServer[]];

function groupsOf(servers: AuditedServer[], keysOf: (server: AuditedServer) => string[]): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const server of servers)
    for (const key of new Set(keysOf(server))) {
      if (groups.has(key)) groups.get(key)?.push(server);
      else groups.set(key, [server]);
    }
  return groups;
}

const namesOf = (servers: AuditedServer[]): string => listed(servers.map(({ name }) => quoted(name)));

/** One command moves a whole config, so each config gets one finding. */
export function unpinnedProblems(servers: AuditedServer[]): Problem[] {
  const unpinned = servers.filter(({ pinned, found, isHub }) => pinned === "no" && found.enabled && !isHub);
  return [...groupsOf(unpinned, ({ file, project }) => [`${file} ${project}`]).values()].map((group) => ({
    label: "unpinned",
    servers: group,
    finding: warning("AUDIT_UNPINNED", {
      file: shownPath(group[0].file),
      what: `${namesOf(group)} in ${clientLabel(group[0].client)} ${group.length > 1 ? "are" : "is"} not pinned to a version`,
      why: "Any start can download and run a release that nobody has checked.",
      fix: moveCommand(group[0]),
    }),
  }));
}

/** The servers that each client starts in these folders. A project's entry takes the place of the user's of that name. */
export function activeServers(servers: AuditedServer[], folders: string[]): Map<ClientId, AuditedServer[]> {
  const here = servers.filter(({ project }) => !project || folders.includes(project));
  const winners = [...new Map(here.map((server) => [`${server.client} ${server.name}`, server])).values()];
  const enabled = winners.filter(({ found }) => found.enabled);
  return groupsOf(enabled, ({ client }) => [client]) as Map<ClientId, Group>;
}

export interface ClientCost {
  client: ClientId;
  servers: number;
  /** The sum of the recorded costs. */
  token_cost: number;
  /** How many of the servers have no recorded cost. */
  uncounted: number;
}

export function costOf(client: ClientId, servers: AuditedServer[]): ClientCost {
  const costs = servers.flatMap(({ entry }) => entry?.token_cost ?? []);
  const token_cost = costs.reduce((sum, cost) => sum + cost, 0);
  return { client, servers: servers.length, token_cost, uncounted: servers.length - costs.length };
}

export function costProblems(client: ClientId, servers: AuditedServer[]): Problem[] {
  const { token_cost } = costOf(client, servers);
  const [costliest] = servers.toSorted((a, b) => (b.entry?.token_cost ?? 0) - (a.entry?.token_cost ?? 0));
  if (!costliest || token_cost < COSTLY_TOKENS) return [];
  const finding = warning("AUDIT_TOKEN_COST", {
    what: `The tools in ${clientLabel(client)} take ${withCommas(token_cost)} tokens of the model's context`,
    why: `The largest part is for ${quoted(costliest.name)}. The hub's --compact option sends a tool only when it is needed.`,
    fix: `Move the servers behind the hub, and add that option to its entry. ${moveCommand(costliest)}`,
  });
  return [{ label: "costly", servers: [costliest], finding }];
}

const toolsOf = ({ entry, found: { allow, deny } }: AuditedServer): string[] =>
  (entry?.tools ?? [])
    .map(({ name }) => name)
    .filter((name) => (!allow || allow.includes(name)) && !deny?.includes(name));

/** One finding for each set of servers that share tools. */
export function collisionProblems(client: ClientId, servers: AuditedServer[]): Problem[] {
  const shared = new Map<string, { group: Group; tools: string[] }>();
  for (const [tool, group] of groupsOf(servers, toolsOf)) {
    if (group.length > 1)
      shared.set(namesOf(group), { group, tools: [...(shared.get(namesOf(group))?.tools ?? []), tool] });
  }
  return [...shared].map(([names, { group, tools }]) => {
    const shown = tools.length > 4 ? [...tools.slice(0, 3), `${tools.length - 3} more`] : tools;
    const finding = warning("AUDIT_TOOL_COLLISION", {
      file: shownPath(group[0].file),
      what: `${names} in ${clientLabel(client)} have ${counted(tools.length, "tool")} of the same name: ${listed(shown)}`,
      why: "The model can call the wrong one. The hub gives such tools different names.",
      fix: moveCommands(group),
    });
    return { label: "tools collide", servers: group, finding };
  });
}

/** One line that moves all of these servers. A config that takes a step by hand is left for the next audit. */
function moveCommands(servers: Group): string {
  const inMainFiles = servers.filter(({ isMain }) => isMain);
  return [...new Set(inMainFiles.map(moveCommand))].join(" && ") || moveCommand(servers[0]);
}

export function duplicateProblems(servers: AuditedServer[]): Problem[] {
  const groups = groupsOf(
    servers.filter(({ isHub, found }) => !isHub && found.enabled),
    ({ identity }) => [identity],
  );
  return [...groups.values()]
    .filter((group) => group.some(({ client }) => client !== group[0].client))
    .map((group) => {
      const places = new Set(group.map(({ name, client }) => `${quoted(name)} in ${clientLabel(client)}`));
      const finding = warning("AUDIT_DUPLICATE", {
        what: `The same server is in several clients: ${listed([...places])}`,
        why: "Each copy has its own version and secrets to keep up to date. Behind the hub there is one.",
        fix: moveCommands(group),
      });
      return { label: "duplicate", servers: group, finding };
    });
}
