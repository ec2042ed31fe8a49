import { join } from "node:path";
import { didYouMean } from "../findings/did-you-mean.ts";
import { type Finding, findingsOf, isError, usageError } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { layout } from "../formats/layout.ts";
import { entryNames } from "../formats/registry-folder.node.ts";
import { type Entry, readEntry } from "../manifest/entry.node.ts";
import { validateEntries } from "../manifest/validate.node.ts";

export function chosenNames(root: string, asked: string[]): string[] {
  const names = entryNames(root);
  const unknown = asked.find((name) => !names.includes(name));
  if (unknown === undefined) return asked.length ? names.filter((name) => asked.includes(name)) : names;
  throw usageError(
    `${quoted(unknown)} is not in the registry`,
    didYouMean(unknown, names) ?? `Name a folder of ${layout.servers}.`,
  );
}

/** An entry that cannot be read is reported, and the others are still probed. */
export function readEntries(root: string, names: string[]): { entries: Entry[]; findings: Finding[] } {
  const entries: Entry[] = [];
  const findings: Finding[] = [];
  for (const name of names) {
    try {
      const entry = readEntry(join(root, layout.manifest(name)));
      // A result is recorded under the manifest's name, which must not be another entry's.
      if (entry.manifest.name === name) entries.push(entry);
      else findings.push(...validateEntries({ root, names: [name], now: new Date() }).findings.filter(isError));
    } catch (cause) {
      findings.push(...findingsOf(cause));
    }
  }
  return { entries, findings };
}
