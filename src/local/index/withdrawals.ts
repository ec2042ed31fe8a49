// Withdrawals and malware reports are kept on this machine, so that an older index or a deleted entry cannot undo them.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isMalware } from "../../ecosystems/facts.ts";
import type { Advisory, IndexEntry } from "../../formats/types.ts";
import { addressKey, fileNameOf, statePath } from "../state/home.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";
import { compareReleases, compareVersions, type ReleaseId } from "./order.ts";

interface MalwareReport {
  advisory: Advisory;
  /** The release that the index reported it for. */
  release: ReleaseId;
}

/** All that an index has ever said against one of its entries. */
export interface Warnings {
  withdrawal?: { version: string; reason: string };
  malware: MalwareReport[];
}

const packageOf = ({ package: pin }: ReleaseId): string => JSON.stringify([pin?.digest, pin?.resolved_at]);

/** What is known once the index's current entry has been taken in. */
function updated(known: Warnings, entry: IndexEntry): Warnings {
  const { version, withdrawn: reason } = entry;
  const release = JSON.parse(JSON.stringify({ version, package: entry.package }));
  const reported = (entry.advisories ?? []).filter(isMalware);
  const isReported = ({ advisory }: MalwareReport) => reported.some(({ id }) => id === advisory.id);
  // A later version that runs the very same packages, and has no report, says that the report was a mistake.
  const isRetracted = (report: MalwareReport) =>
    !reason && compareVersions(version, report.release.version) > 0 && packageOf(release) === packageOf(report.release);
  const kept = known.malware.filter((report) =>
    isReported(report) ? compareReleases(release, report.release) <= 0 : !isRetracted(report),
  );
  const added = reported.filter(({ id }) => !kept.some(({ advisory }) => advisory.id === id));
  const isLater = !known.withdrawal || compareVersions(version, known.withdrawal.version) >= 0;
  const withdrawal = reason && isLater ? { version, reason } : known.withdrawal;
  return { ...(withdrawal && { withdrawal }), malware: [...kept, ...added.map((advisory) => ({ advisory, release }))] };
}

/** Gives the function that says what is known against an entry of this index, and that stores what is new in `current`. */
export function warningsOf(address: string): (name: string, current?: IndexEntry) => Warnings {
  const folder = statePath("withdrawals", addressKey(address));
  const files = new Set(existsSync(folder) ? readdirSync(folder) : []);
  return (name, current) => {
    // Each entry has a file of its own, so that a command that only reads can write it without the lock.
    const file = `${fileNameOf(name)}.json`;
    const { withdrawal, malware = [] } = (files.has(file) && readVersionedFile<Warnings>(join(folder, file))) || {};
    const known = { ...(withdrawal && { withdrawal }), malware };
    if (!current || !(files.has(file) || current.withdrawn || current.advisories)) return known;
    const now = updated(known, current);
    try {
      if (!isDeepStrictEqual(now, known)) writeVersionedFile(join(folder, file), now);
    } catch {
      // On a full or read-only disk, the entry is still refused for as long as the index says so.
    }
    return now;
  };
}

/** The reason of the entry's withdrawal, unless one of these releases lifts it. Only a later version does. */
export function activeWithdrawal({ withdrawal }: Warnings, releases: (IndexEntry | undefined)[]): string | undefined {
  if (!withdrawal) return undefined;
  const lifts = (release?: IndexEntry) =>
    release && !release.withdrawn && compareVersions(release.version, withdrawal.version) > 0;
  return releases.some(lifts) ? undefined : withdrawal.reason;
}

/**
 * The malware that a release runs. A report for a later release counts too if it names a package that this one has:
 * `hasDependency` answers that for its tree.
 */
export function malwareIn(
  { malware }: Warnings,
  release: ReleaseId,
  hasDependency: (advisory: Advisory) => boolean = () => false,
): Advisory[] {
  const { package: pin } = release;
  return malware.flatMap(({ advisory, release: reported }) => {
    const order = compareReleases(release, reported);
    if (order === 0 || (!pin && release.version === reported.version)) return advisory;
    if (!pin) return [];
    if (pin.name === advisory.package) return pin.version === advisory.version ? advisory : [];
    return order < 0 && (packageOf(release) === packageOf(reported) || hasDependency(advisory)) ? advisory : [];
  });
}

/** An index's entry, with the withdrawal and the malware that this copy of the index may be too old to show. */
export function withWarnings(entry: IndexEntry, warnings: Warnings): IndexEntry {
  const withdrawn = activeWithdrawal(warnings, [entry]);
  const { advisories = [] } = entry;
  const missing = malwareIn(warnings, entry).filter(({ id }) => !advisories.some((one) => one.id === id));
  if (withdrawn === entry.withdrawn && missing.length === 0) return entry;
  return { ...entry, withdrawn, ...(missing.length > 0 && { advisories: [...missing, ...advisories] }) };
}
