import { counted, listed } from "../../findings/text.ts";
import type { Lock, ToolChange, TreeChange } from "../../formats/types.ts";

function versionsByName({ packages }: Lock): Map<string, Set<string>> {
  const versions = new Map<string, Set<string>>();
  for (const { name, version } of packages) versions.set(name, (versions.get(name) ?? new Set<string>()).add(version));
  return versions;
}

/** A tree can hold several versions of one package. Only those that left or arrived are named. */
export function treeChanges(before: Lock, after: Lock): TreeChange[] {
  const [old, now] = [versionsByName(before), versionsByName(after)];
  const onlyIn = (these: Set<string> | undefined, those: Set<string> | undefined) =>
    [...(these ?? [])].filter((version) => !those?.has(version));
  return [...new Set([...old.keys(), ...now.keys()])]
    .sort()
    .map((name) => ({
      name,
      before: onlyIn(old.get(name), now.get(name)),
      after: onlyIn(now.get(name), old.get(name)),
    }))
    .filter((change) => change.before.length + change.after.length > 0);
}

/** A version whose files have changed was published again, which is how a package is hijacked. */
export function republishedDependencies(before: Lock | undefined, after: Lock | undefined): ToolChange[] {
  const digestsOf = (lock: Lock | undefined) =>
    new Map(lock?.packages.filter(({ bundled }) => !bundled).map((one) => [`${one.name} ${one.version}`, one]));
  const old = digestsOf(before);
  return [...digestsOf(after)].flatMap(([release, { name, digests }]): ToolChange[] => {
    const known = old.get(release)?.digests;
    if (!known || digests.every((digest) => known.includes(digest))) return [];
    const text = `\`${release}\` has other files than before`;
    return [{ tool: "", subject: "dependency", name, kind: "changed", bump: "patch", text, needs_maintainer: true }];
  });
}

const kindOfTreeChange = ({ before, after }: TreeChange): ToolChange["kind"] =>
  before.length === 0 ? "added" : after.length === 0 ? "removed" : "changed";

/** "zod 3.25.0 → 4.1.0" */
export function describeTreeChange(change: TreeChange): string {
  const [before, after, kind] = [change.before.join(", "), change.after.join(", "), kindOfTreeChange(change)];
  return `${change.name} ${kind === "changed" ? `${before} → ${after}` : `${before}${after} ${kind}`}`;
}

const DIFFERENCES_SHOWN = 20;

/** A line for each way in which two locks with different digests differ. */
export function explainLockDifference(before: Lock, after: Lock): string[] {
  const lines = [
    ...treeChanges(before, after).map(describeTreeChange),
    ...republishedDependencies(before, after).map(({ text }) => text),
  ];
  if (lines.length === 0) return ["the same versions, with other folders, files or platforms"];
  const more = lines.length - DIFFERENCES_SHOWN;
  return more > 0 ? [...lines.slice(0, DIFFERENCES_SHOWN), `and ${more} more`] : lines;
}

/** "2 packages added and 5 changed" */
export function summariseTree(changes: readonly TreeChange[]): string {
  const tallies = (["added", "removed", "changed"] as const)
    .map((kind) => ({ kind, count: changes.filter((change) => kindOfTreeChange(change) === kind).length }))
    .filter(({ count }) => count > 0);
  return listed(tallies.map(({ kind, count }, index) => `${index === 0 ? counted(count, "package") : count} ${kind}`));
}
