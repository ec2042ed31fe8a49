import { closeSync, openSync, readSync } from "node:fs";
import type { IndexEntry, Pack, RegistryIndex } from "../../formats/types.ts";

/**
 * A copy of an index from which one entry can be read without parsing the rest. After a line with the index's stamp and
 * the sizes of the next two parts come the packs, a line `"name" start length` for each entry, and the entries.
 */
export function tableText(stamp: string, { servers, packs = [] }: RegistryIndex): string {
  const entries = Object.values(servers).map((entry) => JSON.stringify(entry));
  let start = 0;
  const rows = Object.keys(servers).map((name, position) => {
    const length = Buffer.byteLength(entries[position] ?? "");
    start += length;
    return `\n${JSON.stringify(name)} ${start - length} ${length}`;
  });
  const directory = `${rows.join("")}\n`;
  const packText = JSON.stringify(packs);
  return `${stamp} ${Buffer.byteLength(packText)} ${Buffer.byteLength(directory)}\n${packText}${directory}${entries.join("")}`;
}

export interface IndexTable {
  entry(name: string): IndexEntry | undefined;
  names(): string[];
  packs(): Pack[];
}

const HEADER_BYTES = 256;

function readAt(descriptor: number, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(descriptor, buffer, 0, length, start));
}

/** Throws when the table is absent, damaged or made from another state of the index. */
export function readTable<T>(path: string, stamp: string, read: (table: IndexTable) => T): T {
  const descriptor = openSync(path, "r");
  try {
    const [header = ""] = readAt(descriptor, 0, HEADER_BYTES).toString().split("\n", 1);
    const [madeFrom, packSize, size] = header.split(" ");
    if (madeFrom !== stamp) throw new Error("The index has changed");
    const directoryStart = header.length + 1 + Number(packSize);
    const directory = readAt(descriptor, directoryStart, Number(size));
    if (directory.length !== Number(size)) throw new Error("The table is cut short");
    return read({
      packs: () => JSON.parse(readAt(descriptor, header.length + 1, Number(packSize)).toString()),
      entry(name) {
        const key = `\n${JSON.stringify(name)} `;
        const row = directory.indexOf(key);
        if (row < 0) return undefined;
        const numbers = directory.toString("utf8", row + Buffer.byteLength(key), directory.indexOf("\n", row + 1));
        const [start = 0, length = 0] = numbers.split(" ").map(Number);
        return JSON.parse(readAt(descriptor, directoryStart + directory.length + start, length).toString());
      },
      names: () =>
        JSON.parse(
          `[${directory
            .toString()
            .replace(/ \d+ \d+\n/g, ",")
            .slice(0, -1)}]`,
        ),
    });
  } finally {
    closeSync(descriptor);
  }
}
