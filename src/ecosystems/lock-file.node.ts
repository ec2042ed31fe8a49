import { digestOf } from "../contract/digest.node.ts";
import { readJsonFile, writeTextFile } from "../formats/files.node.ts";
import { validate as validateLock } from "../formats/generated/lock.ts";
import { LIMITS } from "../formats/limits.ts";
import type { Lock } from "../formats/types.ts";
import { lockText, makeLock } from "./lock.ts";

/** A contract's `package.tree_digest`. It depends on the packages alone, and not on how the file is laid out. */
export function treeDigest({ ecosystem, packages }: Lock): string {
  return `sha256:${digestOf({ ecosystem, packages: makeLock(ecosystem, packages).packages })}`;
}

/** Throws a `FindingError` when the file is too large or does not fit the schema. */
export const readLockFile = (path: string): Lock => readJsonFile(path, validateLock, LIMITS.lockBytes);

export const writeLockFile = (path: string, lock: Lock): void => writeTextFile(path, lockText(lock));
