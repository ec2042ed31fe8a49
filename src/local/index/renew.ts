import { type InstalledServer, indexOf } from "../servers/servers.ts";
import { isUrl } from "../state/config.ts";
import { storedIndex } from "./cache.ts";
import { isYoung, type LoadedIndex, loadIndex } from "./source.ts";

/** A clone's own index never grows stale, so it stands in for the public one only while its servers are young. */
export function isBundledIndexStale(address: string, servers: InstalledServer[]): boolean {
  const isOld = (server: InstalledServer) => indexOf(server) === address && !isYoung(server.installedAt);
  return isUrl(address) && !storedIndex(address)?.lastFetch && servers.some(isOld);
}

/** The index that these servers came from, fetched again if it is stale: that is how a withdrawal arrives. */
export const renewIndex = (address: string, servers: InstalledServer[]): Promise<LoadedIndex> =>
  loadIndex({ index: address, refresh: isBundledIndexStale(address, servers) });
