import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { EXTRA_LISTS } from "../../contract/extras.ts";
import { type Finding, FindingError } from "../../findings/finding.ts";
import { lazyProgram } from "../../formats/package-root.node.ts";
import type { Credential, HealthState, IndexEntry, Role, Transport } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import { isAddress, isSecret, type Values } from "../../launch/credentials.ts";
import { directManifest } from "../../launch/direct-launch.node.ts";
import { nativeEntry } from "../../launch/published.ts";
import { type Launch, resolveLaunch } from "../../launch/resolve.ts";
import { withStandaloneLaunches } from "../../launch/standalone.ts";
import type { ToolRules } from "../../selection/rules.ts";
import { storedIndexPath } from "../index/cache.ts";
import { UNLISTED } from "../state/config.ts";
import { type ConfinementChoices, consentFolder, type VariableConsent } from "../state/consent.ts";
import { absolutePath } from "../state/home.ts";
import {
  type Installation,
  installationFolder,
  type KnownListing,
  packageFolder,
  readListing,
} from "../state/installation.ts";
import { type Agreement, installedPath, type LocalManifest, type Overrides } from "../state/installed.ts";
import { policyPaths } from "../state/policy-files.ts";
import { hasReference, resolveValue, resolveValues } from "./references.ts";

/** The result of the last start on this machine, in the words that the registry uses for its own probes. */
export interface LocalHealth {
  state: Extract<HealthState, "passing" | "failing" | "unchecked">;
  checkedAt: string | null;
  reason: string | null;
}

/** What the user has chosen for one instance of a server, and what has happened to it. */
export interface Instance extends Partial<VariableConsent> {
  /** The instance's name. The name of the entry that it runs is `manifest.name`. */
  name: string;
  /** The real path of the project that it belongs to. A server of the whole machine has none. */
  project?: string;
  /** For a project's server, what the user has agreed to run. */
  agreement?: Agreement;
  /** Added to the arguments that its entry has. */
  args?: string[];
  /** Which of its tools agents get. A project's server has its rules in the project's file instead. */
  rules?: ToolRules;
  /** The word before its tools' names, or "" for none, when `import` has chosen one. */
  prefix?: string;
  /** What the user permits it on this machine. A project's file may permit more, in its `agreement`. */
  confinement?: ConfinementChoices;
  /** It names the instance's folder, so each install or update has a new time. */
  installedAt: string;
  enabled: boolean;
  pinned: boolean;
  autoUpdate: boolean;
  overrides: Overrides;
  health: LocalHealth;
  lastUsedAt: string | null;
}

interface Server extends Omit<Instance, keyof VariableConsent>, VariableConsent {
  /** What it runs: with its own transports and placeholders, and the user's roles among its profiles. */
  manifest: LocalManifest;
  version: string;
  packageVersion: string | null;
  transport: Transport;
  /** The user's overrides with their references resolved, over the allowed variables that the environment holds. */
  values: Values;
  /** Its own folder, which may not exist. The path is new after each install or update. */
  folder: string;
  /** Why it must not run. */
  withdrawn?: string;
  /** Why the machine's policy does not allow it. */
  policyRefusal?: Finding;
}

/** A server from an index. It may list only the tools that were recorded or accepted. */
export interface RegistryServer extends Server, Pick<Installation, "installed"> {
  kind: "registry";
  /** The address of its index. */
  index: string;
  /** The installed release, as the index published it. */
  release: IndexEntry;
  /** Its entry in the cached index now, which may be a newer release. */
  latest?: IndexEntry;
  roles?: Role[];
  /** Whether Hive runs what its cached index says, and not a launch that we stored. */
  hiveFollowsIndex: boolean;
}

/** A server that the user added or imported. */
export interface CustomServer extends Server {
  kind: "custom";
}

/** A server whose own files cannot be read. It is listed, but has no launch. */
export interface DamagedServer extends Server {
  kind: "damaged";
  faults: Finding[];
  /** Set when it is a project's server, and all that is wrong is that `sync` has not yet installed what the files say. */
  needsSync?: boolean;
}

export type InstalledServer = RegistryServer | CustomServer | DamagedServer;

export const isFromRegistry = (server: InstalledServer): server is RegistryServer => server.kind === "registry";

/** Whether it is a package that no index lists. */
export const isUnlisted = (server: InstalledServer): server is RegistryServer & { index: typeof UNLISTED } =>
  isFromRegistry(server) && server.index === UNLISTED;

export const damageOf = (server: InstalledServer): Finding[] => (server.kind === "damaged" ? server.faults : []);

export const indexOf = (server: InstalledServer): string | undefined =>
  isFromRegistry(server) ? server.index : undefined;

/** The addresses of the indexes that these servers came from. */
export const indexesOf = (servers: InstalledServer[]): string[] => [
  ...new Set(servers.filter(isFromRegistry).map(({ index }) => index)),
];

/** The files whose change may change these servers. Accepting a server's tools rewrites the first too. */
export const watchedFiles = (servers: InstalledServer[], project?: string): string[] => [
  installedPath(project),
  consentFolder(project),
  ...policyPaths(),
  ...indexesOf(servers).map(storedIndexPath),
];

export const newInstance = (name: string, installedAt = ""): Instance => ({
  name,
  installedAt,
  enabled: true,
  pinned: false,
  autoUpdate: false,
  overrides: { env: {}, headers: {} },
  health: { state: "unchecked", checkedAt: null, reason: null },
  lastUsedAt: null,
});

const declaredBy = ({ credentials = [] }: LocalManifest): string[] => credentials.map(({ env_var }) => env_var);

/** The variables that a release reads, and that the user has neither allowed nor set for the server. */
export const variablesNotAllowed = ({ allowedEnv, overrides }: InstalledServer, release: LocalManifest): string[] =>
  declaredBy(release).filter((name) => !allowedEnv.includes(name) && !Object.hasOwn(overrides.env, name));

/** Who gets the user's values: the package that a release runs or the site that it calls, and each default address. */
export function recipientOf(manifest: LocalManifest, transport: Transport): string {
  const { command, url = "" } = manifest[transport] ?? {};
  const siteOf = (address: string) => address.split(/[/?#]/, 3).join("/");
  const defaultSites = (manifest.credentials ?? []).filter(isAddress).flatMap((one) => one.default ?? []);
  const recipient = command ? (launchedPackage(manifest)?.name ?? command) : siteOf(url);
  return [recipient, ...defaultSites.map(siteOf).sort()].join(" for ");
}

/** A value is secret unless the entry declares that it is not. Once it has been a secret, it stays one. */
function secretsAmong({ credentials = [] }: LocalManifest, { overrides, secrets = [] }: Instance): string[] {
  const isPlain = (name: string) => credentials.some((one) => one.env_var === name && !isSecret(one));
  const names = [...credentials.map(({ env_var }) => env_var), ...Object.keys(overrides.env)];
  return [...new Set([...secrets, ...names.filter((name) => !isPlain(name))])];
}

function markingSecrets(manifest: LocalManifest, secrets: string[]): LocalManifest {
  if (!manifest.credentials) return manifest;
  const mark = (one: Credential) => (!isSecret(one) && secrets.includes(one.env_var) ? { ...one, secret: true } : one);
  return { ...manifest, credentials: manifest.credentials.map(mark) };
}

function exportedValues(names: string[]): Values {
  return Object.fromEntries(
    names.flatMap((name) =>
      typeof process.env[name] === "string" && process.env[name] ? [[name, process.env[name]]] : [],
    ),
  );
}

/** The exported values with the stored ones on top. In a project, a relative path starts at its folder. */
function valuesOf({ overrides, project }: Instance, { credentials = [] }: LocalManifest, allowedEnv: string[]): Values {
  const stored = resolveValues(overrides.env, project);
  for (const { env_var, kind } of credentials)
    if (project && kind === "path" && stored[env_var]) stored[env_var] = absolutePath(stored[env_var], project);
  const fromEnvironment = credentials
    .map(({ env_var }) => env_var)
    .filter((name) => allowedEnv.includes(name) && !Object.hasOwn(overrides.env, name));
  return { ...exportedValues(fromEnvironment), ...stored };
}

/** The same server with other settings of the user's. */
export function reconfigured(server: InstalledServer, changes: Partial<Instance>): InstalledServer {
  const instance = { ...server, ...changes };
  const manifest = isFromRegistry(server) ? registryServer(instance, server).manifest : server.manifest;
  const { manifest: marked, values, secrets, allowedEnv } = customServer(instance, manifest, server.transport);
  return { ...instance, manifest: marked, values, secrets, allowedEnv };
}

export function customServer(instance: Instance, manifest: LocalManifest, transport: Transport): CustomServer {
  // To install a server is to agree to the variables that it declares then.
  const allowedEnv = instance.allowedEnv ?? declaredBy(manifest);
  const secrets = secretsAmong(manifest, instance);
  return {
    ...instance,
    kind: "custom",
    allowedEnv,
    secrets,
    manifest: withPrefix(markingSecrets(manifest, secrets), instance.prefix),
    version: manifest.version ?? "0.0.0",
    packageVersion: manifest.package?.version ?? null,
    transport,
    values: valuesOf(instance, manifest, allowedEnv),
    folder: installationFolder(instance.name, { installed_at: instance.installedAt }, instance.project),
    withdrawn: manifest.withdrawn,
  };
}

export function registryServer(
  instance: Instance,
  source: Pick<RegistryServer, "index" | "release" | "transport" | "roles" | "installed">,
): RegistryServer {
  const { index, release, transport, roles, installed } = source;
  const server = customServer(instance, withName(withRoles(nativeEntry(release), roles), instance.name), transport);
  return { ...server, kind: "registry", index, release, roles, installed, latest: undefined, hiveFollowsIndex: false };
}

const withPrefix = (manifest: LocalManifest, prefix: string | undefined): LocalManifest =>
  prefix === undefined ? manifest : { ...manifest, hive: { ...manifest.hive, tool_namespace: prefix } };

/** Under a second name, an entry's tools get that name before theirs, so that two instances do not hide each other's. */
const withName = (manifest: LocalManifest, name: string): LocalManifest =>
  withPrefix(manifest, name === manifest.name ? undefined : name.replaceAll(".", "_"));

function withRoles(manifest: LocalManifest, roles: Role[] | undefined): LocalManifest {
  if (!roles) return manifest;
  const suggested: string[] = manifest.suggested_for ?? [];
  const others = (manifest.hive?.profiles ?? []).filter((profile) => !suggested.includes(profile));
  return { ...manifest, hive: { ...manifest.hive, profiles: [...new Set([...others, ...roles])] } };
}

/** The accepted list of a registry's server, or the last one seen of any other. Throws a `FindingError` when its file is damaged. */
export function knownListing({ kind, folder }: InstalledServer): KnownListing | undefined {
  const listing = readListing(folder);
  if (!listing || listing.extras_checked || kind !== "registry") return listing;
  const extras = EXTRA_LISTS.map((list) => [list, listing[list]?.filter((item) => !lint().isHostile(item))]);
  return { ...listing, ...Object.fromEntries(extras) };
}

const lint = lazyProgram<typeof import("../../contract/lint.entry.ts")>("lint");

/** The texts of the user's or the project's that are read for references. */
export function storedTexts({ overrides, args = [], agreement }: Instance): string[] {
  const { command = [], url = [], cwd = [], args: inFile = [] } = agreement?.definition ?? {};
  return [Object.values(overrides.env), Object.values(overrides.headers), args, command, url, cwd, inFile]
    .flat()
    .map(String);
}

export const usesReferences = (server: InstalledServer): boolean => storedTexts(server).some(hasReference);

/** A project's own command or URL, with its references resolved. */
function resolvedManifest({ manifest, transport }: InstalledServer, project: string): LocalManifest {
  const { command, args, url } = manifest[transport] ?? {};
  const resolved = (text: string) => resolveValue(text, project) ?? text;
  const block = url ? { url: resolved(url) } : { command: resolved(command ?? ""), args: args?.map(resolved) };
  return { ...manifest, [transport]: block };
}

/** The manifest with its installed program in place of `npx` or `uvx`. Once that is gone, the pinned command runs the same release. */
export function runnableManifest(server: InstalledServer): LocalManifest {
  const { manifest, folder } = server;
  if (server.kind === "custom" && server.project) return resolvedManifest(server, server.project);
  if (!isFromRegistry(server)) return manifest;
  const { installed } = server;
  if (!installed?.program || !existsSync(join(packageFolder(folder), installed.program)))
    return withStandaloneLaunches(manifest);
  // A client that was started from a dock or a menu may have no Node on its path.
  const path = [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
  return directManifest(manifest, installed, packageFolder(folder), path);
}

/** What to start or connect to. */
export function launchOf(server: InstalledServer): Launch {
  const { transport, values } = server;
  return usersLaunch(server, resolveLaunch(runnableManifest(server), { transport, values }));
}

/** A launch with the user's overrides and arguments on top. A project's server starts in the project's folder. */
export function usersLaunch(server: InstalledServer, launch: Launch): Launch {
  if (server.kind === "damaged") throw new FindingError(server.faults);
  const { overrides, values, args = [], project } = server;
  const env = Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(overrides.env, name)));
  const headers = resolveValues(overrides.headers, project);
  const cwd = server.agreement?.definition.cwd ?? ".";
  const process = launch.process && {
    ...launch.process,
    args: [...launch.process.args, ...args.map((text) => resolveValue(text, project) ?? text)],
    env: { ...launch.process.env, ...env },
    ...(project && { cwd: absolutePath(resolveValue(cwd, project) ?? cwd, project) }),
  };
  if (launch.transport === "stdio") return { ...launch, process: process ?? launch.process };
  return { ...launch, ...(process && { process }), headers: withHeaders(launch.headers, headers) };
}

/** A header's name has no case. */
export function withHeaders(headers: Record<string, string>, overrides: Record<string, string>) {
  const replaced = Object.keys(overrides).map((name) => name.toLowerCase());
  const kept = Object.entries(headers).filter(([name]) => !replaced.includes(name.toLowerCase()));
  return { ...Object.fromEntries(kept), ...overrides };
}
