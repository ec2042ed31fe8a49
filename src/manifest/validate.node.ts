import { existsSync, lstatSync } from "node:fs";
import { join, sep } from "node:path";
import type { Finding } from "../findings/finding.ts";
import { valueAt } from "../formats/json-value.ts";
import { layout } from "../formats/layout.ts";
import { entryFolders, entryNames, readSettings } from "../formats/registry-folder.node.ts";
import type { Pack, Taxonomy } from "../formats/types.ts";
import { checkEntryFiles, type EntryCheck, readEntryFiles, symbolicLink } from "./check-entry.node.ts";
import type { Entry } from "./entry.node.ts";
import { judgeAgainstPeers } from "./peers.node.ts";
import { checkPacks, readTaxonomy } from "./registry-files.node.ts";
import type { ListedNames, RuleContext } from "./rules/rule.ts";

export interface Validation {
  /** Those whose manifest fits the schema, by name. */
  entries: Entry[];
  findings: Finding[];
  taxonomy: Taxonomy;
  packs: Pack[];
  /** How many entries were looked at. */
  count: number;
}

/** What the rules may know of a registry. Its folders are listed only if a rule needs them all. */
export function registryContext(root: string, now: Date): RuleContext & { taxonomy: Taxonomy; names: ListedNames } {
  let all: string[] | undefined;
  const names: ListedNames = {
    has: (name) => /^[\w-]+$/.test(name) && existsSync(join(root, layout.entry(name))),
    [Symbol.iterator]() {
      all ??= entryNames(root);
      return all.values();
    },
  };
  return { now, names, taxonomy: readTaxonomy(root), privateHosts: readSettings(root).private_hosts };
}

/** Validates the named entries against the rest of the registry, or with no names, all of it. */
export function validateEntries({ root, names, now }: { root: string; names?: string[]; now: Date }): Validation {
  const { names: listed, taxonomy, privateHosts } = registryContext(root, now);
  const servers = join(root, layout.servers) + sep;
  const folders = names
    ? names.toSorted().map((name) => [name, lstatSync(servers + name, { throwIfNoEntry: false })] as const)
    : entryFolders(root).map((item) => [item.name, item] as const);
  // Reading all and then checking all is a tenth quicker than taking turns, which empties the processor's caches.
  const read = folders.map(([name, item]) => {
    const path = `${servers}${name}${sep}manifest.json`;
    return { name, files: item?.isSymbolicLink() ? undefined : readEntryFiles(path, { isListed: true }) };
  });
  const checks = new Map(
    read.map(({ name, files }): [string, EntryCheck] => [
      name,
      files
        ? checkEntryFiles(files, { now, names: listed, taxonomy, privateHosts, folderName: name })
        : { findings: [symbolicLink(servers + name)] },
    ]),
  );
  judgeAgainstPeers(root, checks, names ? listed : []);

  const { packs, findings: inPacks } = checkPacks(root, listed);
  const concernsThese = ({ at = [] }: Finding) => !names || names.some((name) => name === valueAt({ packs }, at));
  return {
    entries: [...checks.values()].flatMap(({ entry }) => entry ?? []),
    findings: [...[...checks.values()].flatMap(({ findings }) => findings), ...inPacks.filter(concernsThese)],
    taxonomy,
    packs,
    count: checks.size,
  };
}
