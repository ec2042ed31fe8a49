// What the build wrote before the pages render. No page reads a manifest.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ServerDetails } from "../../src/catalog/site/details.ts";
import type { Outline } from "../../src/catalog/site/outline.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { layout } from "../../src/formats/layout.ts";
import type { RegistryIndex } from "../../src/formats/types.ts";
import type { SearchDocument } from "../../src/search/documents.ts";
import { byStanding } from "../../src/search/filters.ts";

export const readBuilt = (path: string): string => readFileSync(join(process.env.SITE_DATA ?? "dist", path), "utf8");

export const { skills = {}, packs = [] }: RegistryIndex = JSON.parse(readBuilt(layout.index));
export const outline: Outline = JSON.parse(readBuilt(sitePaths.outline));
export const { settings, taxonomy } = outline;

/** Read when a page needs it and then let go, so that memory does not grow with the contracts. */
export const readDetails = (name: string): ServerDetails => JSON.parse(readBuilt(layout.serverDetails(name)));

const documents: SearchDocument[] = JSON.parse(readBuilt(sitePaths.searchData)).documents.sort(byStanding);

/** The soundest first. */
export const servers = documents.filter(({ kind }) => kind === "server");
export const skillDocuments = documents.filter(({ kind }) => kind === "skill");
export const serversByName = new Map(servers.map((server) => [server.name, server]));

function groupedBy(field: "categories" | "tags"): Map<string, SearchDocument[]> {
  const groups = new Map<string, SearchDocument[]>();
  for (const server of servers) {
    for (const label of server[field]) {
      if (!groups.has(label)) groups.set(label, []);
      groups.get(label)?.push(server);
    }
  }
  return new Map([...groups.keys()].sort().map((label) => [label, groups.get(label) ?? []]));
}

export const byCategory = groupedBy("categories");
export const byTag = groupedBy("tags");
