import { asWarning, error, type Finding, FindingError, findingsOf } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { commandLine } from "../../launch/shell.ts";
import { notInstalled, warningsFor } from "../../selection/reasons.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { damageOf, type InstalledServer, indexesOf, isFromRegistry } from "../servers/servers.ts";
import { unsetCredentials } from "../servers/settings.ts";
import { serverStatusFindings } from "../servers/status.ts";
import { readStore } from "../servers/store.ts";
import { isUrl } from "../state/config.ts";
import type { SyncConsent } from "./apply.ts";
import { isSameLock, type LockedServers, lockPath, readProjectLock } from "./lock-file.ts";
import { lockedServerOf, recordInLock, stillNeeded, usableLockEntry } from "./locked.ts";
import { declares, definitionOf, type Project, serverNames } from "./project.ts";
import { differenceFromFiles, syncWords, unusedServerFindings } from "./servers.ts";

export interface SyncResult {
  servers: { name: string; version?: string; status: "installed" | "unchanged" | "failed" }[];
  isLockChanged: boolean;
  findings: Finding[];
}

function requireCompleteLock(project: Project, lock: LockedServers): void {
  const needed = stillNeeded(project, lock);
  const lacking = serverNames(project).filter(
    (name) => definitionOf(project, name).use !== undefined && !usableLockEntry(project, lock, name),
  );
  const names = [...lacking, ...[...lock.keys()].filter((name) => !needed.has(name))];
  if (names.length === 0) return;
  throw new FindingError(
    error("PROJECT_LOCK_OUTDATED", {
      file: shownPath(lockPath(project.folder)),
      what: `The lock does not say what mcp_registry.json says of ${listed(names.map(quoted))}`,
      why: "--frozen never changes the lock, so nothing was installed.",
      fix: `Run \`${commandLine(...syncWords(project.folder))}\`, and commit the lock.`,
    }),
  );
}

/** A withdrawal comes with the index, so one that is past its cache time is fetched again. */
async function renewIndexes(servers: InstalledServer[]): Promise<Finding[] | undefined> {
  const addresses = indexesOf(servers).filter(isUrl);
  if (addresses.length === 0) return undefined;
  const { renewIndex } = await import("../index/renew.ts");
  const renew = (address: string) => renewIndex(address, servers).then(({ findings }) => findings, findingsOf);
  return (await Promise.all(addresses.map(renew))).flat().map(asWarning);
}

/** What stands in the way of a server that is installed as the files say. */
const troublesOf = (server: InstalledServer): Finding[] => [
  ...damageOf(server),
  ...(isFromRegistry(server) ? serverStatusFindings(server) : []),
  ...(server.policyRefusal ? [server.policyRefusal] : []),
  ...unsetCredentials(server),
];

/** `include` names servers of the whole machine, which only the user installs. */
function includeFindings(project: Project): Finding[] {
  const { include = [], exclude = [], versions } = project.selection;
  const wanted = include.filter((name) => !declares(project, name) && !exclude.includes(name));
  const machine = wanted.length > 0 ? readStore().names() : [];
  return wanted
    .filter((name) => !machine.includes(name))
    .flatMap((name) => warningsFor(notInstalled(name, getOwnProperty(versions, name))));
}

export const isInSync = (project: Project, lock: LockedServers, server: InstalledServer): boolean =>
  !differenceFromFiles(project, lock, server) &&
  (server.kind !== "registry" ||
    (getOwnProperty(project.selection.versions, server.name) ?? server.version) === server.version);

/** Makes a project's servers on this machine what its files say, and then makes the lock say what was installed. */
export async function syncProject(
  project: Project,
  options: SyncConsent & { timeout?: number },
  dialogue: Dialogue,
): Promise<SyncResult> {
  const { frozen, timeout } = options;
  const names = serverNames(project);
  const lock = readProjectLock(project.folder);
  if (frozen) requireCompleteLock(project, lock);

  const store = readStore(project.folder);
  let current = store.servers(names).filter((server) => isInSync(project, lock, server));
  const renewal = await renewIndexes(current);
  if (renewal) current = store.servers(current.map(({ name }) => name));
  const findings = [
    ...(renewal ?? []),
    ...current.flatMap(troublesOf),
    ...unusedServerFindings(project),
    ...includeFindings(project),
  ];
  const unlocked = current.filter(isFromRegistry).filter(({ name }) => !lock.has(name));
  const entries: LockedServers = new Map(unlocked.map((server) => [server.name, lockedServerOf(server)]));

  const pending = names.filter((name) => !current.some((server) => server.name === name));
  const installed: InstalledServer[] = [];
  if (pending.length > 0) {
    const { installServers } = await import("./install-servers.ts");
    const done = await installServers(
      { project, lock, names: pending, choicesFor: () => ({ timeout }) },
      options,
      dialogue,
    );
    installed.push(...done.installed);
    findings.push(...done.findings);
    for (const [name, entry] of done.entries) entries.set(name, entry);
  }

  const needsRecord = installed.length > 0 || entries.size > 0 || !isSameLock(lock, stillNeeded(project, lock));
  const isLockChanged = needsRecord && (await recordInLock(project, entries, { frozen }));
  const servers = names.map((name): SyncResult["servers"][number] => {
    const server = [...installed, ...current].find((one) => one.name === name);
    if (!server) return { name, status: "failed" };
    const version = isFromRegistry(server) ? server.version : undefined;
    return { name, version, status: installed.includes(server) ? "installed" : "unchanged" };
  });
  return { servers, isLockChanged, findings };
}
