import { coerce, parse } from "semver";
import { byCodeUnit } from "../../findings/text.ts";
import type { IndexEntry } from "../../formats/types.ts";

/** What tells one release of an entry from another. */
export type ReleaseId = Pick<IndexEntry, "version" | "package">;

/** Positive when `a` is the higher one. An index that was written by hand may have versions such as `2` or `v1.1`. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [a, b].map((version) => parse(version) ?? coerce(version));
  return first && second ? first.compare(second) : byCodeUnit(a, b);
}

/** Positive when `a` is the later one. A contract can be recorded again for the same version, with a later date. */
export const compareReleases = (a: ReleaseId, b: ReleaseId): number =>
  compareVersions(a.version, b.version) || byCodeUnit(a.package?.resolved_at ?? "", b.package?.resolved_at ?? "");

/** Whether `to` lacks a contract or a lock that `from` has, so that it would run code that nobody checked. */
const losesRecord = (from: IndexEntry, to: IndexEntry): boolean =>
  Boolean(
    (from.tools_digest && !to.tools_digest) || (from.package?.tree_digest && to.package && !to.package.tree_digest),
  );

const recordOf = (entry: IndexEntry): string => JSON.stringify([entry.version, entry.package, entry.tools_digest]);

/** How the index's entry stands to an installed release. Only a `newer` one may replace it unasked. */
export function placeOf(latest: IndexEntry, installed: IndexEntry): "same" | "older" | "unrecorded" | "newer" {
  if (recordOf(latest) === recordOf(installed)) return "same";
  const order =
    compareReleases(latest, installed) || byCodeUnit(latest.last_checked_at ?? "", installed.last_checked_at ?? "");
  const isLoss = losesRecord(installed, latest);
  if (order < 0 || (isLoss && latest.version === installed.version)) return "older";
  return isLoss ? "unrecorded" : "newer";
}
