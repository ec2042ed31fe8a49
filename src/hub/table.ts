import type { Tool } from "../formats/types.ts";
import type { ResolvedTools, ToolOwner } from "../selection/tools.ts";
import type { Peer } from "./peers/peer.ts";
import type { Lists, Offer, Source } from "./source.ts";

/** Where a name that a client uses leads: the source, and the name that the source knows. */
export interface Route {
  source: Source;
  name: string;
  /** For a tool that is listed. */
  tool?: Tool;
}

/** A source with what it offers at this moment, in the form that `selection/` reads. */
export interface Offered extends ToolOwner {
  source: Source;
  offer: Offer;
  tools: Tool[];
}

export function offeredBy(source: Source): Offered {
  const offer = source.offer();
  return { name: source.name, source, offer, tools: offer.tools ?? [], withheld: offer.withheld?.tools };
}

/** Several sources as one client sees them. */
export interface Table {
  sources: Source[];
  lists: Lists;
  instructions?: string;
  tools: Map<string, Route>;
  /** The tools that a rule takes away. Only the call log reads this, to name their servers. */
  denied: Map<string, Route>;
  /** The sources whose tools depend on the client. */
  varied: Offered[];
  prompts: Map<string, Route>;
  /** By URI, and by URI template. */
  resources: Map<string, Source>;
}

/** A prompt whose name is taken gets its server's name as a prefix. */
function addPrompts(table: Table, { source, offer: { prompts = [], withheld } }: Offered): void {
  for (const prompt of prompts) {
    const name = table.prompts.has(prompt.name) ? `${source.name}_${prompt.name}` : prompt.name;
    if (table.prompts.has(name)) continue;
    table.prompts.set(name, { source, name: prompt.name });
    if (!withheld?.prompts?.has(prompt.name)) table.lists.prompts.push({ ...prompt, name });
  }
}

/** The first source to list a URI keeps it. */
function addResources(table: Table, { source, offer: { resources = [], resourceTemplates = [], withheld } }: Offered) {
  const claim = (address: string) => !table.resources.has(address) && table.resources.set(address, source);
  for (const resource of resources)
    if (claim(resource.uri) && !withheld?.resources?.has(resource.name)) table.lists.resources.push(resource);
  for (const template of resourceTemplates)
    if (claim(template.uriTemplate) && !withheld?.resource_templates?.has(template.name))
      table.lists.resourceTemplates.push(template);
}

/** `tools` comes from `selection/`, and is used as it is: the hub makes no decision about a tool here. */
export function buildTable(offered: Offered[], { tools, denied }: ResolvedTools<Offered>): Table {
  const instructions = offered.flatMap(({ name, offer }) =>
    offer.instructions ? `# ${name}\n\n${offer.instructions}` : [],
  );
  const table: Table = {
    sources: offered.map(({ source }) => source),
    lists: { tools: [], prompts: [], resources: [], resourceTemplates: [] },
    instructions: instructions.join("\n\n") || undefined,
    tools: new Map(),
    denied: new Map(),
    varied: offered.filter(({ offer }) => offer.toolsFor),
    prompts: new Map(),
    resources: new Map(),
  };
  for (const { server, name, ownName, tool } of tools.values()) {
    table.tools.set(name, { source: server.source, name: ownName, tool });
    if (tool) table.lists.tools.push(name === ownName ? tool : { ...tool, name });
  }
  for (const { server, name, tool } of denied) {
    const source = table.sources.find((each) => each.name === server);
    if (source && !table.denied.has(name)) table.denied.set(name, { source, name: tool });
  }
  for (const each of offered) {
    addPrompts(table, each);
    addResources(table, each);
  }
  return table;
}

/** The table's tools as this client gets them. */
export function toolsFor({ lists, tools, varied }: Table, peer: Peer | undefined): Tool[] {
  if (!peer || varied.length === 0) return lists.tools;
  const byName = (list: Tool[] = []) => new Map(list.map((tool) => [tool.name, tool]));
  const offers = new Map(varied.map(({ source, offer }) => [source, byName(offer.toolsFor?.(peer))]));
  return lists.tools.flatMap((tool) => {
    const { source, name } = tools.get(tool.name) as Route;
    if (!offers.has(source)) return tool;
    const offered = offers.get(source)?.get(name);
    return offered ? { ...offered, name: tool.name } : [];
  });
}
