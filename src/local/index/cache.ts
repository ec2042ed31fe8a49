import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, mapValues, parseOrUndefined } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { packageRoot } from "../../formats/package-root.node.ts";
import type { IndexEntry, RegistryIndex } from "../../formats/types.ts";
import { configuredIndex, isUrl, PUBLIC_INDEX, UNLISTED } from "../state/config.ts";
import { addressKey, statePath } from "../state/home.ts";
import { makePrivateFolder } from "../state/private-files.ts";
import { type IndexFile, openIndexFile } from "./file.ts";
import { warningsOf, withWarnings } from "./withdrawals.ts";

/** `last_fetched`. Hive writes only the time. So when Hive fetches a new copy, our ETag for the old one is gone too. */
export interface LastFetch {
  timestamp: string;
  url?: string;
  etag?: string;
  last_modified?: string;
}

export interface StoredIndex extends IndexFile {
  /** The URL or absolute path that an installed server remembers. */
  address: string;
  /** Where the files beside the index are: the address, unless a clone's index is used in place of the public one. */
  location: string;
  /** Absent for a file, which is always current. */
  lastFetch?: LastFetch;
}

const privateCacheFolder = (address: string): string => statePath("cache", "indexes", addressKey(address));

/** Hive runs what is in `cache/`, so only the configured index goes there. */
export const cacheFolderOf = (address: string): string =>
  isUrl(address) && address === configuredIndex() ? statePath("cache") : privateCacheFolder(address);

function readLastFetch(folder: string): LastFetch {
  const path = join(folder, "last_fetched");
  const value = existsSync(path) && parseOrUndefined(readFileSync(path, "utf8"));
  return { timestamp: "", ...(isObject(value) && value) };
}

/** Every entry is read through this, so that no reader misses a withdrawal that this copy is too old to show. */
export function indexAt(address: string, location: string, file: IndexFile): StoredIndex {
  function warned(): (entry: IndexEntry) => IndexEntry {
    const warningsFor = warningsOf(address);
    return (entry) => withWarnings(entry, warningsFor(entry.name, entry));
  }
  function entries(names: string[]) {
    const warn = warned();
    return file.entries(names).map((entry) => entry && warn(entry));
  }
  let whole: RegistryIndex | undefined;
  const read = () => (whole ??= { ...file.read(), servers: mapValues(file.read().servers, warned()) });
  return { ...file, address, location, entries, entry: (name) => entries([name])[0], read };
}

/** The index of the clone that this command runs from, which is used until the public one has been fetched. */
export function clonesIndex(address: string): StoredIndex | undefined {
  const location = join(packageRoot, layout.index);
  if (address !== PUBLIC_INDEX || !existsSync(location)) return undefined;
  return indexAt(address, location, openIndexFile(location, privateCacheFolder(location)));
}

/** `path` is one of `layout`. */
export const unlistedPath = (path: string): string => statePath("unlisted", path);

/**
 * The index of the packages that no registry lists. It has no entries, since each installation keeps its own release.
 * But their locks and contracts are beside it, where a registry has them.
 */
export const unlistedIndex = (): StoredIndex =>
  indexAt(UNLISTED, unlistedPath(layout.index), {
    stamp: "",
    cacheFolder: privateCacheFolder(UNLISTED),
    entry: () => undefined,
    entries: (names) => names.map(() => undefined),
    names: () => [],
    packs: () => [],
    read: () => ({ format_version: 1, servers: {}, skills: {}, packs: [] }),
  });

/** The index as this machine last saw it, however old, with no request. */
export function storedIndex(address: string): StoredIndex | undefined {
  if (address === UNLISTED) return unlistedIndex();
  const folder = cacheFolderOf(address);
  if (!isUrl(address)) return indexAt(address, address, openIndexFile(address, folder));
  const copy = join(folder, layout.index);
  const lastFetch = readLastFetch(folder);
  if (!existsSync(copy) || (lastFetch.url ?? address) !== address) return clonesIndex(address);
  return { ...indexAt(address, address, openIndexFile(copy, folder)), lastFetch };
}

/** Copies the configured index to where it is looked for once another has taken its place. */
export function keepCachedIndex(address: string): void {
  if (!isUrl(address) || !storedIndex(address)?.lastFetch) return;
  makePrivateFolder(privateCacheFolder(address));
  for (const file of [layout.index, "last_fetched"].filter((name) => existsSync(statePath("cache", name))))
    copyFileSync(statePath("cache", file), join(privateCacheFolder(address), file));
}

export const storedIndexPath = (address: string): string =>
  isUrl(address) ? join(cacheFolderOf(address), layout.index) : address;
