import { existsSync } from "node:fs";
import { join } from "node:path";
import { readLockFile, treeDigest, writeLockFile } from "../ecosystems/lock-file.node.ts";
import { layout } from "../formats/layout.ts";
import type { History, Lock, Release } from "../formats/types.ts";
import type { CatalogEntry } from "./load.ts";

export function archivedLock(root: string, name: string, release: Release | undefined): Lock | undefined {
  const digest = release?.package?.tree_digest;
  const path = digest && join(root, layout.releaseLock(name, digest));
  return path && existsSync(path) ? readLockFile(path) : undefined;
}

/** Keeps a release's lock with the history, so that `install --version` finds it after the entry has moved on. */
export function archiveLock(root: string, name: string, history: History, lock: Lock): void {
  const digest = treeDigest(lock);
  if (history.releases.some((release) => release.package?.tree_digest === digest))
    writeLockFile(join(root, layout.releaseLock(name, digest)), lock);
}

/** The lock of the entry and of each of its releases, by the path at which a client asks for it. */
export function releaseLocks(root: string, { manifest, contract, lock, history }: CatalogEntry): Map<string, Lock> {
  const locks = new Map<string, Lock>();
  const current = contract?.package?.tree_digest;
  if (lock && current) locks.set(layout.releaseLock(manifest.name, current), lock);
  for (const { package: pin } of history?.releases ?? []) {
    const path = pin?.tree_digest && layout.releaseLock(manifest.name, pin.tree_digest);
    if (path && !locks.has(path) && existsSync(join(root, path))) locks.set(path, readLockFile(join(root, path)));
  }
  return locks;
}
