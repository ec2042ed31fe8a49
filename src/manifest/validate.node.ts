import { existsSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import type { Finding } from "../findings/finding.ts";
import { byCodeUnit } from "../findings/text.ts";
import { readJsonDocument } from "../formats/files.node.ts";
import { validate as validateManifest } from "../formats/generated/manifest.ts";
import { layout } from "../formats/layout.ts";
import { entryFolders, readSettings } from "../formats/registry-folder.node.ts";
import type { Manifest, Pack, Taxonomy } from "../formats/types.ts";
import { blocksOf, launchedPackage } from "../launch/blocks.ts";
import { asRule, placeInManifest } from "./check.ts";
import { checkEntry, type EntryCheck, symbolicLink } from "./check-entry.node.ts";
import type { Entry } from "./entry.node.ts";
import { checkPacks, readTaxonomy } from "./registry-files.node.ts";
import { Peers } from "./rules/peers.ts";
import type { RuleContext } from "./rules/rule.ts";

export interface Validation {
  /** Those whose manifest fits the schema, by name. */
  entries: Entry[];
  findings: Finding[];
  taxonomy: Taxonomy;
  packs: Pack[];
  /** How many entries were looked at. */
  count: number;
}

/** What the rules may know of a registry. */
export function registryContext(
  root: string,
  now: Date,
  folders = entryFolders(root),
): RuleContext & { taxonomy: Taxonomy; names: Set<string> } {
  return {
    now,
    taxonomy: readTaxonomy(root),
    names: new Set(folders.map(({ name }) => name)),
    privateHosts: readSettings(root).private_hosts,
  };
}

/** Validates the named entries against the rest of the registry, or with no names, all of it. */
export function validateEntries({ root, names, now }: { root: string; names?: string[]; now: Date }): Validation {
  const folders = entryFolders(root);
  const context = registryContext(root, now, folders);
  const servers = join(root, layout.servers) + sep;
  const links = new Set(folders.flatMap((item) => (item.isSymbolicLink() ? item.name : [])));
  const checks = new Map<string, EntryCheck>();
  for (const name of names?.toSorted() ?? context.names) {
    const check = links.has(name)
      ? { findings: [symbolicLink(servers + name)] }
      : checkEntry(`${servers}${name}${sep}manifest.json`, { ...context, folderName: name });
    checks.set(name, check);
  }

  const others = [...context.names].filter((name) => !checks.has(name));
  const peers = peersAmong(servers, others, [...checks.values()]);
  const histories = join(root, layout.histories) + sep;
  const isNew = (name: string) => !existsSync(`${histories}${name}.json`);
  const newcomers = new Set([...checks.keys()].filter(isNew));
  for (const name of [...checks.keys()].sort(bySeniority(newcomers))) {
    const { entry, document, findings } = checks.get(name) as EntryCheck;
    if (document)
      findings.push(...placeInManifest(peers.judge(name, entry?.manifest, newcomers.has(name)).map(asRule), document));
    peers.add(name, entry?.manifest);
  }

  const { packs, findings: inPacks } = checkPacks(root, context.names);
  const concernsThese = ({ what }: Finding) => !names || names.some((name) => what.includes(`"${name}"`));
  return {
    entries: [...checks.values()].flatMap(({ entry }) => entry ?? []),
    findings: [...[...checks.values()].flatMap(({ findings }) => findings), ...inPacks.filter(concernsThese)],
    taxonomy: context.taxonomy,
    packs,
    count: checks.size,
  };
}

/** With no git history to ask: recorded entries first, then the plainer name, which is the one that gets imitated. */
function bySeniority(newcomers: Set<string>): (a: string, b: string) => number {
  const rank = (name: string) => Number(newcomers.has(name)) * 1000 + name.length + (/[\dA-Z]/.test(name) ? 0.5 : 0);
  return (a, b) => rank(a) - rank(b) || byCodeUnit(a, b);
}

/** Only a manifest that mentions the same package or host can collide, so the rest are not parsed. */
function peersAmong(servers: string, others: string[], checks: EntryCheck[]): Peers {
  const peers = new Peers(others);
  if (others.length === 0) return peers;
  const words = checks.flatMap(({ entry }) => (entry ? tellingWords(entry.manifest) : []));
  const mention = words.length > 0 ? new RegExp(words.join("|"), "i") : undefined;
  for (const name of others) {
    const path = `${servers}${name}${sep}manifest.json`;
    const manifest = mention?.test(textOrNothing(path)) && readJsonDocument(path).value;
    peers.add(name, manifest && validateManifest(manifest) ? (manifest as Manifest) : undefined);
  }
  return peers;
}

/** Patterns for a manifest's package and hosts that match them under any separators. */
function tellingWords(manifest: Manifest): string[] {
  const hosts = blocksOf(manifest).map(([, { url }]) => url?.split("/")[2]);
  return [launchedPackage(manifest)?.name.split("/").at(-1), ...hosts].flatMap(
    (word) => word?.replace(/[^a-z0-9]+/gi, "[^a-z0-9]+") ?? [],
  );
}

/** Another entry's faults are not this one's. */
function textOrNothing(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
