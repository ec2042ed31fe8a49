import { treeDigest } from "../../ecosystems/lock-file.node.ts";
import { packageCommandOf } from "../../ecosystems/package-command.ts";
import { error, FindingError, findingsOf, messageOf } from "../../findings/finding.ts";
import { validate as validateLock } from "../../formats/generated/lock.ts";
import { layout } from "../../formats/layout.ts";
import type { IndexEntry, Lock } from "../../formats/types.ts";
import { blocksOf, launchedPackage } from "../../launch/blocks.ts";
import { nativeEntry } from "../../launch/published.ts";
import { shownAddress } from "../state/config.ts";
import type { StoredIndex } from "./cache.ts";
import { jsonBesideIndex } from "./source.ts";

/** The lock, or why it was not found. `isAltered` says that another lock is in its place. */
type LockSearch = { lock?: Lock; problem?: string; isAltered?: boolean };

/** Looks for a release's lock beside the index. */
export async function findLock(index: StoredIndex, { name, package: pin }: IndexEntry): Promise<LockSearch> {
  const wanted = pin?.tree_digest;
  if (!wanted) return {};
  let result: LockSearch = { problem: "is missing" };
  // A release is in the history only after its first probe, and `lock.json` may belong to a newer one.
  for (const path of [layout.releaseLock(name, String(wanted)), layout.lock(name)]) {
    try {
      const found = await jsonBesideIndex(index, path);
      if (!validateLock(found)) continue;
      if (treeDigest(found as Lock) === wanted) return { lock: found as Lock };
      result = { problem: "is not the one that the index names", isAltered: true };
    } catch (cause) {
      if (!result.isAltered) result = { problem: `could not be fetched (${messageOf(cause)})` };
    }
  }
  return result;
}

/** Makes the lock again from the release's date. The index's digest shows whether that gives the very same one. */
async function rebuildLock(release: IndexEntry): Promise<Lock | undefined> {
  const manifest = nativeEntry(release);
  const [command] = blocksOf(manifest).flatMap(([, block]) => packageCommandOf(block) ?? []);
  const pin = release.package;
  if (!command || !pin) return undefined;
  const { resolvePackage } = await import("../../ecosystems/install.node.ts");
  const spec = { ...launchedPackage(manifest), ...command.spec };
  const lock = await resolvePackage({ command: { ...command, spec }, pin }).catch((cause) => void findingsOf(cause));
  return lock && treeDigest(lock) === pin.tree_digest ? lock : undefined;
}

/**
 * The lock that a release was recorded with. Undefined for a release that has none. An index may be served with no
 * file beside it, so a missing lock is rebuilt. Throws a `FindingError` when the recorded one cannot be had.
 */
export async function fetchLock(index: StoredIndex, release: IndexEntry): Promise<Lock | undefined> {
  const { lock, problem, isAltered } = await findLock(index, release);
  if (!problem) return lock;
  const rebuilt = !isAltered && (await rebuildLock(release));
  if (rebuilt) return rebuilt;

  const { name, version, package: pin } = release;
  const path = layout.releaseLock(name, String(pin?.tree_digest));
  throw new FindingError(
    error("INSTALL_LOCK_MISMATCH", {
      what: `The lock of ${name} ${version} ${problem}${isAltered ? "" : ", and its date does not give the recorded tree"}`,
      why: "Without it, other dependencies could be installed than those that were checked, so nothing was installed.",
      fix: `Run \`hive-mcp update\` and try again. If ${shownAddress(index.address)} is a copy of an index, publish the registry's ${path} or ${layout.lock(name)} beside it, under the same path.`,
    }),
  );
}
