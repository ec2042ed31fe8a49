import { isDeepStrictEqual } from "node:util";
import { error, FindingError, usageError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { IndexEntry, Role, Transport } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { nativeEntry } from "../../launch/published.ts";
import { commandLine } from "../../launch/shell.ts";
import type { StoredIndex } from "../index/cache.ts";
import { releaseOf } from "../index/release.ts";
import { type LoadedIndex, loadIndex } from "../index/source.ts";
import { indexFlag } from "../index-flag.ts";
import { nameTaken } from "../servers/custom-server.ts";
import { notListed } from "../servers/find.ts";
import { isUnlisted, type RegistryServer } from "../servers/servers.ts";
import { choicesWith, type Settings } from "../servers/settings.ts";
import { serverStatusFindings } from "../servers/status.ts";
import { readStore } from "../servers/store.ts";
import { shownAddress, UNLISTED } from "../state/config.ts";
import { readInstallation } from "../state/installation.ts";
import { formatPackageSource, packageOfRelease } from "../unlisted/source.ts";
import type { InstallJob } from "./install.ts";

export interface InstallChoices {
  /** The instance's name, when it is not the entry's. */
  as?: string;
  args?: string[];
  force?: boolean;
  version?: string;
  transport?: Transport;
  roles?: Role[];
  settings: Settings;
  timeout?: number;
}

/** A name that the cached index lacks may have been listed since. */
export async function indexWith(names: string[], address: string | undefined): Promise<LoadedIndex> {
  const asked = Date.now();
  const index = await loadIndex({ index: address });
  const isCached = index.findings.length === 0 && Date.parse(index.lastFetch?.timestamp ?? "") < asked;
  const isKnown = (name: string) => index.entry(name) || index.packs().some((pack) => pack.name === name);
  return isCached && !names.every(isKnown) ? loadIndex({ index: address, refresh: true }) : index;
}

/** The entries that these names stand for, with each pack opened. Throws a finding for each unknown name. */
export function entriesNamed(index: StoredIndex, names: string[]): IndexEntry[] {
  const packs = index.packs();
  const wanted = names.flatMap((name) =>
    index.entry(name) ? name : (packs.find((pack) => pack.name === name)?.servers ?? name),
  );
  const distinct = [...new Set(wanted)];
  const entries = index.entries(distinct);
  const unknown = distinct.filter((_, position) => !entries[position]);
  if (unknown.length > 0) throw new FindingError(unknown.map((name) => notListed(index, name)));
  return entries as IndexEntry[];
}

/** What `install` calls a release: its entry's name, or for an unlisted one its package. */
export const sourceOf = (index: string, release: IndexEntry): string =>
  index === UNLISTED ? formatPackageSource({ ...packageOfRelease(release), version: undefined }) : release.name;

/** An entry from one index never replaces a server of the same name from another. */
function installedFrom(index: StoredIndex, name: string, entry: IndexEntry): RegistryServer | undefined {
  const server = readStore().get(name);
  if (server?.kind === "damaged") throw new FindingError(server.faults);
  if (server?.kind === "custom") throw nameTaken(name, "It is a server of your own.");
  const runs = server && sourceOf(server.index, server.release);
  if (runs && runs !== sourceOf(index.address, entry))
    throw nameTaken(name, `It runs ${quoted(runs)}. To keep both, add --as with another name.`);
  if (!server || server.index === index.address) return server;
  throw nameTaken(name, `It came from another index, ${shownAddress(server.index)}.`);
}

/** The transport that was asked for, else the one in use if the release still has it, else the entry's own default. */
export function transportFor(release: IndexEntry, asked: Transport | undefined, inUse?: Transport): Transport {
  const native = nativeEntry(release);
  const offered = blocksOf(native).map(([transport]) => transport);
  const chosen = asked ?? [inUse, native.transport.default, ...offered].find((one) => one && offered.includes(one));
  if (chosen && offered.includes(chosen)) return chosen;
  throw new FindingError(
    error("MCP_INSTALL_FAILED", {
      what: `${quoted(release.name)} has no launch for ${asked ?? "any transport that this hive-mcp knows"}`,
      why: offered.length > 0 ? `It offers ${listed(offered)}.` : "Its entry may be for a newer one.",
      fix: offered[0] ? commandLine("install", release.name, "--transport", offered[0]) : "Update hive-mcp.",
    }),
  );
}

export function requireTakesArguments({ name, release, transport }: InstallJob): void {
  if (!nativeEntry(release)[transport]?.command)
    throw usageError(`${quoted(name)} is a remote server, which takes no arguments`, "Leave them out.");
}

/** An unlisted release has the name of its instance, so that name cannot tell whether its tools need a prefix. */
const isSecondInstanceOfPackage = ({ address }: StoredIndex, release: IndexEntry): boolean =>
  address === UNLISTED &&
  readStore()
    .servers()
    .some((server) => isUnlisted(server) && sourceOf(server.index, server.release) === sourceOf(address, release));

/** Without `--version`, an installed server stays at its release: moving it is for `update`, which shows the diff. */
export async function planInstall(index: StoredIndex, current: IndexEntry, choices: InstallChoices) {
  const { as: name = current.name, version, settings, timeout, force } = choices;
  const replaces = installedFrom(index, name, current);
  const installed = replaces?.release;
  const release =
    version === undefined || version === installed?.version
      ? (installed ?? current)
      : await releaseOf(index, current, version);
  // A stored release knows nothing of what has been reported since it was installed.
  if (replaces?.withdrawn && release === installed) throw new FindingError(serverStatusFindings(replaces));
  const flags = [
    ...(choices.as ? ["--as", name] : []),
    ...(version ? ["--version", version] : []),
    ...(choices.transport ? ["--transport", choices.transport] : []),
  ];
  const job: InstallJob = {
    name,
    index,
    release,
    transport: transportFor(release, choices.transport, replaces?.transport),
    roles: choices.roles ?? replaces?.roles,
    pinned: version !== undefined || Boolean(replaces?.pinned),
    settings,
    instance: {
      args: choices.args ?? replaces?.args,
      ...(!replaces && isSecondInstanceOfPackage(index, release) && { prefix: name.replaceAll(".", "_") }),
    },
    force,
    replaces,
    retry: ["install", sourceOf(index.address, current), ...flags, ...indexFlag(index.address)],
    timeout,
  };
  if (choices.args) requireTakesArguments(job);
  return { job, isInPlace: replaces !== undefined && isInPlace(job, replaces) };
}

/** Whether the job would change nothing. A server that Hive installed has not been checked yet. */
function isInPlace(
  { release, transport, roles, pinned, settings, instance }: InstallJob,
  server: RegistryServer,
): boolean {
  const { overrides, secrets, allowedEnv } = server;
  return (
    readInstallation(server.folder) !== undefined &&
    isDeepStrictEqual(
      [server.release, server.transport, server.roles, server.pinned, server.args, { overrides, secrets, allowedEnv }],
      [release, transport, roles, pinned, instance?.args, choicesWith(server, settings, release)],
    )
  );
}

type Declaring = Pick<IndexEntry, "credentials">;

/** Among several servers, a value goes only to those that declare it, so that one never gets another's secret. */
export function settingsFor(entries: Declaring[], settings: Settings): (entry: Declaring) => Settings {
  if (entries.length === 1) return () => settings;
  const declares = (entry: Declaring, name: string) => entry.credentials?.some(({ env_var }) => env_var === name);
  const stray = Object.keys(settings.env).find((name) => !entries.some((entry) => declares(entry, name)));
  if (stray)
    throw usageError(`None of these servers declares ${stray}`, "Set it afterwards: hive-mcp config NAME --set K=V");
  return (entry) => ({
    ...settings,
    secrets: settings.secrets?.filter((name) => declares(entry, name)),
    allowedEnv: settings.allowedEnv?.filter((name) => declares(entry, name)),
    env: Object.fromEntries(Object.entries(settings.env).filter(([name]) => declares(entry, name))),
  });
}
