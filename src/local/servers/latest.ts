import { findingsOf } from "../../findings/finding.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { storedIndex } from "../index/cache.ts";
import { type InstalledServer, indexesOf, isFromRegistry } from "./servers.ts";

/** Looks each server up in the stored copy of its own index, so that a withdrawal reaches a pinned one too. */
export function withLatest<S extends InstalledServer>(servers: S[]): S[] {
  const latest = new Map<InstalledServer, IndexEntry | undefined>();
  for (const address of indexesOf(servers)) {
    const fromIndex = servers.filter((server) => isFromRegistry(server) && server.index === address);
    try {
      const entries = storedIndex(address)?.entries(fromIndex.map(({ manifest }) => manifest.name)) ?? [];
      for (const [position, server] of fromIndex.entries()) latest.set(server, entries[position]);
    } catch (cause) {
      // An installed server runs without its index.
      findingsOf(cause);
    }
  }
  return servers.map((server) => {
    const entry = latest.get(server);
    return entry ? { ...server, latest: entry, withdrawn: entry.withdrawn } : server;
  });
}
