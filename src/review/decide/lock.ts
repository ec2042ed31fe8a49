import { treeDigest } from "../../ecosystems/lock-file.node.ts";
import { error, type Finding } from "../../findings/finding.ts";
import { layout } from "../../formats/layout.ts";
import { explainLockDifference } from "../../manifest/release/tree.ts";
import type { EntryRule } from "../facts.ts";

const untrueLock = (name: string, what: string, why: string, detail?: string): Finding =>
  error("REVIEW_LOCK_UNTRUE", {
    file: layout.lock(name),
    what,
    why,
    fix: `hive-mcp test ${layout.entry(name)} --update --write`,
    ...(detail && { detail }),
  });

/** Nobody reads a lock line by line, so a package that is swapped in one would reach every user. */
export const lockIsWhatResolves: EntryRule = ({ name, after: { lock }, observation }) => {
  const resolved = observation?.lock;
  if (!lock || !(resolved || observation?.seen)) return [];
  if (resolved && treeDigest(resolved) === treeDigest(lock)) return [];
  return [
    untrueLock(
      name,
      "The lock is not the tree that the package's version and date give",
      "Users install exactly what the lock names, so the gate resolves the tree itself and compares the two.",
      resolved && ["From the lock to what is resolved:", ...explainLockDifference(lock, resolved)].join("\n"),
    ),
  ];
};

/** Validation reports a lock that is missing while the contract names one. This is for when both were taken out. */
export const lockStays: EntryRule = ({ name, before, after }) => {
  const pin = after.contract?.package;
  if (!before?.lock || pin?.ecosystem !== before.lock.ecosystem || pin.tree_digest) return [];
  return [untrueLock(name, "The lock is removed", "Without it, users could get dependencies that no probe has seen.")];
};
