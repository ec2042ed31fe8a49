import { packageRoot } from "../formats/package-root.node.ts";
import type { Tool } from "../formats/types.ts";
import { readTaxonomy } from "../manifest/registry-files.node.ts";
import { plainDocument } from "../search/documents.ts";
import { createSearch, type Search } from "../search/search.ts";

/** Searches tools as the catalog is searched. The everyday words come with this package, so no index is needed. */
export function createToolSearch(tools: Tool[], serverOf: (tool: string) => string): Search {
  const documents = tools.map(({ name, title = name, description = "" }) =>
    plainDocument({ name, display_name: title, description, tags: [serverOf(name)], tools: [[name, ""]] }),
  );
  return createSearch(documents, readTaxonomy(packageRoot));
}
