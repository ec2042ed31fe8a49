import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readLockFile } from "../ecosystems/lock-file.node.ts";
import { FindingError } from "../findings/finding.ts";
import { readJsonDocument, readJsonFile } from "../formats/files.node.ts";
import { validate as validateContract } from "../formats/generated/contract.ts";
import type { JsonDocument } from "../formats/json-document.ts";
import { LIMITS } from "../formats/limits.ts";
import type { Contract, Lock, Manifest } from "../formats/types.ts";
import { checkManifest } from "./check.ts";

/** A manifest that fits the schema, with its contract if one is recorded. */
export interface Entry {
  folder: string;
  manifest: Manifest;
  contract?: Contract;
  /** The tree that the contract's `package.tree_digest` names. */
  lock?: Lock;
  /** The manifest's file, in which `placeInManifest` places findings. */
  document: JsonDocument;
}

/** The manifest that a user means by a path: the file itself, or the one in that folder. */
export function manifestPathOf(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return join(path, "manifest.json");
  return ["contract.json", "lock.json", "README.md"].includes(basename(path))
    ? join(dirname(path), "manifest.json")
    : path;
}

/** Reads an entry without judging it by the rules. Throws a `FindingError` when a file does not fit its schema. */
export function readEntry(path: string, { ignoreLock = false } = {}): Entry {
  const manifestPath = manifestPathOf(path);
  const document = readJsonDocument(manifestPath);
  const { manifest, findings } = checkManifest(document);
  if (!manifest) throw new FindingError(findings);
  const folder = dirname(manifestPath);
  const contractPath = join(folder, "contract.json");
  if (!existsSync(contractPath)) return { folder, manifest, document };
  const contract = readJsonFile<Contract>(contractPath, validateContract, LIMITS.toolFileBytes);
  const lockPath = join(folder, "lock.json");
  const hasLock = contract.package?.tree_digest && existsSync(lockPath);
  return { folder, manifest, document, contract, ...(hasLock && !ignoreLock && { lock: readLockFile(lockPath) }) };
}
