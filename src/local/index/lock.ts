import { treeDigest } from "../../ecosystems/lock-file.node.ts";
import { error, FindingError, messageOf } from "../../findings/finding.ts";
import { validate as validateLock } from "../../formats/generated/lock.ts";
import { layout } from "../../formats/layout.ts";
import type { IndexEntry, Lock } from "../../formats/types.ts";
import { shownAddress } from "../state/config.ts";
import type { StoredIndex } from "./cache.ts";
import { jsonBesideIndex } from "./source.ts";

/**
 * The lock that a release was recorded with, from beside the index. Undefined for a release that has none.
 * Throws a `FindingError` when it cannot be had, since the date alone could give other dependencies.
 */
export async function fetchLock(index: StoredIndex, release: IndexEntry): Promise<Lock | undefined> {
  const { name, version } = release;
  const wanted = release.package?.tree_digest;
  if (!wanted) return undefined;

  let problem = "is missing";
  // A release is in the history only after its first probe, and `lock.json` may belong to a newer one.
  const paths = [layout.releaseLock(name, String(wanted)), layout.lock(name)];
  for (const path of paths) {
    try {
      const found = await jsonBesideIndex(index, path);
      if (validateLock(found) && treeDigest(found as Lock) === wanted) return found as Lock;
      if (found !== undefined) problem = "is not the one that the index names";
    } catch (cause) {
      problem = `could not be fetched: ${messageOf(cause)}`;
    }
  }
  throw new FindingError(
    error("INSTALL_LOCK_MISMATCH", {
      what: `The lock of ${name} ${version} ${problem}`,
      why: "Without it, other dependencies could be installed than those that were checked, so nothing was installed.",
      fix: `Run \`hive-mcp update\` and try again. If ${shownAddress(index.address)} is a copy of an index, put ${paths.join(" or ")} beside it.`,
    }),
  );
}
