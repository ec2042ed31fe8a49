import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { error, type Finding, FindingError, messageOf, warning } from "../../findings/finding.ts";
import { parseOrUndefined } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { LIMITS } from "../../formats/limits.ts";
import { HOUR_MS } from "../../formats/time.ts";
import { shellLine } from "../../launch/shell.ts";
import { ago } from "../age.ts";
import { requireAllowed } from "../policy.ts";
import { configuredIndex, indexAddress, isUrl, readConfig, shownAddress, UNLISTED } from "../state/config.ts";
import { addressKey, statePath } from "../state/home.ts";
import { hiveTime } from "../state/installed.ts";
import { writePrivateFile, writePrivateJson } from "../state/private-files.ts";
import {
  cacheFolderOf,
  clonesIndex,
  indexAt,
  type LastFetch,
  type StoredIndex,
  storedIndex,
  unlistedIndex,
} from "./cache.ts";
import { download } from "./download.ts";
import { openIndexFile, parseIndex } from "./file.ts";

export interface LoadedIndex extends StoredIndex {
  /** A warning when the fetch failed and the last good index is used. */
  findings: Finding[];
}

export interface IndexChoice {
  /** A file or a URL. Left out, it is the configured one. */
  index?: string;
  /** Asks for a newer index however young the cached one is. */
  refresh?: boolean;
  /** Leaves the cached index as it is, since Hive runs whatever that one says. */
  dryRun?: boolean;
}

class HttpStatusError extends Error {
  readonly status: number;

  constructor(status: number) {
    super(`it answered ${status}`);
    this.status = status;
  }
}

export async function loadIndex({ index, refresh, dryRun }: IndexChoice = {}): Promise<LoadedIndex> {
  if (index === UNLISTED) return { ...unlistedIndex(), findings: [] };
  const address = index === undefined ? configuredIndex() : indexAddress(index);
  requireAllowed({ index: address });
  const stored = lastGoodIndex(address);
  const isFresh = !refresh && (!stored?.lastFetch || isWithinCacheTime(stored.lastFetch.timestamp));
  if (stored && (!isUrl(address) || isFresh)) return { ...stored, findings: [] };
  // Hive may have fetched the copy that is about to be replaced, and what it says against a server must not be lost.
  if (stored?.lastFetch && !dryRun) await syncHiveWithIndex(address);
  try {
    const folder = dryRun ? statePath("cache", "dry-run", addressKey(address)) : cacheFolderOf(address);
    const fetched = await fetchIndex(address, stored, folder);
    if (fetched.stamp !== stored?.stamp && !dryRun) await syncHiveWithIndex(address);
    return { ...fetched, findings: [] };
  } catch (cause) {
    const what = `The index at ${shownAddress(address)} could not be fetched: ${messageOf(cause)}`;
    const mayNeedToken = cause instanceof HttpStatusError && [401, 403, 404].includes(cause.status);
    const fix = mayNeedToken
      ? `Check the address. If it needs a token: hive-mcp config --index-url ${shellLine([shownAddress(address)])} --index-token`
      : "Check the network and the address, which `hive-mcp config` shows.";
    if (!stored) throw new FindingError(error("INDEX_UNAVAILABLE", { what, why: "There is no earlier copy.", fix }));
    const why = stored.lastFetch
      ? `The last good one is used, which was fetched ${ago(stored.lastFetch.timestamp)}.`
      : "This clone's own index is used.";
    return { ...stored, findings: [warning("INDEX_STALE", { what, why, fix })] };
  }
}

const syncHiveWithIndex = async (address: string): Promise<void> =>
  (await import("../servers/enforce.ts")).syncHiveWithIndex(address);

/** Hive caches whatever it is sent, so a cached copy may be no index. */
function lastGoodIndex(address: string): StoredIndex | undefined {
  const stored = storedIndex(address);
  if (!stored?.lastFetch) return stored;
  try {
    stored.entries([]);
    return stored;
  } catch {
    return clonesIndex(address);
  }
}

/** Whether this time is within the hours for which an index is cached. */
export function isWithinCacheTime(time: string): boolean {
  const hours = (Date.now() - Date.parse(time)) / HOUR_MS;
  return hours >= 0 && hours < readConfig().refresh_interval_hours;
}

async function fetchIndex(address: string, stored: StoredIndex | undefined, folder: string): Promise<StoredIndex> {
  const { etag, last_modified } = stored?.lastFetch ?? {};
  const { status, headers, text } = await download(address, {
    index: address,
    // With a copy at hand, a slow host is not worth a long wait.
    ...(stored && { timeoutMs: 15_000, retries: 0 }),
    headers: { ...(etag && { "if-none-match": etag }), ...(last_modified && { "if-modified-since": last_modified }) },
    maxBytes: LIMITS.indexBytes,
  });
  const noteFetch = (validators: Partial<LastFetch>): LastFetch => {
    const lastFetch = { timestamp: hiveTime(), url: address, ...validators };
    writePrivateJson(join(folder, "last_fetched"), lastFetch);
    return lastFetch;
  };
  if (status === 304 && stored?.lastFetch) return { ...stored, lastFetch: noteFetch({ etag, last_modified }) };
  if (status !== 200) throw new HttpStatusError(status);
  const parsed = parseIndex(text);
  if (!parsed) throw new Error("the answer is not a registry index");

  const copy = join(folder, layout.index);
  writePrivateFile(copy, text);
  const lastFetch = noteFetch({
    etag: headers.get("etag") ?? undefined,
    last_modified: headers.get("last-modified") ?? undefined,
  });
  return { ...indexAt(address, address, openIndexFile(copy, folder, parsed)), lastFetch };
}

/** The file at a path of `layout`, beside the index. Undefined when there is none; throws if it cannot tell. */
export async function bytesBesideIndex({ address, location }: StoredIndex, path: string): Promise<Buffer | undefined> {
  if (path.split(/[/\\]/).includes("..")) return undefined;
  if (!isUrl(location)) {
    const file = join(dirname(location), path);
    return existsSync(file) ? readFileSync(file) : undefined;
  }
  const url = new URL(path.split("/").map(encodeURIComponent).join("/"), location).href;
  const { status, bytes } = await download(url, { index: address, maxBytes: LIMITS.toolFileBytes });
  if (status === 200) return bytes;
  if (status === 404) return undefined;
  throw new HttpStatusError(status);
}

async function textBesideIndex(index: StoredIndex, path: string): Promise<string | undefined> {
  const bytes = await bytesBesideIndex(index, path);
  return bytes && new TextDecoder().decode(bytes);
}

export const jsonBesideIndex = async (index: StoredIndex, path: string): Promise<unknown> =>
  parseOrUndefined((await textBesideIndex(index, path)) ?? "");
