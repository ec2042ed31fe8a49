import { indexEntry } from "../../catalog/index.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { isObject } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { IndexEntry, Release } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { indexFlag } from "../index-flag.ts";
import type { KnownListing } from "../state/installation.ts";
import type { StoredIndex } from "./cache.ts";
import { usableEntry } from "./shape.ts";
import { jsonBesideIndex } from "./source.ts";

/** In a repository the contract and the history are separate files. On a built site, one file has both. */
async function partOf(index: StoredIndex, name: string, part: "contract" | "history") {
  const read = (path: string) => jsonBesideIndex(index, path).catch(() => undefined);
  const file = await read(layout[part](name));
  if (isObject(file)) return file;
  const details = await read(layout.serverDetails(name));
  return isObject(details) && isObject(details[part]) ? details[part] : undefined;
}

/** An entry's releases, oldest first, or none when its history cannot be had. */
export async function releasesOf(index: StoredIndex, name: string): Promise<Release[]> {
  const releases = (await partOf(index, name, "history"))?.releases;
  return Array.isArray(releases) ? releases.filter((release) => isObject(release?.manifest)) : [];
}

/** The recorded tools of this release. The file beside the index may be newer than the index, so its digest must agree. */
export async function contractOf(index: StoredIndex, entry: IndexEntry): Promise<KnownListing | undefined> {
  if (!entry.tools_digest) return undefined;
  const contract = (await partOf(index, entry.name, "contract")) as KnownListing | undefined;
  const isList = Array.isArray(contract?.tools) && contract.tools.every((tool) => typeof tool?.name === "string");
  return isList && toolsDigest(contract) === entry.tools_digest ? contract : undefined;
}

/** A past release, as the index published it at the time. */
function entryOf({ manifest, package: pinned, tools_digest, tool_digests = {} }: Release, current: IndexEntry) {
  const summaries = new Map(current.tools.map(({ name, description }) => [name, description]));
  return usableEntry(current.name, {
    ...indexEntry({ manifest }),
    tools: Object.keys(tool_digests).map((name) => ({
      name,
      description: summaries.get(name),
      ...manifest.tools?.find((tool) => tool.name === name),
    })),
    package: pinned,
    tools_digest,
    // What has been learnt about the entry since holds for its old releases too.
    advisories: pinned?.version === current.package?.version ? current.advisories : undefined,
    status: current.status,
    deprecated: current.deprecated,
    deprecated_by: current.deprecated_by,
    security_sensitive: current.security_sensitive || manifest.security_sensitive,
    health: { state: "unchecked", reason: "Only the newest release is probed." },
  });
}

/** Every release in an entry's history. One version can have been recorded more than once, with another tree. */
export const pastReleases = async (index: StoredIndex, current: IndexEntry): Promise<IndexEntry[]> =>
  (await releasesOf(index, current.name)).map((release) => entryOf(release, current));

export async function releaseOf(index: StoredIndex, current: IndexEntry, wanted: string): Promise<IndexEntry> {
  const version = wanted.replace(/^v(?=\d)/, "");
  if (version === current.version) return current;
  const releases = await releasesOf(index, current.name);
  const release = releases.find((one) => one.version === version);
  if (release) return entryOf(release, current);

  const ofPackage = [...releases, current].findLast((one) => one.package?.version === version);
  const versions = [...new Set([...releases.map((one) => one.version), current.version])];
  const meant = ofPackage?.version ?? current.version;
  throw new FindingError(
    error("MCP_VERSION_CONFLICT", {
      what: `${quoted(current.name)} has no release ${quoted(wanted)}`,
      why: ofPackage
        ? `That is the version of its package, which release ${meant} of the entry runs.`
        : `${releases.length > 0 ? "Its releases are" : "No history was found beside the index, which has"} ${listed(versions.slice(-20))}.`,
      fix: commandLine("install", current.name, "--version", meant, ...indexFlag(index.address)),
    }),
  );
}
