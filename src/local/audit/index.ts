import { type Finding, messageOf, warning } from "../../findings/finding.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { IndexEntry, RegistryIndex } from "../../formats/types.ts";
import { storedIndex, storedIndexPath } from "../index/cache.ts";
import { download } from "../index/download.ts";
import { openIndexFile, parseIndex } from "../index/file.ts";
import { isWithinCacheTime } from "../index/source.ts";
import { warningsOf, withWarnings } from "../index/withdrawals.ts";
import { requireAllowed } from "../policy.ts";
import { configuredIndex, indexAddress, shownAddress } from "../state/config.ts";

export interface IndexOptions {
  index?: string;
  offline?: boolean;
}

async function fetchIndex(address: string): Promise<RegistryIndex> {
  const options = { index: address, timeoutMs: 10_000, retries: 0, maxBytes: LIMITS.indexBytes };
  const { status, text } = await download(address, options);
  const index = status === 200 && parseIndex(text);
  if (!index) throw new Error(status === 200 ? "the answer is not a registry index" : `it answered ${status}`);
  return index;
}

const incomplete = (what: string, why: string): Finding =>
  warning("AUDIT_INCOMPLETE", {
    what,
    why,
    fix: "Check the network, and the address that this shows: hive-mcp config",
  });

async function newestIndex(address: string, offline = false): Promise<{ index: RegistryIndex; findings: Finding[] }> {
  const stored = storedIndex(address);
  const readStored = () =>
    openIndexFile(stored?.lastFetch ? storedIndexPath(address) : (stored?.location ?? ""), "").read();
  if (stored && (offline || !stored.lastFetch || isWithinCacheTime(stored.lastFetch.timestamp)))
    return { index: readStored(), findings: [] };
  if (offline) throw new Error("there is no copy on this machine");
  try {
    return { index: await fetchIndex(address), findings: [] };
  } catch (cause) {
    if (!stored) throw cause;
    const what = `The index at ${shownAddress(address)} could not be fetched: ${messageOf(cause)}`;
    return { index: readStored(), findings: [incomplete(what, "An older copy was used.")] };
  }
}

/** The index's entries, or undefined without an index. Unlike `loadIndex`, this caches nothing and updates no launch. */
export async function peekAtIndex(options: IndexOptions): Promise<{ entries?: IndexEntry[]; findings: Finding[] }> {
  try {
    const address = options.index === undefined ? configuredIndex() : indexAddress(options.index);
    requireAllowed({ index: address });
    const { index, findings } = await newestIndex(address, options.offline);
    const warningsFor = warningsOf(address);
    const warned = (entry: IndexEntry) => (entry.withdrawn ? entry : withWarnings(entry, warningsFor(entry.name)));
    return { entries: Object.values(index.servers).map(warned), findings };
  } catch (cause) {
    const why = "So it is not known which servers are listed, withdrawn or named like a listed one.";
    return { findings: [incomplete(`The index could not be read: ${messageOf(cause)}`, why)] };
  }
}
