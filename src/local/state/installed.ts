import { byCodeUnit, quoted } from "../../findings/text.ts";
import { isObject, toJsonText } from "../../formats/json-value.ts";
import type { IndexEntry, ProjectServer, Transport } from "../../formats/types.ts";
import type { Launchable } from "../../launch/blocks.ts";
import { storePath } from "./home.ts";
import { withLock } from "./lock.ts";
import { damaged, readStateFile, writePrivateFile } from "./private-files.ts";
import { ignoreSecretsInGit } from "./secret-files.ts";

/** An index entry, or as little of one as a user's own server has. */
export type LocalManifest = Launchable & Partial<Omit<IndexEntry, keyof Launchable>>;

export interface Overrides {
  env: Record<string, string>;
  headers: Record<string, string>;
}

/** The part of a project's file that decides what one server runs and gets. Its tool rules are not part of it. */
export type Definition = Pick<
  ProjectServer,
  "use" | "set" | "args" | "command" | "cwd" | "url" | "headers" | "prefix" | "confine" | "allow_hosts" | "allow_paths"
> & {
  index?: string;
};

/** What the user has seen of a project's server, and agreed to. */
export interface Agreement {
  definition: Definition;
  /** The digest of its entry in the project's lock. */
  lockDigest?: string;
}

/** One server in `installed.json`, as Hive's own client reads and writes it. */
export interface InstalledEntry {
  /** Hive launches a `registry` entry from its cached index, and a `local` one from `manifest`. */
  source: "registry" | "local";
  manifest_version: string;
  manifest: LocalManifest;
  installed_at: string;
  installed_by: string;
  transport: Transport;
  enabled: boolean;
  pinned: boolean;
  auto_update: boolean;
  resolved_package_version: string | null;
  overrides: Overrides;
  last_health_check_at: string | null;
  last_health_status: "healthy" | "unhealthy" | null;
  last_error: string | null;
  last_used_at: string | null;
  last_validated_with_hive_version: string | null;
  /** The last two are ours, and Hive does not read them. */
  args?: string[];
  agreement?: Agreement;
}

export type InstalledEntries = Map<string, InstalledEntry>;

export const installedPath = (project?: string): string => storePath(project, "installed.json");

/** Python before 3.11 reads an offset but not `Z`. */
export const hiveTime = (time = new Date()): string => time.toISOString().replace("Z", "+00:00");

export function newEntry(manifest: LocalManifest, fields: Partial<InstalledEntry>): InstalledEntry {
  return {
    source: "local",
    manifest_version: manifest.version ?? "0.0.0",
    manifest,
    installed_at: hiveTime(),
    installed_by: "hive-mcp",
    transport: manifest.transport?.default ?? "stdio",
    enabled: true,
    pinned: false,
    auto_update: false,
    resolved_package_version: null,
    overrides: { env: {}, headers: {} },
    last_health_check_at: null,
    last_health_status: null,
    last_error: null,
    last_used_at: null,
    last_validated_with_hive_version: null,
    ...fields,
  };
}

/** An entry that was written by hand may lack fields. Those that we do not know stay. */
function completeEntry(path: string, name: string, stored: unknown): InstalledEntry {
  if (!isObject(stored) || !isObject(stored.manifest))
    throw damaged(path, `The server ${quoted(name)} has no manifest`, { at: ["servers", name] });
  const entry = stored as unknown as InstalledEntry;
  const overrides = { ...entry.overrides, env: entry.overrides?.env ?? {}, headers: entry.overrides?.headers ?? {} };
  if (!isObject(overrides.env) || !isObject(overrides.headers))
    throw damaged(path, `The overrides of ${quoted(name)} are not objects`, { at: ["servers", name] });
  return newEntry(entry.manifest, { ...entry, installed_at: entry.installed_at ?? "", overrides });
}

function readFile(path: string): { file: Record<string, unknown>; entries: InstalledEntries } {
  const file = readStateFile(path) ?? {};
  const { servers = {} } = file;
  if (!isObject(servers)) throw damaged(path, '"servers" is not an object', { at: ["servers"] });
  return {
    file,
    entries: new Map(Object.entries(servers).map(([name, entry]) => [name, completeEntry(path, name, entry)])),
  };
}

export const readInstalled = (project?: string): InstalledEntries => readFile(installedPath(project)).entries;

/** Hive notes its version in each server that it has checked. These are those versions, the most recent last. */
export const notedHiveVersions = (): string[] =>
  [...readInstalled().values()]
    .sort((a, b) => byCodeUnit(a.last_health_check_at ?? "", b.last_health_check_at ?? ""))
    .flatMap((entry) => entry.last_validated_with_hive_version ?? []);

/**
 * Reads `installed.json` under the lock, lets `change` edit its entries, and writes it whole if they differ.
 * `afterWrite` still holds the lock.
 */
export function changeInstalled<T>(
  change: (entries: InstalledEntries) => T | Promise<T>,
  project?: string,
  afterWrite?: () => Promise<void>,
): Promise<T> {
  return withLock(async () => {
    const { file, entries } = readFile(installedPath(project));
    const text = () => toJsonText({ ...file, servers: Object.fromEntries(entries) });
    const before = text();
    const result = await change(entries);
    const after = text();
    if (after === before) return result;
    ignoreSecretsInGit(project);
    writePrivateFile(installedPath(project), after);
    await afterWrite?.();
    return result;
  });
}
