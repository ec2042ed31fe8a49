import { type Dirent, existsSync, lstatSync, type Stats } from "node:fs";
import { join, sep } from "node:path";
import type { Finding } from "../findings/finding.ts";
import { valueAt } from "../formats/json-value.ts";
import { layout } from "../formats/layout.ts";
import { entryFolders, entryNames, readSettings } from "../formats/registry-folder.node.ts";
import type { Pack, Taxonomy } from "../formats/types.ts";
import { asRule, placeInManifest } from "./check.ts";
import { checkEntry, type EntryCheck, symbolicLink } from "./check-entry.node.ts";
import type { Entry } from "./entry.node.ts";
import { bySeniority, peersAround } from "./peers.node.ts";
import { checkPacks, readTaxonomy } from "./registry-files.node.ts";
import { Peers } from "./rules/peers.ts";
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

interface Request {
  root: string;
  now: Date;
  /** Left out, all of the registry. */
  names?: string[];
  /** Gives no `entries`. Holding thousands of them costs time and most of the memory. */
  findingsOnly?: boolean;
}

/** Validates the named entries against the rest of the registry. */
export function validateEntries({ root, names, now, findingsOnly }: Request): Validation {
  const { names: listed, taxonomy, privateHosts } = registryContext(root, now);
  const servers = join(root, layout.servers) + sep;
  const folders = new Map<string, Stats | Dirent | undefined>(
    names?.toSorted().map((name) => [name, lstatSync(servers + name, { throwIfNoEntry: false })]) ??
      entryFolders(root).map((item) => [item.name, item]),
  );
  function check(name: string): EntryCheck {
    if (folders.get(name)?.isSymbolicLink()) return { findings: [symbolicLink(servers + name)] };
    const context = { now, names: listed, taxonomy, privateHosts, folderName: name };
    return checkEntry(`${servers}${name}${sep}manifest.json`, context);
  }
  const chosen = names && new Map([...folders.keys()].map((name) => [name, check(name)]));
  const peers = chosen ? peersAround(root, chosen, listed) : new Peers();

  const results = new Map<string, EntryCheck>();
  for (const { name, isNew } of bySeniority(root, [...folders.keys()])) {
    const { entry, document, findings } = chosen?.get(name) ?? check(name);
    const collisions = peers?.admit(name, entry?.manifest, isNew).map(asRule) ?? [];
    if (document) findings.push(...placeInManifest(collisions, document));
    results.set(name, { entry: findingsOnly ? undefined : entry, findings });
  }
  const checks = [...folders.keys()].map((name) => results.get(name) as EntryCheck);

  const { packs, findings: inPacks } = checkPacks(root, listed);
  const concernsThese = ({ at = [] }: Finding) => !names || names.some((name) => name === valueAt({ packs }, at));
  return {
    entries: checks.flatMap(({ entry }) => entry ?? []),
    findings: [...checks.flatMap(({ findings }) => findings), ...inPacks.filter(concernsThese)],
    taxonomy,
    packs,
    count: checks.length,
  };
}
