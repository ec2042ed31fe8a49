import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { programPath } from "../../formats/package-root.node.ts";
import { searchDocuments } from "../../search/documents.ts";
import { type PreparedSearch, prepareSearch, type Search, searchIn } from "../../search/search.ts";
import { writePrivateText } from "../state/private-files.ts";
import type { IndexFile } from "./file.ts";

/** Searches an index. Its words are gathered once, and kept until the index or this program changes. */
export function searchOf(index: IndexFile): Search {
  const path = join(index.cacheFolder, "search.json");
  const stamp = `${index.stamp} ${statSync(programPath("main")).mtimeMs}`;
  try {
    const kept: PreparedSearch & { stamp: string } = JSON.parse(readFileSync(path, "utf8"));
    if (kept.stamp === stamp) return searchIn(kept);
  } catch {
    // Absent or damaged, it is made again.
  }
  const prepared = prepareSearch(searchDocuments(index.read()), index.read().synonyms);
  try {
    writePrivateText(path, JSON.stringify({ stamp, ...prepared }));
  } catch {
    // It only saves time, so a home that is full or read-only does without.
  }
  return searchIn(prepared);
}
