import { type InstalledServer, indexOf } from "../servers/servers.ts";
import { isUrl } from "../state/config.ts";
import { storedIndex } from "./cache.ts";
import { isWithinCacheTime, type LoadedIndex, loadIndex } from "./source.ts";

/** A clone's index has no fetch time. It counts as stale once a server from it is older than the cache time. */
export function isBundledIndexStale(address: string, servers: InstalledServer[]): boolean {
  const isOld = (server: InstalledServer) => indexOf(server) === address && !isWithinCacheTime(server.installedAt);
  return isUrl(address) && !storedIndex(address)?.lastFetch && servers.some(isOld);
}

/** The index that these servers came from, fetched again if it is stale: that is how a withdrawal arrives. */
export const renewIndex = (address: string, servers: InstalledServer[]): Promise<LoadedIndex> =>
  loadIndex({ index: address, refresh: isBundledIndexStale(address, servers) });
