import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { programPath } from "../../formats/package-root.node.ts";
import { searchDocuments } from "../../search/documents.ts";
import { prepareSearch, type Search, searchIn } from "../../search/search.ts";
import { writePrivateFile } from "../state/private-files.ts";
import type { IndexFile } from "./file.ts";

/** Searches an index. Its text is gathered once, and kept until the index or this program changes. */
export function searchOf(index: IndexFile): Search {
  const path = join(index.cacheFolder, "search.v8");
  // It comes first, so that a stale file is never decoded. V8's own format is read three times sooner than JSON.
  const stamp = Buffer.from(`${index.stamp} ${statSync(programPath("main")).mtimeMs} ${process.version}\n`);
  try {
    const kept = readFileSync(path);
    if (stamp.equals(kept.subarray(0, stamp.length))) return searchIn(deserialize(kept.subarray(stamp.length)));
  } catch {
    // Absent or damaged, it is made again.
  }
  const prepared = prepareSearch(searchDocuments(index.read()), index.read());
  try {
    writePrivateFile(path, Buffer.concat([stamp, serialize(prepared)]));
  } catch {
    // It only saves time, so a home that is full or read-only does without.
  }
  return searchIn(prepared);
}
