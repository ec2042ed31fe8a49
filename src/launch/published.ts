import { listed } from "../findings/text.ts";
import { isObject, mapValues } from "../formats/json-value.ts";
import type { Credential, IndexEntry, Manifest, Transport } from "../formats/types.ts";
import { type Block, blocksOf, TRANSPORTS, unfilledByHive } from "./blocks.ts";
import { bridgeCommand } from "./bridge.ts";
import { declaredValues, isRequired } from "./credentials.ts";
import { blank, joinTemplate, placeholdersIn, splitTemplate } from "./placeholders.ts";
import { encodeForUrl, resolveLaunch } from "./resolve.ts";

/** An entry's launch as the index has it: literal, and with a default that Hive's client can run. */
export type PublishedLaunch = Pick<IndexEntry, "transport" | Transport | "native" | "hive_limitation">;

type NativeLaunch = Pick<Manifest, "transport" | Transport>;

export function publishLaunch(pinned: Manifest): PublishedLaunch {
  if (pinned.withdrawn) return withdrawnLaunch(pinned);
  const blocks = blocksOf(pinned).map(([transport, block]) => [transport, literalBlock(pinned, transport, block)]);
  const published: PublishedLaunch = { transport: pinned.transport, ...Object.fromEntries(blocks) };

  const source = hiveTransport(pinned);
  const isBridged = needsBridge(pinned, source);
  if (isBridged) published.stdio = bridgeBlock(pinned, source);
  const preferred = isBridged ? "stdio" : source;
  published.transport = { supported: [...new Set([...pinned.transport.supported, preferred])], default: preferred };

  const limitation = hiveLimitation(pinned, source);
  const native = (["transport", ...TRANSPORTS] as const)
    .filter((key) => JSON.stringify(published[key]) !== JSON.stringify(pinned[key]))
    .map((key) => [key, key === "transport" ? pinned.transport : pinned[key] ? encodeBlock(pinned[key]) : false]);
  return {
    ...published,
    ...(limitation && { hive_limitation: limitation }),
    ...(native.length > 0 && { native: Object.fromEntries(native) }),
  };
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

/**
 * The launch with a blank for each required value. Leaving such an argument out would hand its flag the next one,
 * or start the server without the folder or the project that was to confine it.
 */
function withBlanks(manifest: Manifest, transport: Transport) {
  const blanks = (manifest.credentials ?? []).filter(isRequired).map(({ env_var }) => [env_var, blank(env_var)]);
  const inUrl = (value: string) => (blanks.some(([, text]) => text === value) ? value : encodeForUrl(value));
  return resolveLaunch(manifest, { transport, values: Object.fromEntries(blanks), inUrl });
}

/** Hive expands nothing, so defaults are filled in. A variable or a header that needs the user's value is left out. */
function literalBlock(manifest: Manifest, transport: Transport, block: Block): Block {
  const launch = resolveLaunch(manifest, { transport });
  const blanked = withBlanks(manifest, transport);
  const { env: _env, headers: _headers, socket_template: _template, ...kept } = block;
  const { process } = launch;
  const literal: Block = { ...kept, ...(block.args && { args: blanked.process?.args }) };
  if (process && Object.keys(process.env).length > 0) literal.env = process.env;
  if (launch.transport === "unix") literal.socket_path = launch.socketPath;
  else if (launch.transport !== "stdio" && blanked.transport !== "stdio") {
    literal.url = blanked.url;
    if (Object.keys(launch.headers).length > 0) literal.headers = launch.headers;
  }
  return literal;
}

/** The transport that comes closest to working in Hive, the entry's own default among equals. */
function hiveTransport(manifest: Manifest): Transport {
  const cost = (transport: Transport) =>
    (hiveLimitation(manifest, transport) ? 2 : 0) + (needsBridge(manifest, transport) || transport === "unix" ? 1 : 0);
  const offered = manifest.transport.supported.filter((transport) => manifest[transport]);
  return [manifest.transport.default, ...offered].reduce((best, next) => (cost(next) < cost(best) ? next : best));
}

function needsBridge(manifest: Manifest, transport: Transport): boolean {
  if (transport !== "sse") return transport === "http";
  return manifest.auth === "oauth" || credentialsIn(manifest, Object.values(manifest.sse?.headers ?? {})).length > 0;
}

function credentialsIn({ credentials = [] }: Manifest, templates: string[]): Credential[] {
  const names = templates.flatMap(placeholdersIn);
  return credentials.filter(({ env_var }) => names.includes(env_var));
}

function bridgeBlock(manifest: Manifest, transport: Transport): IndexEntry["stdio"] {
  const block: Block = manifest[transport] ?? {};
  // An unset variable would be sent as the literal `${NAME}`, so a header with an optional credential is left out.
  const inHeaders = credentialsIn(manifest, Object.values(block.headers ?? {})).filter(
    (credential) => isRequired(credential) || credential.default !== undefined,
  );
  const references = Object.fromEntries(inHeaders.map(({ env_var }) => [env_var, `\${${env_var}}`]));
  const withDefaults = withBlanks(manifest, transport);
  const withReferences = resolveLaunch(manifest, { transport, values: references });
  if (withDefaults.transport === "stdio" || withReferences.transport === "stdio") return undefined;
  const env = declaredValues({ credentials: inHeaders }, {});
  return {
    ...bridgeCommand({ ...withDefaults, headers: withReferences.headers }, manifest.auth === "oauth"),
    ...(Object.keys(env).length > 0 && { env }),
  };
}

function hiveLimitation(manifest: Manifest, transport: Transport): string | undefined {
  const block: Block = manifest[transport] ?? {};
  const remedy = `Install it with \`hive-mcp install ${manifest.name}\`, and reach it through \`hive-mcp serve\`.`;
  if (transport === "unix") return `Hive cannot speak MCP over a unix socket. ${remedy}`;
  if (transport !== "stdio" && block.command) return `Hive does not start a server that listens on a port. ${remedy}`;

  const unfilled = credentialsIn(manifest, unfilledByHive(block)).filter(isRequired);
  if (unfilled.length === 0) return undefined;
  const names = listed(unfilled.map(({ env_var }) => env_var));
  return `The launch needs ${names} written into it, which Hive does not do. Install it with \`hive-mcp install ${manifest.name}\`.`;
}

/** Hive keeps running an entry that leaves the index, so a withdrawn one stays, with a launch that only explains. */
function withdrawnLaunch({ name, withdrawn }: Manifest): PublishedLaunch {
  const notice = `${name} was withdrawn from the registry: ${withdrawn}`;
  return {
    transport: { supported: ["stdio"], default: "stdio" },
    stdio: { command: "node", args: ["-e", "console.error(process.argv[1]);process.exit(1)", notice] },
  };
}
