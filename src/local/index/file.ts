import { statSync } from "node:fs";
import { join } from "node:path";
import { error, FindingError } from "../../findings/finding.ts";
import { readTextFile, shownPath } from "../../formats/files.node.ts";
import { getOwnProperty, parseOrUndefined } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { IndexEntry, RegistryIndex } from "../../formats/types.ts";
import { writePrivateFile } from "../state/private-files.ts";
import { usableIndex } from "./shape.ts";
import { type IndexTable, readTable, tableText } from "./table.ts";

/** An index on disk. Nothing is parsed until it is asked for, and each method throws a `FindingError` if it is no index. */
export interface IndexFile extends IndexTable {
  /** Changes whenever the index does: the key for whatever is derived from it. */
  stamp: string;
  /** A folder for what is derived from this index. It may not exist yet. */
  cacheFolder: string;
  /** These entries, in one look. */
  entries(names: string[]): (IndexEntry | undefined)[];
  /** Parses the whole file, which `entry` and `names` do only once for each stamp. */
  read(): RegistryIndex;
}

export const parseIndex = (text: string): RegistryIndex | undefined => usableIndex(parseOrUndefined(text));

function readIndex(path: string): RegistryIndex {
  const index = parseIndex(readTextFile(path, LIMITS.indexBytes));
  if (index) return index;
  throw new FindingError(
    error("INDEX_INVALID", {
      file: shownPath(path),
      what: "The file is not a registry index",
      why: 'An index is a JSON object with "servers".',
      fix: "Name the file that `hive-mcp registry index` writes.",
    }),
  );
}

export function openIndexFile(path: string, cacheFolder: string, parsed?: RegistryIndex): IndexFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  const stamp = [stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join("-");
  const tablePath = join(cacheFolder, "entries.table");
  let whole = parsed;
  const read = () => (whole ??= readIndex(path));

  function lookUp<T>(question: (table: IndexTable) => T): T {
    try {
      return readTable(tablePath, stamp, question);
    } catch {
      const { servers, packs = [] } = read();
      try {
        writePrivateFile(tablePath, tableText(stamp, read()));
      } catch {
        // The table only saves time, so a home that is full or read-only does without.
      }
      return question({
        entry: (name) => getOwnProperty(servers, name),
        names: () => Object.keys(servers),
        packs: () => packs,
      });
    }
  }

  return {
    stamp,
    cacheFolder,
    read,
    entry: (name) => lookUp((table) => table.entry(name)),
    entries: (names) => lookUp((table) => names.map(table.entry)),
    packs: () => lookUp((table) => table.packs()),
    names: () => lookUp((table) => table.names()),
  };
}
