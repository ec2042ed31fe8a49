import type { LockedPackage } from "../../../formats/types.ts";

/** For each release, the fetch of this process that first needed it. */
const firstFetch = new Map<string, Promise<unknown>>();

/**
 * Servers have most of their packages in common. So a fetch waits for those that are already getting some of its
 * packages, and then finds them in npm's cache.
 */
export function afterSharedDownloads<T>(packages: LockedPackage[], fetch: () => Promise<T>): Promise<T> {
  const releases = packages.map(({ name, version }) => `${name}@${version}`);
  const fetched = Promise.allSettled(releases.map((release) => firstFetch.get(release))).then(fetch);
  for (const release of releases) if (!firstFetch.has(release)) firstFetch.set(release, fetched);
  return fetched;
}
