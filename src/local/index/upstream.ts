import { resolve } from "node:path";
import manifestSchema from "../../../schema/manifest.schema.json";
import { indexEntry } from "../../catalog/index.ts";
import type { EntryFiles, OpenUpstream } from "../../catalog/upstream/source.ts";
import { canonicalJson } from "../../contract/canonical.ts";
import { error, type Finding, FindingError, messageOf } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { validate as validateContract } from "../../formats/generated/contract.ts";
import { validate as validateManifest } from "../../formats/generated/manifest.ts";
import { validate as validateTaxonomy } from "../../formats/generated/taxonomy.ts";
import { isObject } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { schemaFindings, type Validator } from "../../formats/schema-findings.ts";
import type { Contract, IndexEntry, Manifest, Taxonomy } from "../../formats/types.ts";
import { nativeEntry } from "../../launch/published.ts";
import { withStandaloneLaunches } from "../../launch/standalone.ts";
import { shownAddress } from "../state/config.ts";
import type { StoredIndex } from "./cache.ts";
import { fetchLock } from "./lock.ts";
import { usableEntry } from "./shape.ts";
import { jsonBesideIndex, loadIndex } from "./source.ts";

/** What an index entry takes from the files. The rest is its health, or depends on the hive-mcp that built it. */
const FROM_FILES = [...Object.keys(manifestSchema.properties), "package", "tools_digest", "token_cost"];

const unverified = (what: string): FindingError =>
  new FindingError(
    error("PULL_UNVERIFIED", {
      what,
      why: "Only the files that the upstream index was built from are taken.",
      fix: "The upstream may be publishing a change, so try again later. If it still fails, update hive-mcp.",
    }),
  );

/** In a repository each part is a file. On a built site, one file has them all. */
async function fetchPart<T>(index: StoredIndex, name: string, part: "manifest" | "contract", validate: Validator) {
  const subject = `The ${part} of ${quoted(name)}`;
  const read = (path: string) =>
    jsonBesideIndex(index, path).catch((cause) => {
      throw unverified(`${subject} could not be fetched: ${messageOf(cause)}`);
    });
  const file = await read(layout[part](name));
  const details = file ?? (await read(layout.serverDetails(name)));
  const value = file ?? (isObject(details) ? details[part] : undefined);
  if (value === undefined) throw unverified(`${subject} is not beside the upstream index`);
  const [misfit] = schemaFindings(validate, value);
  if (misfit) throw unverified(`${subject} is not valid: ${misfit.what}`);
  return value as T;
}

async function verifiedFiles(index: StoredIndex, entry: IndexEntry): Promise<EntryFiles> {
  const { name } = entry;
  const manifest = await fetchPart<Manifest>(index, name, "manifest", validateManifest);
  const contract = entry.tools_digest
    ? await fetchPart<Contract>(index, name, "contract", validateContract)
    : undefined;
  const rebuilt = usableEntry(manifest.name, indexEntry({ manifest, contract }));
  // The runner's flags depend on the hive-mcp that built the index, so both sides get the same.
  const [ours, theirs] = [rebuilt, entry].map(
    (one) => new Map(Object.entries(withStandaloneLaunches(nativeEntry(one)))),
  );
  const wrong = FROM_FILES.filter((field) => canonicalJson(ours?.get(field)) !== canonicalJson(theirs?.get(field)));
  if (wrong.length > 0)
    throw unverified(`The files of ${quoted(name)} differ from the upstream index in ${listed(wrong.map(quoted))}`);
  const lock = await fetchLock(index, entry).catch((cause) => {
    throw unverified(messageOf(cause));
  });
  return { manifest, contract, lock };
}

const asUnavailable = ({ what, fix }: Finding): Finding =>
  error("INDEX_UNAVAILABLE", { what, why: "An older copy could miss a withdrawal, so it is not used.", fix });

export const openUpstream: OpenUpstream = async (address, root) => {
  const isPath = !/^(https?:|file:|~)/i.test(address);
  const index = await loadIndex({ index: isPath ? resolve(root, address) : address, refresh: true });
  if (index.findings.length > 0) throw new FindingError(index.findings.map(asUnavailable));
  const names = index.names();
  return {
    shownAddress: shownAddress(address),
    names: () => names,
    entry: index.entry,
    files: (entry) => verifiedFiles(index, entry),
    async taxonomy() {
      const found = await jsonBesideIndex(index, layout.taxonomy).catch(() => undefined);
      return validateTaxonomy(found) ? (found as Taxonomy) : undefined;
    },
  };
};
