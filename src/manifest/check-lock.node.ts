import { join } from "node:path";
import { treeDigest } from "../ecosystems/lock-file.node.ts";
import { packageIdentity } from "../ecosystems/package-spec.ts";
import { error, type Finding } from "../findings/finding.ts";
import { checkJsonFile, shownPath } from "../formats/files.node.ts";
import { validate as validateLock } from "../formats/generated/lock.ts";
import { LIMITS } from "../formats/limits.ts";
import type { Lock, PinnedPackage } from "../formats/types.ts";

/** Why a lock does not belong to the recorded package, or undefined when it does. */
export function lockMismatch(pin: PinnedPackage | undefined, lock: Lock | undefined): string | undefined {
  if (!pin?.tree_digest) return lock && "There is a lock, but no contract has its `tree_digest`";
  if (!lock) return "The contract has a `tree_digest`, but there is no lock.json";
  if (treeDigest(lock) !== pin.tree_digest) return "The lock does not have the contract's `tree_digest`";

  const { ecosystem, packages } = lock;
  const hasPackage = packages.some(
    ({ name, version, path, digests }) =>
      digests.includes(pin.digest) &&
      version === pin.version &&
      !path &&
      packageIdentity({ ecosystem, name }) === packageIdentity(pin),
  );
  if (!hasPackage) return `The lock does not hold ${pin.name} ${pin.version} with the contract's digest`;
  const unverifiable = packages.find(({ bundled, digests }) => !bundled && digests.length === 0);
  return unverifiable && `The lock has no digest for ${unverifiable.name} ${unverifiable.version}`;
}

/** Reads an entry's lock.json, if it has one, and gives it only when it fits the contract. */
export function checkLock(
  { folder, hasFile }: { folder: string; hasFile: boolean },
  pin: PinnedPackage | undefined,
  rerecord: string,
): { lock?: Lock; findings: Finding[] } {
  const path = join(folder, "lock.json");
  const document = hasFile ? checkJsonFile(path, validateLock, LIMITS.lockBytes) : undefined;
  const fix = `Do not edit a lock by hand. Record it again: ${rerecord}`;
  if (document?.findings.length)
    return { findings: document.findings.map(({ autofix: _, ...fault }) => ({ ...fault, fix })) };

  const lock = document?.value as Lock | undefined;
  const what = lockMismatch(pin, lock);
  if (!what) return { lock, findings: [] };
  const why = "Users install from the lock, so it must be the one that was recorded with the contract.";
  return { findings: [error("MANIFEST_STALE_LOCK", { file: shownPath(path), what, why, fix })] };
}
