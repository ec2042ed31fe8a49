import { compareBumps, highestBump } from "../../contract/bump.ts";
import { diffTools, type ToolDiff } from "../../contract/diff.ts";
import { diffListings, type FullListing } from "../../contract/diff-listing.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import type { Lock, Manifest, PinnedPackage, ToolChange, TreeChange } from "../../formats/types.ts";
import { packageChanges } from "./package.ts";
import { permissionChanges } from "./permissions.ts";
import { readOnlyChanges } from "./read-only.ts";
import { settingChanges } from "./settings.ts";
import { republishedDependencies, summariseTree, treeChanges } from "./tree.ts";

/** One release of an entry. What is not known of both releases is not compared. */
export interface ReleaseState {
  /** For an index entry, pass `nativeEntry(entry)`. */
  manifest: Omit<Manifest, "$schema">;
  /** The contract, or the same lists from another record. Without it, the manifest's tool names are compared. */
  listing?: FullListing;
  package?: PinnedPackage;
  lock?: Lock;
}

export interface ReleaseDiff extends ToolDiff {
  /** The packages that were added, removed or moved to another version. Absent unless both locks are known. */
  tree?: TreeChange[];
}

/** A release's changes for a terminal, with a line for what it does to the dependency tree. */
export function formatRelease({ tree = [], ...diff }: ReleaseDiff): string {
  return [...(tree.length > 0 ? [`Dependencies: ${summariseTree(tree)}`] : []), formatDiff(diff)].join("\n");
}

/** Whether a change is to something that the running server lists. */
export const isInListing = ({ subject }: ToolChange): boolean =>
  !subject || ["prompt", "resource", "resource_template"].includes(subject);

/** Puts breaking changes first, and otherwise keeps the order. */
export function inOrderOfImpact(changes: readonly ToolChange[]): ToolDiff {
  const needsLook = (change: ToolChange) => Number(!!(change.needs_maintainer || change.needs_consent));
  const isBreak = (change: ToolChange) => Number(change.bump === "major");
  return {
    bump: highestBump(changes.map(({ bump }) => bump)),
    changes: changes.toSorted(
      (a, b) => isBreak(b) - isBreak(a) || needsLook(b) - needsLook(a) || compareBumps(b.bump, a.bump),
    ),
  };
}

function listingChanges(before: ReleaseState, after: ReleaseState): ToolChange[] {
  if (before.listing && after.listing) return diffListings(before.listing, after.listing).changes;
  const { changes } = diffTools(before.listing ?? before.manifest, after.listing ?? after.manifest);
  return changes.filter(({ kind }) => kind !== "changed");
}

/** What changed between two releases of an entry. The gate, the history, the site and `update` all ask here. */
export function diffReleases(before: ReleaseState, after: ReleaseState): ReleaseDiff {
  const listed = listingChanges(before, after);
  const changes = [
    ...listed,
    ...readOnlyChanges(before, after, listed),
    ...settingChanges(before.manifest, after.manifest),
    ...permissionChanges(before.manifest, after.manifest),
    ...packageChanges(before, after),
    ...republishedDependencies(before.lock, after.lock),
  ];
  return {
    ...inOrderOfImpact(changes),
    ...(before.lock && after.lock && { tree: treeChanges(before.lock, after.lock) }),
  };
}
