import { type Finding, type JsonPath, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { isObject, mapValues, valueAt } from "../formats/json-value.ts";
import type { Transport } from "../formats/types.ts";
import { transportOfUrl } from "../formats/urls.ts";
import { type Block, type Launchable, TRANSPORTS } from "../launch/blocks.ts";
import { CONFIG_CLIENTS } from "./clients.ts";
import { type Config, parseConfig } from "./config-text.ts";
import { type EntryKeys, entryKeys } from "./entry-keys.ts";
import { type Origin, originOf } from "./origin.ts";
import type { Machine } from "./paths.ts";
import { type References, referencesIn, type Unresolved } from "./references.ts";
import { fromWindows } from "./windows.ts";

export interface FoundServer extends EntryKeys {
  /** A reference to a variable has become a declared credential and its placeholder. */
  manifest: Launchable & { description?: string };
  /** The entry as it is written, and its place in the config. */
  written: Config;
  path: JsonPath;
  /** The file's, except that a server which Claude Code keeps for one folder has that folder. */
  origin: Origin;
  /** A file of variables that the client gives the server. */
  envFile?: string;
  /** The credentials whose values the client asks for and stores itself. */
  prompted: string[];
  /** The references that are left as text, since only the client can fill them in. */
  unresolved: Unresolved[];
}

export interface ReadOptions {
  /** By default it is told from the file's name. */
  origin?: Origin;
  machine?: Machine;
  /** The folder that the user stands in. */
  cwd?: string;
}

const isEntry = (value: unknown): boolean =>
  isObject(value) && ["command", "url", "socket_path", "transport"].some((field) => typeof value[field] === "string");

/** Hive's `mcp_servers.json` has a list under `servers`, or no root key at all. */
function namedEntries(config: Config, cwd: string): { name: string; entry: unknown; path: JsonPath }[] {
  const rootKeys = new Set(Object.values(CONFIG_CLIENTS).map(({ rootKey }) => rootKey));
  // `claude mcp add` keeps a server under the folder that it ran in, where it outranks the user's.
  const roots = [["projects", cwd, "mcpServers"], ...[...rootKeys].map((key) => [key]), ["mcp", "servers"]].filter(
    (path) => valueAt(config, path) !== undefined,
  );
  const entriesAt = (path: JsonPath) => {
    const root = valueAt(config, path);
    if (Array.isArray(root))
      return root.map((entry, index) => ({ name: textOf(entry?.name) ?? "", entry, path: [...path, index] }));
    return Object.entries(isObject(root) ? root : {}).map(([name, entry]) => ({ name, entry, path: [...path, name] }));
  };
  return roots.length > 0 ? roots.flatMap(entriesAt) : entriesAt([]).filter(({ entry }) => isEntry(entry));
}

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
const listOf = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);
const mapOf = (value: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(isObject(value) ? value : {}).flatMap(([key, item]) => (item === null ? [] : [[key, String(item)]])),
  );

function processBlock(entry: Config, references: References): Block | undefined {
  // Zed once kept the whole process under `command`.
  const source: Config = isObject(entry.command) ? { ...entry.command, command: entry.command.path } : entry;
  const program = textOf(source.command);
  if (!program) return undefined;
  // Cursor takes a whole line as the command, and its install links write one.
  const [first = "", ...rest] = /^[\w.-]+ [^"'\\]+$/.test(program) ? program.trim().split(/\s+/) : [program];
  const { command, args } = fromWindows(first, [...rest, ...listOf(source.args)]);
  const env = mapOf(source.env);
  const cwd = textOf(source.cwd);
  // Codex passes these on when they are set. Each is a name, or a table with one.
  for (const passed of Array.isArray(entry.env_vars) ? entry.env_vars : [])
    references.declare(String(isObject(passed) ? passed.name : passed), { required: false });
  return {
    command: references.inPath(command),
    args: args.map((argument) => references.inText(argument, Object.keys(env))),
    env: mapValues(env, (value) => references.inText(value)),
    ...(cwd && { cwd: references.inPath(cwd) }),
  };
}

function remoteBlock(entry: Config, references: References): Block | undefined {
  const url = textOf(entry.url ?? entry.serverUrl ?? entry.httpUrl);
  if (!url) return undefined;
  const bearer = textOf(entry.bearer_token_env_var);
  const headers = {
    ...mapValues(mapOf(entry.headers ?? entry.http_headers), (value) => references.inText(value)),
    ...mapValues(mapOf(entry.env_http_headers), (name) => references.declare(name, { required: false })),
    ...(bearer && { Authorization: `Bearer ${references.declare(bearer)}` }),
  };
  return { url: references.inText(url), headers };
}

function launchIn(entry: Config, references: References): [Transport, Block] | undefined {
  const type = String(entry.type ?? entry.transport).replace(/^streamable[-_]?http$/i, "http");
  const stated = TRANSPORTS.find((transport) => transport === type);
  const socket_path = textOf(entry.socket_path);
  if (socket_path && (stated ?? "unix") === "unix") return ["unix", { socket_path, headers: mapOf(entry.headers) }];
  const started = (stated ?? "stdio") === "stdio" && processBlock(entry, references);
  if (started) return ["stdio", started];
  const remote = remoteBlock(entry, references);
  const isSse = (stated ?? transportOfUrl(textOf(entry.url ?? entry.serverUrl))) === "sse";
  return remote && [isSse ? "sse" : "http", remote];
}

/** Without this part the server would start, but not as it was meant to. */
function misshapenPart({ args, env, headers }: Config): string | undefined {
  if (args && !Array.isArray(args)) return '"args" that are not a list';
  return [env, headers].some((part) => part && !isObject(part))
    ? '"env" or "headers" that are not values by name'
    : undefined;
}

/** The servers in any client's config, or in Hive's `mcp_servers.json`. Throws a `FindingError` when it does not parse. */
export function readClientServers(
  text: string,
  file: string,
  { machine, origin: fileOrigin = originOf(file, machine), cwd = "" }: ReadOptions = {},
): { servers: FoundServer[]; findings: Finding[] } {
  const config = parseConfig(text, file.endsWith(".toml") ? "toml" : "json", file);
  const servers: FoundServer[] = [];
  const findings: Finding[] = [];
  const folder = cwd.replaceAll("\\", "/");
  for (const { name, entry, path } of namedEntries(config, folder)) {
    const origin: Origin = path[0] === "projects" ? { ...fileOrigin, scope: "project", folder: cwd } : fileOrigin;
    const references = referencesIn(config, origin, machine);
    const misshapen = isObject(entry) && misshapenPart(entry);
    const launch = name && isObject(entry) && !misshapen && launchIn(entry, references);
    if (!launch) {
      const what = name ? `${quoted(name)} has ${misshapen || "no command or URL"}` : "A server has no name";
      findings.push(
        warning("CLIENT_ENTRY_UNUSABLE", { file, what, why: "It is left out.", fix: "Add it with `hive-mcp add`." }),
      );
      continue;
    }
    const [transport, block] = launch;
    const credentials = references.credentials();
    const description = textOf(entry.description);
    const manifest = {
      name,
      ...(description && { description }),
      transport: { supported: [transport], default: transport },
      [transport]: block,
      ...(credentials.length > 0 && { credentials }),
    };
    const envFile = transport === "stdio" && textOf(entry.envFile);
    servers.push({
      manifest,
      ...entryKeys(config, name, entry, folder),
      written: entry,
      path,
      origin,
      ...(envFile && { envFile: references.inPath(envFile) }),
      prompted: references.prompted,
      unresolved: references.unresolved,
    });
  }
  return { servers, findings };
}
