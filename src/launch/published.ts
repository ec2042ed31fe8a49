import { isObject, mapValues } from "../formats/json-value.ts";
import type { Advisory, IndexEntry, Manifest, Transport } from "../formats/types.ts";
import { type Block, blocksOf, TRANSPORTS } from "./blocks.ts";
import { bridgeBlock, holdsValue, literalBlock, stdioBlock } from "./hive-blocks.ts";
import { refusalBlock } from "./hive-launcher.ts";
import { joinTemplate, placeholdersIn, splitTemplate } from "./placeholders.ts";
import { standalone } from "./standalone.ts";
import { withdrawalOf } from "./withdrawal.ts";

/** An entry's launch as the index has it: with no placeholder, and with a default that Hive's client can run. */
export type PublishedLaunch = Pick<IndexEntry, "transport" | Transport | "native" | "hive_limitation">;

type NativeLaunch = Pick<Manifest, "transport" | Transport>;

export function publishLaunch(pinned: Manifest, advisories?: Advisory[]): PublishedLaunch {
  const reason = withdrawalOf({ withdrawn: pinned.withdrawn, advisories });
  const published = reason
    ? refusedLaunch(`${pinned.name} was withdrawn from the registry: ${reason}`)
    : launchForHive({ ...pinned, ...(pinned.stdio && { stdio: standalone(pinned.stdio) }) });
  if (pinned.withdrawn) return published;
  const native = (["transport", ...TRANSPORTS] as const)
    .filter((key) => JSON.stringify(published[key]) !== JSON.stringify(pinned[key]))
    .map((key) => [key, key === "transport" ? pinned.transport : pinned[key] ? encodeBlock(pinned[key]) : false]);
  return { ...published, ...(native.length > 0 && { native: Object.fromEntries(native) }) };
}

/** Hive keeps running an entry that leaves the index, so one that must not run stays, with a launch that only explains. */
const refusedLaunch = (reason: string): PublishedLaunch => ({
  transport: { supported: ["stdio"], default: "stdio" },
  stdio: refusalBlock(reason),
});

function launchForHive(manifest: Manifest): PublishedLaunch {
  const blocks = blocksOf(manifest).map(([transport, block]) => [
    transport,
    manifest.stdio && transport === "stdio"
      ? stdioBlock(manifest, manifest.stdio)
      : literalBlock(manifest, transport, block),
  ]);
  const source = hiveTransport(manifest);
  const limitation = hiveLimitation(manifest, source);
  const bridge = needsBridge(manifest, source) && !limitation ? bridgeBlock(manifest, source) : undefined;
  const stdio = limitation ? refusalBlock(limitation) : bridge;
  const preferred = stdio ? "stdio" : source;
  return {
    transport: { supported: [...new Set([...manifest.transport.supported, preferred])], default: preferred },
    ...Object.fromEntries(blocks),
    ...(stdio && { stdio }),
    ...(limitation && { hive_limitation: limitation }),
  };
}

/** The transport that comes closest to working in Hive, the entry's own default among equals. */
function hiveTransport(manifest: Manifest): Transport {
  const cost = (transport: Transport) =>
    hiveLimitation(manifest, transport) ? 2 : needsBridge(manifest, transport) ? 1 : 0;
  const offered = manifest.transport.supported.filter((transport) => manifest[transport]);
  return [manifest.transport.default, ...offered].reduce((best, next) => (cost(next) < cost(best) ? next : best));
}

/** Hive cannot speak Streamable HTTP. It speaks SSE, but neither signs in nor sends a user's value. */
function needsBridge(manifest: Manifest, transport: Transport): transport is "http" | "sse" {
  if (transport !== "sse") return transport === "http";
  const { url = "", headers = {} } = manifest.sse ?? {};
  return manifest.auth === "oauth" || [url, ...Object.values(headers)].some((text) => holdsValue(manifest, text));
}

function hiveLimitation(manifest: Manifest, transport: Transport): string | undefined {
  if (transport === "stdio" || !manifest[transport]?.command) return undefined;
  const address = transport === "unix" ? "a unix socket" : "a port";
  return `Hive does not start a server that listens on ${address}. Install it with \`hive-mcp install ${manifest.name}\`, which starts it for Hive.`;
}

/** The pinned manifest behind an index entry, with its own transports and placeholders, as `resolveLaunch` takes it. */
export function nativeEntry(entry: IndexEntry): Omit<IndexEntry, keyof NativeLaunch> & NativeLaunch {
  if (!entry.native) return entry as IndexEntry & NativeLaunch;
  const restored = mapValues(entry.native, (value, key) =>
    key === "transport" ? value : isObject(value) ? decodeBlock(value) : undefined,
  );
  const launch = (["transport", ...TRANSPORTS] as const)
    .filter((key) => key in restored)
    .map((key) => [key, restored[key]]);
  return { ...entry, ...Object.fromEntries(launch) };
}

/** Applies a change to each field of a block, or to each item of a field that is a list or a map. */
function mapFields(block: object, change: (value: unknown) => unknown): Record<string, unknown> {
  return mapValues(block as Record<string, unknown>, (field, key) => {
    if (key === "args" && Array.isArray(field)) return field.map(change);
    return isObject(field) ? mapValues(field, change) : change(field);
  });
}

const encodeBlock = (block: Block) =>
  mapFields(block, (value) =>
    typeof value === "string" && placeholdersIn(value).length ? splitTemplate(value) : value,
  );

const decodeBlock = (block: object) =>
  mapFields(block, (value) => (Array.isArray(value) ? joinTemplate(value) : value));
