import type { Tool } from "../formats/types.ts";
import { toolNamer } from "../selection/tool-names.ts";
import type { Lists, Offer, Source } from "./source.ts";

/** Where a name that a client uses leads: the source, and what the thing is called there. */
export interface Route {
  source: Source;
  name: string;
}

/** Several sources as one client sees them. */
export interface Table {
  sources: Source[];
  lists: Lists;
  instructions?: string;
  tools: Map<string, Route>;
  prompts: Map<string, Route>;
  /** By URI, and by URI template. */
  resources: Map<string, Source>;
  shadowed: { server: string; tool: string; name: string; winner: string }[];
}

function addTools(table: Table, source: Source, { tools = [], withheld }: Offer): void {
  const nameOf = toolNamer(tools, source.namespace);
  for (const tool of tools) {
    const name = nameOf(tool.name);
    const winner = table.tools.get(name)?.source.name;
    if (winner !== undefined) {
      table.shadowed.push({ server: source.name, tool: tool.name, name, winner });
      continue;
    }
    // A withheld tool keeps its name, or its calls would go to another server's namesake.
    table.tools.set(name, { source, name: tool.name });
    if (!withheld?.has(tool.name)) table.lists.tools.push(name === tool.name ? tool : ({ ...tool, name } as Tool));
  }
}

/** A tool that is new on its server takes no name from anyone. */
function addWithheld(table: Table, source: Source, { tools = [], withheld }: Offer): void {
  if (!withheld) return;
  const nameOf = toolNamer(tools, source.namespace);
  for (const name of withheld) if (!table.tools.has(nameOf(name))) table.tools.set(nameOf(name), { source, name });
}

function addPrompts(table: Table, source: Source, { prompts = [] }: Offer): void {
  for (const prompt of prompts) {
    const name = table.prompts.has(prompt.name) ? `${source.name}_${prompt.name}` : prompt.name;
    if (table.prompts.has(name)) continue;
    table.prompts.set(name, { source, name: prompt.name });
    table.lists.prompts.push({ ...prompt, name });
  }
}

function addResources(table: Table, source: Source, { resources = [], resourceTemplates = [] }: Offer): void {
  const claim = (address: string) => !table.resources.has(address) && table.resources.set(address, source);
  for (const resource of resources) if (claim(resource.uri)) table.lists.resources.push(resource);
  for (const template of resourceTemplates)
    if (claim(template.uriTemplate)) table.lists.resourceTemplates.push(template);
}

/** The first source wins a tool's name or a resource's URI. */
export function buildTable(sources: Source[]): Table {
  const offers = sources.map((source) => [source, source.offer()] as const);
  const instructions = offers.flatMap(([{ name }, offer]) =>
    offer.instructions ? `# ${name}\n\n${offer.instructions}` : [],
  );
  const table: Table = {
    sources,
    lists: { tools: [], prompts: [], resources: [], resourceTemplates: [] },
    instructions: instructions.join("\n\n") || undefined,
    tools: new Map(),
    prompts: new Map(),
    resources: new Map(),
    shadowed: [],
  };
  for (const add of [addTools, addWithheld, addPrompts, addResources]) {
    for (const [source, offer] of offers) add(table, source, offer);
  }
  return table;
}
