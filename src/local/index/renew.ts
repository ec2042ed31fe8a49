import type { InstalledServer } from "../servers/servers.ts";
import { isUrl } from "../state/config.ts";
import { storedIndex } from "./cache.ts";
import { isYoung, type LoadedIndex, loadIndex } from "./source.ts";

/** A clone's own index never grows stale, so it stands in for the public one only while its servers are young. */
export function isStandInOutlived(address: string, servers: InstalledServer[]): boolean {
  const isOld = ({ installation, entry }: InstalledServer) =>
    installation?.index === address && !isYoung(entry.installed_at);
  return isUrl(address) && !storedIndex(address)?.lastFetch && servers.some(isOld);
}

/** The index that these servers came from, fetched again if it is stale: that is how a withdrawal arrives. */
export const renewIndex = (address: string, servers: InstalledServer[]): Promise<LoadedIndex> =>
  loadIndex({ index: address, refresh: isStandInOutlived(address, servers) });
