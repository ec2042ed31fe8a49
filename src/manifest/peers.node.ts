import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { byCodeUnit } from "../findings/text.ts";
import { readJsonDocument } from "../formats/files.node.ts";
import { validate as validateManifest } from "../formats/generated/manifest.ts";
import { parseOrUndefined } from "../formats/json-value.ts";
import { layout } from "../formats/layout.ts";
import type { History, Manifest } from "../formats/types.ts";
import { blocksOf, launchedPackage } from "../launch/blocks.ts";
import { asRule, placeInManifest } from "./check.ts";
import type { EntryCheck } from "./check-entry.node.ts";
import { isSameServer, Peers } from "./rules/peers.ts";

/** Adds to each check its collisions with the entries that came before it: those that are not being checked, then the older ones. */
export function judgeAgainstPeers(root: string, checks: Map<string, EntryCheck>, listed: Iterable<string>): void {
  const histories = join(root, layout.histories) + sep;
  const historyOf = (name: string) => `${histories}${name}.json`;
  const only = checks.size === 1 ? [...checks.values()][0]?.entry?.manifest : undefined;
  // A released entry came first, so while its launch stays the same, no other need be read.
  if (only && isAsReleased(only, historyOf(only.name))) return;

  const others = [...listed].filter((name) => !checks.has(name));
  const peers = peersAmong(join(root, layout.servers) + sep, others, [...checks.values()]);
  const recorded = new Set(existsSync(histories) ? readdirSync(histories) : []);
  const queue = Array.from(checks, ([name, check]) => {
    const isNew = !recorded.has(`${name}.json`);
    return { name, check, isNew, rank: juniority(name, isNew) };
  }).sort((a, b) => a.rank - b.rank || byCodeUnit(a.name, b.name));
  for (const { name, check, isNew } of queue) {
    const collisions = peers.admit(name, check.entry?.manifest, isNew).map(asRule);
    if (check.document) check.findings.push(...placeInManifest(collisions, check.document));
  }
}

function isAsReleased(manifest: Manifest, historyPath: string): boolean {
  const released = (parseOrUndefined(textOrNothing(historyPath)) as Partial<History> | undefined)?.releases?.at?.(
    -1,
  )?.manifest;
  return validateManifest(released) && isSameServer(manifest, released as Manifest);
}

/** With no git history to ask: recorded entries first, then the plainer name, which is the one that gets imitated. */
const juniority = (name: string, isNew: boolean): number =>
  Number(isNew) * 1000 + name.length + (/[\dA-Z]/.test(name) ? 0.5 : 0);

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

/** Given a string, Node builds this object again for each of thousands of files. */
const UTF8 = { encoding: "utf8", flag: "r" } as const;

/** An error in another entry is not reported for this one. */
function textOrNothing(path: string): string {
  try {
    return readFileSync(path, UTF8);
  } catch {
    return "";
  }
}
