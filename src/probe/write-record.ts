import { join } from "node:path";
import { writeLockFile } from "../ecosystems/lock-file.node.ts";
import { writeJsonFile } from "../formats/files.node.ts";
import type { Contract, Lock } from "../formats/types.ts";

/** Writes what a probe saw into an entry's folder, and gives the paths. */
export function writeRecord(folder: string, contract: Contract, lock: Lock | undefined): string[] {
  const [contractPath, lockPath] = [join(folder, "contract.json"), join(folder, "lock.json")];
  if (lock) writeLockFile(lockPath, lock);
  writeJsonFile(contractPath, contract);
  return lock ? [contractPath, lockPath] : [contractPath];
}
