import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type Finding, FindingError, findingsOf } from "../../findings/finding.ts";
import type { IndexEntry, Transport } from "../../formats/types.ts";
import type { Values } from "../../launch/credentials.ts";
import { directManifest } from "../../launch/direct-launch.node.ts";
import { nativeEntry } from "../../launch/published.ts";
import { type Launch, resolveLaunch } from "../../launch/resolve.ts";
import { storedIndex, storedIndexPath } from "../index/cache.ts";
import { usableEntry } from "../index/shape.ts";
import { configuredIndex } from "../state/config.ts";
import {
  type Installation,
  installationFolder,
  type KnownListing,
  packageFolder,
  readInstallation,
  readListing,
} from "../state/installation.ts";
import { type InstalledEntry, installedPath, type LocalManifest, readInstalled } from "../state/installed.ts";

export interface InstalledServer {
  name: string;
  /** As Hive reads it: `enabled`, `pinned`, `manifest_version`, `overrides`, `last_health_status`, `last_error`. */
  entry: InstalledEntry;
  /** With its own transports and placeholders, and the user's roles among its profiles. */
  manifest: LocalManifest;
  transport: Transport;
  /** The user's overrides, over those declared credentials that the environment holds. */
  values: Values;
  /** Its own folder, which may not exist. The path is new after each install or update. */
  folder: string;
  /** Absent for a server that Hive runs just as the user wrote it. For one that Hive installed, it is what `installed.json` implies. */
  installation?: Installation;
  /** Whether it is held to its accepted tools, as every server from a registry is. */
  held: boolean;
  /** Its entry in the cached index now, which may be a newer release. */
  latest?: IndexEntry;
  /** Why it must not run. */
  withdrawn?: string;
  /** Damage to its own files. It is listed, but has no launch. */
  faults: Finding[];
}

/** Every installed server, the disabled ones too. It makes no request, and parses an index only after that has changed. */
export const readServers = (): InstalledServer[] => serversOf(readInstalled());

/** These entries of `installed.json` as servers, each with what its index says of it now. */
export const serversOf = (entries: Iterable<[string, InstalledEntry]>): InstalledServer[] =>
  withLatest([...entries].map(([name, entry]) => toServer(name, entry)));

export function toServer(name: string, entry: InstalledEntry): InstalledServer {
  const folder = installationFolder(name, entry);
  try {
    return describeServer(name, entry, readInstallation(folder) ?? hivesInstallation(name, entry));
  } catch (cause) {
    return { ...describeServer(name, entry), faults: findingsOf(cause) };
  }
}

function hivesInstallation(name: string, { source, manifest, transport }: InstalledEntry): Installation | undefined {
  if (source !== "registry") return undefined;
  const entry = usableEntry(name, manifest);
  // The published default may be a bridge, which only Hive needs.
  const chosen = transport === entry.transport.default ? nativeEntry(entry).transport.default : transport;
  return { index: configuredIndex(), entry, transport: chosen };
}

export function describeServer(name: string, entry: InstalledEntry, installation?: Installation): InstalledServer {
  const { transport } = installation ?? entry;
  const manifest: LocalManifest = installation
    ? withRoles(nativeEntry(installation.entry), installation)
    : { ...usableEntry(name, entry.manifest), transport: { supported: [transport], default: transport } };
  const exported = (manifest.credentials ?? []).flatMap(({ env_var }) =>
    typeof process.env[env_var] === "string" && process.env[env_var] ? [[env_var, process.env[env_var]]] : [],
  );
  return {
    name,
    entry,
    manifest,
    transport,
    values: { ...Object.fromEntries(exported), ...entry.overrides.env },
    folder: installationFolder(name, entry),
    installation,
    held: installation?.index !== undefined,
    withdrawn: manifest.withdrawn,
    faults: [],
  };
}

function withRoles(manifest: LocalManifest, { roles }: Installation): LocalManifest {
  if (!roles) return manifest;
  const suggested: string[] = manifest.suggested_for ?? [];
  const others = (manifest.hive?.profiles ?? []).filter((profile) => !suggested.includes(profile));
  return { ...manifest, hive: { ...manifest.hive, profiles: [...new Set([...others, ...roles])] } };
}

/** Looks each server up in the stored copy of its own index, so that a withdrawal reaches a pinned one too. */
export function withLatest(servers: InstalledServer[]): InstalledServer[] {
  const latest = new Map<string, IndexEntry | undefined>();
  for (const address of new Set(servers.flatMap(({ installation }) => installation?.index ?? []))) {
    const names = servers.filter(({ installation }) => installation?.index === address).map(({ name }) => name);
    try {
      const entries = storedIndex(address)?.entries(names) ?? [];
      for (const [position, name] of names.entries()) latest.set(name, entries[position]);
    } catch (cause) {
      // An installed server runs without its index.
      findingsOf(cause);
    }
  }
  return servers.map((server) => {
    const entry = latest.get(server.name);
    return entry ? { ...server, latest: entry, withdrawn: entry.withdrawn } : server;
  });
}

/** The accepted list of a held server, or the last one seen of any other. Throws a `FindingError` when its file is damaged. */
export const knownListing = ({ folder }: InstalledServer): KnownListing | undefined => readListing(folder);

/** The manifest with its installed program in place of `npx` or `uvx`. Once that is gone, the pinned command runs the same release. */
export function runnableManifest({ manifest, installation, folder }: InstalledServer): LocalManifest {
  const installed = installation?.installed;
  if (!installed?.program || !existsSync(join(packageFolder(folder), installed.program))) return manifest;
  // A client that was started from a dock or a menu may have no Node on its path.
  const path = [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  return directManifest(manifest, installed, packageFolder(folder), path);
}

/** What to start or connect to. */
export function launchOf(server: InstalledServer): Launch {
  const { transport, values } = server;
  return usersLaunch(server, resolveLaunch(runnableManifest(server), { transport, values }));
}

/** A launch with the user's overrides on top. */
export function usersLaunch({ entry, faults }: InstalledServer, launch: Launch): Launch {
  if (faults.length > 0) throw new FindingError(faults);
  const process = launch.process && { ...launch.process, env: { ...launch.process.env, ...entry.overrides.env } };
  if (launch.transport === "stdio") return { ...launch, process: process ?? launch.process };
  return { ...launch, ...(process && { process }), headers: withHeaders(launch.headers, entry.overrides.headers) };
}

/** A header's name has no case. */
export function withHeaders(headers: Record<string, string>, overrides: Record<string, string>) {
  const replaced = Object.keys(overrides).map((name) => name.toLowerCase());
  const kept = Object.entries(headers).filter(([name]) => !replaced.includes(name.toLowerCase()));
  return { ...Object.fromEntries(kept), ...overrides };
}

/** The files whose change may change what `readServers` gives. Accepting a server's tools rewrites the first too. */
export function watchedFiles(servers: InstalledServer[]): string[] {
  const indexes = new Set(servers.flatMap(({ installation }) => installation?.index ?? []));
  return [installedPath(), ...[...indexes].map(storedIndexPath)];
}
