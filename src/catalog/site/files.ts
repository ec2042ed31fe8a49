import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { lockText } from "../../ecosystems/lock.ts";
import { layout } from "../../formats/layout.ts";
import { packageRoot } from "../../formats/package-root.node.ts";
import type { IndexEntry, RegistryIndex } from "../../formats/types.ts";
import { launchKeys } from "../../manifest/rules/peers.ts";
import { searchDocuments } from "../../search/documents.ts";
import { wordListsOf } from "../../search/vocabulary.ts";
import { indexText } from "../index.ts";
import type { Catalog } from "../load.ts";
import { releaseLocks } from "../release-locks.ts";
import { healthBadge } from "./badge.ts";
import { serverDetails, skillDetails } from "./details.ts";
import { atomFeed } from "./feed.ts";
import { intakeSummary } from "./intake-summary.ts";
import { llmsText } from "./llms.ts";
import type { NewsItem } from "./news.ts";
import { officialApiFiles } from "./official-api.ts";
import { outlineOf } from "./outline.ts";
import { type SiteFile, sitePaths } from "./paths.ts";

/** The files that the pages are rendered from. */
export function* dataFiles(catalog: Catalog, index: RegistryIndex, news: NewsItem[]): Generator<SiteFile> {
  const { root, entries, skills } = catalog;
  yield [layout.index, indexText(index)];
  yield [sitePaths.outline, JSON.stringify(outlineOf(catalog, news))];
  yield [sitePaths.intakeData, JSON.stringify(intakeSummary(catalog))];
  yield [sitePaths.searchData, JSON.stringify({ documents: searchDocuments(index), ...wordListsOf(index) })];
  for (const entry of entries) {
    const { name } = entry.manifest;
    yield [layout.serverDetails(name), JSON.stringify(serverDetails(entry, index.servers[name] as IndexEntry))];
  }
  for (const { name, files } of skills) {
    yield [sitePaths.skillDetails(name), JSON.stringify(skillDetails(join(root, layout.skills, name)))];
    for (const file of files) yield copyOf(root, `${layout.skills}/${name}/${file}`);
  }
}

/** The files that no page depends on, which are written while the pages render. */
export function* programFiles(
  { root, entries, settings }: Catalog,
  index: RegistryIndex,
  news: NewsItem[],
  siteUrl: string,
): Generator<SiteFile> {
  // With these, the Submit page finds a name or a server that is already listed.
  const launches = entries.map(({ manifest }) => [manifest.name, launchKeys(manifest)]);
  yield [sitePaths.names, JSON.stringify(Object.fromEntries(launches))];
  yield [sitePaths.feed, atomFeed(news, index, settings.title, siteUrl)];
  yield [sitePaths.llms, llmsText(index, settings.title, siteUrl)];
  yield ["robots.txt", `User-agent: *\nAllow: /\nSitemap: ${siteUrl}${sitePaths.sitemap}\n`];
  // Without it, GitHub Pages drops `_astro/` and renders each SKILL.md when it deploys from a branch.
  yield [".nojekyll", ""];
  yield* packageFiles("schema");
  for (const entry of Object.values(index.servers)) yield [sitePaths.badge(entry.name), healthBadge(entry)];
  for (const entry of entries) for (const [path, lock] of releaseLocks(root, entry)) yield [path, lockText(lock)];
  yield* officialApiFiles(entries, settings);
}

const copyOf = (root: string, path: string): SiteFile => [path, readFileSync(join(root, path))];

export const packageFiles = (folder: string): SiteFile[] =>
  readdirSync(join(packageRoot, folder)).map((file) => copyOf(packageRoot, `${folder}/${file}`));

/** Plain writes: the folder as a whole is published by a rename. */
export function writeSiteFiles(folder: string, files: Iterable<SiteFile>): void {
  let made = "";
  for (const [file, content] of files) {
    const path = join(folder, file);
    const parent = dirname(path);
    if (!`${made}/`.startsWith(`${parent}/`)) mkdirSync(parent, { recursive: true });
    made = parent;
    writeFileSync(path, content);
  }
}
