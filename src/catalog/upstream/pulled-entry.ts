import { existsSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../contract/digest.node.ts";
import { lockText } from "../../ecosystems/lock.ts";
import { readJsonDocument, readJsonFile } from "../../formats/files.node.ts";
import { validate as validateRecord } from "../../formats/generated/upstream.ts";
import { isObject, mapValues, toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { LIMITS } from "../../formats/limits.ts";
import { schemaUrl } from "../../formats/settings.ts";
import type { Contract, PullRecord } from "../../formats/types.ts";
import { withoutEvidence } from "../../probe/trial/evidence.ts";
import type { EntryFiles } from "./source.ts";

/** New texts by their paths from the registry's root. Null removes a file. */
export type FileChanges = Record<string, string | null>;

/** Whether the entry in this folder belongs to an upstream registry. */
export const isPulled = (folder: string): boolean => existsSync(join(folder, "upstream.json"));

export const readPullRecord = (root: string, name: string): PullRecord =>
  readJsonFile(join(root, layout.pullRecord(name)), validateRecord);

/** Leaves out what this registry's own probes add to a contract: the lock's digest and the evidence. Layout does not count. */
function contentDigest(value: unknown): string {
  if (!isObject(value) || !("tokens" in value)) return digestOf([value]);
  const contract = withoutEvidence(value as unknown as Contract);
  return digestOf([{ ...contract, package: contract.package && { ...contract.package, tree_digest: undefined } }]);
}

/** The pulled files that someone has edited since, and those that are gone. */
export function compareWithRecord(folder: string, { files }: PullRecord): { edited: string[]; missing: string[] } {
  const missing = Object.keys(files).filter((file) => !existsSync(join(folder, file)));
  const digestNow = (file: string) => contentDigest(readJsonDocument(join(folder, file), LIMITS.indexBytes).value);
  const edited = Object.keys(files).filter((file) => !missing.includes(file) && digestNow(file) !== files[file]);
  return { edited, missing };
}

/** An entry's files as they are written here, with the record that marks them as pulled. */
export function pulledFiles({ manifest: original, contract, lock }: EntryFiles, sourceDigest: string): FileChanges {
  const { name } = original;
  // The upstream's own address for the schema is often a relative path, which leads nowhere here.
  const manifest = { ...original, ...(original.$schema && { $schema: schemaUrl("manifest") }) };
  const written = {
    "manifest.json": manifest,
    ...(contract && { "contract.json": contract }),
    ...(lock && { "lock.json": JSON.parse(lockText(lock)) }),
  };
  const files = mapValues(written, contentDigest);
  return {
    [layout.manifest(name)]: toJsonText(manifest),
    [layout.contract(name)]: contract ? toJsonText(contract) : null,
    [layout.lock(name)]: lock ? lockText(lock) : null,
    [layout.pullRecord(name)]: toJsonText({ format_version: 1, source_digest: sourceDigest, files }),
  };
}
