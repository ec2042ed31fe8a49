import { FindingError } from "../findings/finding.ts";
import { firstSentence } from "../findings/text.ts";
import type { Tool } from "../formats/types.ts";
import type { Search, SearchResult } from "../search/search.ts";
import { describeOwnTools, jsonResult, type OwnTool, runOwnTool } from "./own-tools.ts";
import { resourceOwner, route, toolNotFound } from "./router.ts";
import type { Source } from "./source.ts";
import { type Table, toolsFor } from "./table.ts";
import type { View } from "./view.ts";

const searches = new WeakMap<Table, Map<string, Search>>();

const serverOf = (table: Table, tool: string): string => table.tools.get(tool)?.source.name ?? "";

async function findTools(table: Table, tools: Tool[], query: string, limit: number, offset: number) {
  const { createToolSearch } = await import("./tool-search.ts");
  const byToolNames = searches.get(table) ?? new Map<string, Search>();
  const key = tools.map(({ name }) => name).join();
  const search = byToolNames.get(key) ?? createToolSearch(tools, (name) => serverOf(table, name));
  searches.set(table, byToolNames.set(key, search));
  const { total, results, related, corrected, ignored } = search(query, { limit, offset });
  const summaryOf = ({ document: { name, description } }: SearchResult) => ({
    name,
    server: serverOf(table, name),
    description: firstSentence(description),
  });
  return {
    total,
    tools: results.map(summaryOf),
    ...(related.length > 0 && { related: related.map(summaryOf) }),
    ...(ignored.length > 0 && { ignored }),
    corrected,
  };
}

function compactTools(full: View): OwnTool[] {
  const servers = new Set(full.table.lists.tools.map(({ name }) => serverOf(full.table, name)));
  const name = { type: "string", description: "The tool's name, from find_tools" } as const;
  return [
    {
      name: "find_tools",
      description: `Find tools by what they do. They come from: ${[...servers].join(", ") || "no server yet"}.`,
      parameters: {
        query: { type: "string", description: "A few words, or a server's name. Leave out to list all" },
        limit: { type: "integer" },
        offset: { type: "integer" },
      },
      readOnly: true,
      async run({ query = "", limit = 10, offset = 0 }: { query?: string; limit?: number; offset?: number }, { peer }) {
        await full.prepare("tools", peer);
        return jsonResult(await findTools(full.table, toolsFor(full.table, peer), query, limit, offset));
      },
    },
    {
      name: "describe_tool",
      description: "Read a tool's description and input schema, before calling it.",
      parameters: { name },
      required: ["name"],
      readOnly: true,
      async run(input: { name: string }, { peer }) {
        await full.prepare("tools", peer);
        const tool = toolsFor(full.table, peer).find((each) => each.name === input.name);
        const source = full.table.tools.get(input.name)?.source;
        if (!tool || !source) throw new FindingError(await toolNotFound(input.name, full.table));
        return jsonResult({ ...tool, server: source.name, server_instructions: source.offer().instructions });
      },
    },
    {
      name: "call_tool",
      description: "Call a tool.",
      parameters: { name, arguments: { type: "object", description: "As its input schema asks" } },
      required: ["name"],
      run: (input: { name: string; arguments?: object }, call, params) =>
        route(full, "tools/call", { ...params, name: input.name, arguments: input.arguments ?? {} }, call),
    },
  ];
}

/** Three tools in place of all that a view has. Its prompts and resources stay as they are. */
export function compactSource(full: View): Source {
  let tools: OwnTool[] = [];
  return {
    name: "compact",
    offer() {
      tools = compactTools(full);
      return { ...full.table.lists, tools: describeOwnTools(tools) };
    },
    prepare: (list) => (list === "tools" ? undefined : full.prepare(list)),
    request: (method, params, call) =>
      method === "tools/call" ? runOwnTool(tools, params, call) : route(full, method, params, call),
    subscribe: async (uri, updated, peer) =>
      (await resourceOwner(full, uri)).subscribe?.(uri, updated, peer) ?? (() => {}),
  };
}
