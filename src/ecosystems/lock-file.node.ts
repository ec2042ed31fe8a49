import { createHash } from "node:crypto";
import { error, FindingError } from "../findings/finding.ts";
import { readJsonFile, writeTextFile } from "../formats/files.node.ts";
import { validate as validateLock } from "../formats/generated/lock.ts";
import { LIMITS } from "../formats/limits.ts";
import type { Lock } from "../formats/types.ts";
import type { InstallRequest } from "./installed.ts";
import { lockText, makeLock } from "./lock.ts";

/** A contract's `package.tree_digest`. It depends on the packages alone, and not on how the file is laid out. */
export function treeDigest({ ecosystem, packages }: Lock): string {
  return `sha256:${createHash("sha256")
    .update(JSON.stringify(makeLock(ecosystem, packages)))
    .digest("hex")}`;
}

/** A release that was recorded with a lock is never installed by its date instead. */
export function requireRecordedLock({ command, pin, lock }: InstallRequest): void {
  if (!pin.tree_digest || (lock && treeDigest(lock) === pin.tree_digest)) return;
  throw new FindingError(
    error("INSTALL_LOCK_MISMATCH", {
      what: `The lock of ${command.spec.name} is ${lock ? "not the one that was recorded" : "missing"}`,
      why: "Without it, other dependencies could be installed than those that were checked.",
      fix: "Restore the entry's lock.json, or record it again with `hive-mcp test --write`.",
    }),
  );
}

/** Throws a `FindingError` when the file is too large or does not fit the schema. */
export const readLockFile = (path: string): Lock => readJsonFile(path, validateLock, LIMITS.lockBytes);

export const writeLockFile = (path: string, lock: Lock): void => writeTextFile(path, lockText(lock));
