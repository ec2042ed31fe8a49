import { diffListings, isDrift } from "../../contract/diff-listing.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import type { IndexEntry, ToolChange } from "../../formats/types.ts";
import { nativeEntry } from "../../launch/published.ts";
import { diffReleases, inOrderOfImpact, isInListing, type ReleaseDiff } from "../../manifest/release/diff.ts";
import { findLock } from "../index/lock.ts";
import { contractOf, releasesOf } from "../index/release.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import { knownListing } from "../servers/servers.ts";
import type { Update } from "./update.ts";

/** What the update does to the tools and prompts, from the best record that there is. Undefined with no record. */
async function listingChanges({ index, server, installed, latest }: Update): Promise<ToolChange[] | undefined> {
  const [known, contract] = [knownListing(server), await contractOf(index, latest)];
  const knownAgainstNew = () =>
    known && contract && withoutSecrets(server, diffListings(known, contract).changes.filter(isDrift));
  // Tools that the user's own settings add are in no contract, and would seem to be removed.
  if (known && contract && toolsDigest(known) === installed.tools_digest) return knownAgainstNew();

  const releases = await releasesOf(index, latest.name);
  const [from = -1, to = -1] = [installed, latest].map(({ version }) =>
    releases.findIndex((one) => one.version === version),
  );
  if (from >= 0 && to > from)
    return releases
      .slice(from + 1, to + 1)
      .flatMap((release) => release.changes ?? [])
      .filter(isInListing);
  return latest.tools_digest && latest.tools_digest === installed.tools_digest ? [] : knownAgainstNew();
}

/** What an update would change, with nothing installed or started. */
export async function previewUpdate(update: Update): Promise<ReleaseDiff> {
  const { index, installed, latest } = update;
  const hasOtherTree = installed.package?.tree_digest !== latest.package?.tree_digest;
  const stateOf = async (entry: IndexEntry) => ({
    manifest: nativeEntry(entry),
    package: entry.package,
    // The preview can do without a lock. The install itself reports one that is missing.
    lock: hasOtherTree ? (await findLock(index, entry)).lock : undefined,
  });
  const diff = diffReleases(...(await Promise.all([stateOf(installed), stateOf(latest)])));
  const listed = await listingChanges(update);
  if (!listed) return diff;
  return { ...diff, ...inOrderOfImpact([...listed, ...diff.changes.filter((change) => !isInListing(change))]) };
}
