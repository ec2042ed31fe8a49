import type { Contract } from "../../formats/types.ts";
import { storedIndex } from "../index/cache.ts";
import { contractOf } from "../index/release.ts";
import type { RegistryServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";

interface RecordedContract {
  listing: KnownListing;
  /** It has the same tools, but is of a newer package, so its prompts and resources may differ. */
  isOfOtherRelease?: boolean;
}

/** A contract is fetched once, although a command may compare with it several times. */
const fetched = new WeakMap<RegistryServer["release"], KnownListing>();

/** The contract of a server that has no accepted listing yet. The index's digest covers only its tools. */
export async function recordedContract({ index, release }: RegistryServer): Promise<RecordedContract | undefined> {
  const stored = storedIndex(index);
  const listing = fetched.get(release) ?? (stored && (await contractOf(stored, release)));
  if (!listing) return undefined;
  fetched.set(release, listing);
  return { listing, isOfOtherRelease: (listing as Partial<Contract>).package?.version !== release.package?.version };
}
