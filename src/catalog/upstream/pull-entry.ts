import { existsSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { digestOf } from "../../contract/digest.node.ts";
import { isMalware } from "../../ecosystems/facts.ts";
import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, type Finding, FindingError, warning } from "../../findings/finding.ts";
import { listed, quoted, truncate } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import type { IndexEntry, Manifest } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { readEntry } from "../../manifest/entry.node.ts";
import { compareWithRecord, type FileChanges, isPulled, pulledFiles, readPullRecord } from "./pulled-entry.ts";
import type { EntryFiles, UpstreamSource } from "./source.ts";

/** What a pull does with one included entry. */
export interface PullResult {
  name: string;
  status: "added" | "updated" | "withdrawn" | "current" | "skipped";
  /** Its version here, before and after. */
  from?: string;
  to?: string;
  /** Set when the upstream says that the copy here must no longer run. */
  urgent: boolean;
  reason?: string;
  findings: Finding[];
  files?: FileChanges;
  /** The manifest that `files` holds. */
  manifest?: Manifest;
}

export interface PullContext {
  root: string;
  source: UpstreamSource;
  /** Whether the registry will list a name after this pull. */
  willList(name: string): boolean;
}

export const skipped = (name: string, findings: Finding[], urgent = false): PullResult => ({
  name,
  status: "skipped",
  urgent,
  reason: findings[0]?.what,
  findings,
});

const keepOrReplace = (name: string): string =>
  `To keep yours, take it out of "include" in ${layout.settings}. To take the upstream's, delete ${layout.entry(name)}.`;

const localEntry = (name: string, what: string): Finding =>
  error("PULL_LOCAL_ENTRY", { what, why: "A pull never overwrites your work.", fix: keepOrReplace(name) });

function notUpstream(name: string, { source }: PullContext, isHere: boolean): Finding {
  const what = `${quoted(name)} is not in ${source.shownAddress}`;
  if (isHere) {
    const fix = `Withdraw it here, or make it your own: delete ${layout.pullRecord(name)} and take it out of "include".`;
    return warning("PULL_NOT_UPSTREAM", { what, why: "Your copy stays, and gets no more updates.", fix });
  }
  const fix = didYouMean(name, source.names()) ?? `Correct "include" in ${layout.settings}.`;
  return error("PULL_NOT_UPSTREAM", { what, why: "There is nothing to pull.", fix });
}

const notTaken = (what: string, why: string): Finding =>
  warning("PULL_NOT_TAKEN", { what, why, fix: "Nothing: a later release is taken when there is one." });

/** Malware is reported for the upstream's newest release, which may have packages that an older copy does not. */
function reasonToWithdraw({ withdrawn, advisories = [] }: IndexEntry, { lock }: EntryFiles): string | undefined {
  const inCopy = advisories.filter(
    (one) => !lock || lock.packages.some(({ name, version }) => name === one.package && version === one.version),
  );
  return withdrawalOf({ withdrawn, advisories: inCopy.filter(isMalware) });
}

/** Needs only the index, so that no missing file can delay it. */
function withdraw(here: EntryFiles, upstream: IndexEntry, reason: string): PullResult {
  const { name, version: from } = here.manifest;
  const isNewer = upstream.withdrawn && semver.valid(upstream.version) && semver.gt(upstream.version, from);
  // A pre-release sorts before the upstream's next version, which can then lift the withdrawal.
  const to = isNewer ? upstream.version : (semver.inc(from, "prerelease") ?? from);
  const manifest = { ...here.manifest, version: to, withdrawn: truncate(reason, 1000) };
  const files = pulledFiles({ ...here, manifest }, digestOf(reason));
  return { name, status: "withdrawn", from, to, urgent: true, reason, findings: [], files, manifest };
}

/** A replacement that is not listed here would make the entry invalid. */
function withListedReplacement(manifest: Manifest, { willList }: PullContext): Manifest {
  const { deprecated_by: replacement, ...rest } = manifest;
  return !replacement || willList(replacement) ? manifest : rest;
}

/** Decides what to do with one name of `include`. It writes nothing. Throws a `FindingError`. */
export async function pullEntry(name: string, context: PullContext): Promise<PullResult> {
  const { root, source } = context;
  const folder = join(root, layout.entry(name));
  if (existsSync(folder) && !isPulled(folder))
    throw new FindingError(localEntry(name, `${quoted(name)} is an entry of this registry's own`));
  const record = existsSync(folder) ? readPullRecord(root, name) : undefined;
  const { edited = [], missing = [] } = record ? compareWithRecord(folder, record) : {};
  const here = existsSync(join(root, layout.manifest(name))) ? readEntry(folder) : undefined;
  const from = here?.manifest.version;
  const current: PullResult = { name, status: "current", from, to: from, urgent: false, findings: [] };

  const upstream = source.entry(name);
  if (!upstream) return skipped(name, [notUpstream(name, context, here !== undefined)]);
  const danger = withdrawalOf(upstream);
  if (danger && here?.manifest.withdrawn) return current;
  const reason = here && reasonToWithdraw(upstream, here);
  if (edited.length > 0) {
    const urgency = reason ? `. Withdraw it by hand, as the upstream has: ${reason}` : "";
    return skipped(
      name,
      [localEntry(name, `${listed(edited)} of ${quoted(name)} was edited here${urgency}`)],
      !!reason,
    );
  }
  if (here && reason) return withdraw(here, upstream, reason);
  if (danger) return skipped(name, [notTaken(`${quoted(name)} ${upstream.version} must not run`, danger)]);

  const files = await source.files(upstream);
  const sourceDigest = digestOf(files);
  if (record?.source_digest === sourceDigest && missing.length === 0) return current;
  const to = files.manifest.version;
  if (from && semver.lt(to, from)) {
    const what = `The upstream has ${quoted(name)} ${to}, which is older than ${from}`;
    return skipped(name, [notTaken(what, "Going back could undo a fix or a withdrawal.")]);
  }
  const manifest = withListedReplacement(files.manifest, context);
  const changes = pulledFiles({ ...files, manifest }, sourceDigest);
  return { ...current, status: here ? "updated" : "added", to, files: changes, manifest };
}
