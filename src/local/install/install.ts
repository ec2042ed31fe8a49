import { copyFileSync, existsSync } from "node:fs";
import { diffNames } from "../../contract/diff.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { error, type Finding, FindingError, hasErrors } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { Credential, IndexEntry } from "../../formats/types.ts";
import { isSecret, missingCredentials } from "../../launch/credentials.ts";
import type { NetworkLaunch } from "../../launch/resolve.ts";
import { commandLine } from "../../launch/shell.ts";
import { removeFolder } from "../../process/temp-folders.ts";
import type { StoredIndex } from "../index/cache.ts";
import { contractOf } from "../index/release.ts";
import { malwareIn, warningsOf } from "../index/withdrawals.ts";
import { driftFinding, driftOf } from "../running/drift.ts";
import { grantFile } from "../running/sign-in.ts";
import { listInstalled } from "../running/start.ts";
import { nameTaken } from "../servers/custom-server.ts";
import { credentialsInLaunch, saveInstallation } from "../servers/hive-launch.ts";
import { installedMalware } from "../servers/latest.ts";
import { afterStart } from "../servers/record.ts";
import {
  type InstalledServer,
  type Instance,
  indexOf,
  isUnlisted,
  launchOf,
  newInstance,
  type RegistryServer,
  registryServer,
} from "../servers/servers.ts";
import {
  absentFolders,
  choicesWith,
  missingCredential,
  type Settings,
  setCommand,
  unsetReferenceFindings,
} from "../servers/settings.ts";
import { advisoryFindings, systemFindings } from "../servers/status.ts";
import { changeStore } from "../servers/store.ts";
import { inNewFolder, markForRemoval } from "../state/folders.ts";
import { type KnownListing, packageFolder, writeListing } from "../state/installation.ts";
import { appendLog } from "../state/log.ts";
import { agreeOnTools, howToAccept, keepsContract } from "./agree.ts";
import { confirmSensitive, introduction, warnThatServersRunCode } from "./consent.ts";
import type { Consent, Dialogue } from "./dialogue.ts";
import { withPackage } from "./package.ts";
import { copyRunnerFiles } from "./runner-files.ts";
import { copySavedFiles, type SavedFiles } from "./saved-files.ts";
import { removeUnusedTrees } from "./shared-packages.ts";
import { askForVariables, variablesLeftOut } from "./variables.ts";
import { confirmWiderPermissions } from "./wider-permissions.ts";

/** One release to put in place, by `install` or by `update`. */
export interface InstallJob extends Pick<RegistryServer, "name" | "transport" | "roles"> {
  index: StoredIndex;
  release: IndexEntry;
  pinned: boolean;
  settings: Settings;
  /** Fields of the instance that replace those of the one before it, such as its project and its arguments. */
  instance?: Partial<Instance>;
  /** Fetches the package again, although another instance has it. */
  force?: boolean;
  /** The installation that it takes over from, whose settings it keeps. */
  replaces?: RegistryServer;
  /** The command's words, for a fix that says to run it again. */
  retry: string[];
  /** Takes the contract as its list, and leaves the check to its first start. For one that cannot start yet. */
  skipsStart?: boolean;
  /** In seconds. */
  timeout?: number;
  /** May refuse, by throwing, before the package is fetched. */
  beforeFetch?(server: InstalledServer): void;
  /** May refuse, by throwing, once the tools have been seen. */
  beforeCommit?(listing: KnownListing): Promise<void>;
}

export interface InstallResult {
  server: RegistryServer;
  listing?: KnownListing;
  findings: Finding[];
}

/** The job's server, on top of what the user has set in the entry that it replaces. */
function serverOf(job: InstallJob, before: Instance | undefined, installedAt = ""): RegistryServer {
  const { name, index, release, pinned, settings, transport, roles } = job;
  const kept = { ...(before ?? newInstance(name)), ...job.instance };
  const instance: Instance = {
    ...kept,
    installedAt,
    pinned,
    autoUpdate: !pinned && (!before || before.pinned || before.autoUpdate),
    ...choicesWith(kept, settings, release),
  };
  return registryServer(instance, { index: index.address, release, transport, roles });
}

/** Adds the answers to the settings. An exported secret stays in the environment, unless the launch must have it written in. */
export async function withCredentials(job: InstallJob, { ask }: Dialogue): Promise<InstallJob> {
  const server = serverOf(job, job.replaces);
  const { name, manifest, values, overrides } = server;
  // A variable that the user has named is not asked for. One that a project's file names may have its value stored instead.
  const isAskedFor = ({ env_var }: Credential) =>
    !getOwnProperty(overrides.env, env_var) || Boolean(ask && server.project);
  const missing = missingCredentials(manifest, values).filter(isAskedFor);
  if (missing.length > 0 && !ask) {
    const fix = setCommand(
      job.retry,
      missing.map(({ env_var }) => env_var),
    );
    throw new FindingError(missing.map((one) => ({ ...missingCredential(name, one, job.retry), fix })));
  }
  const env = { ...job.settings.env };
  for (const credential of manifest.credentials ?? []) {
    const { env_var } = credential;
    const exported =
      !server.project && getOwnProperty(overrides.env, env_var) === undefined && getOwnProperty(values, env_var);
    if (ask && missing.includes(credential)) env[env_var] = await ask(credential);
    else if (exported && (!isSecret(credential) || credentialsInLaunch(server).includes(env_var)))
      env[env_var] = exported;
  }
  return { ...job, settings: { ...job.settings, env } };
}

/** A token is for one address, so it is carried over only while that stays the same. */
function keepSignIn(from: InstalledServer, to: InstalledServer): void {
  const addressOf = (server: InstalledServer) => (launchOf(server) as Partial<NetworkLaunch>).url;
  if (existsSync(grantFile(from)) && addressOf(from) === addressOf(to)) copyFileSync(grantFile(from), grantFile(to));
}

/** A changed file of the package may hold the server's data. It may also be what broke the server, and is then put aside. */
async function keepSavedFiles(
  from: RegistryServer | undefined,
  to: RegistryServer,
  { say }: Dialogue,
): Promise<SavedFiles> {
  const saved = copySavedFiles(from, to);
  if (saved.replaced.length > 0 && to.release.tools_digest && !(await keepsContract(to))) {
    saved.putAside();
    const files = listed(saved.replaced.map((path) => `${path}.saved`));
    say(
      `Warning: with its changed files, ${to.name} is not what was checked. They are kept as ${files}, in ${packageFolder(to.folder)}.`,
    );
  }
  return saved;
}

/** Starts the server, and gives the tools that it must keep listing from now on. */
async function verify(server: InstalledServer, job: InstallJob, consent: Consent, dialogue: Dialogue) {
  const { name } = server;
  const { index, release, retry, timeout } = job;
  if (job.skipsStart) return { listing: await contractOf(index, release), health: {} };
  const seen = await listInstalled(server, { timeout, retry });
  if ("failure" in seen) throw new FindingError(seen.failure);
  if ("signIn" in seen) {
    dialogue.say(`${name} signs you in through a browser when it is first used.`);
    return { listing: await contractOf(index, release), health: {} };
  }
  const live = seen.listing;
  const diff = await driftOf(server, undefined, live);
  if (
    diff &&
    !(await agreeOnTools({ server, drift: diff, isExplained: await keepsContract(server) }, consent, dialogue))
  ) {
    const why = "What would run is not what the registry checked, so nothing was installed.";
    const fix = howToAccept(diff, retry);
    throw new FindingError({ ...driftFinding(name, diff), severity: "error", why, fix });
  }
  const unlisted = release.tools_digest || release.tools.length === 0 ? undefined : diffNames(release, live);
  if (unlisted && unlisted.bump !== "none")
    dialogue.say(
      `${name} has no contract yet, and its tools are not those that its entry names:\n${formatDiff(unlisted)}`,
    );
  return { listing: live, health: afterStart(server) };
}

/** The index reports on its newest release alone, but an older one may have the same package in its tree. */
function refuseMalware(server: RegistryServer, { isFetched }: { isFetched: boolean }): void {
  const warnings = warningsOf(server.index)(server.release.name);
  const malware = isFetched ? installedMalware(server, warnings) : malwareIn(warnings, server.release);
  if (malware.length > 0) throw new FindingError(advisoryFindings(server.name, malware, false));
}

/** The command with the flags given so far, for a message that tells the user to run it again. */
function withFlags(
  { retry, settings, roles }: InstallJob,
  { acceptSensitive, acceptTools, skipMalwareCheck }: Consent,
): string[] {
  return [
    ...retry,
    ...(roles && retry[0] === "install" ? ["--roles", roles.join(",")] : []),
    ...(acceptSensitive ? ["--accept-sensitive"] : []),
    ...(acceptTools ? ["--accept-tools"] : []),
    ...(skipMalwareCheck ? ["--skip-malware-check"] : []),
    ...Object.keys(settings.headers).flatMap((name) => ["--header", `${name}=…`]),
    ...Object.keys(settings.env).flatMap((name) => ["--set", `${name}=…`]),
    ...(settings.allowedEnv ?? []).flatMap((name) => ["--allow-env", name]),
  ];
}

const releaseFindings = ({ name, release }: InstallJob): Finding[] => [
  ...systemFindings(release),
  ...advisoryFindings(name, release.advisories ?? [], false),
];

/** The server as the job would install it. Throws a `FindingError` if it must not be installed. */
export function plannedServer(job: InstallJob): RegistryServer {
  const findings = releaseFindings(job);
  if (hasErrors(findings)) throw new FindingError(findings);
  const planned = serverOf(job, job.replaces);
  refuseMalware(planned, { isFetched: false });
  return planned;
}

/** Shows what will run, asks for consent and the missing values, and then installs it. */
export async function installRelease(asked: InstallJob, consent: Consent, dialogue: Dialogue): Promise<InstallResult> {
  const given = { ...asked, retry: withFlags(asked, consent) };
  const { name, release, replaces, retry } = given;
  const planned = plannedServer(given);
  dialogue.say(introduction(planned));
  await warnThatServersRunCode(name, retry, consent, dialogue);
  if (release.security_sensitive && !replaces?.manifest.security_sensitive)
    await confirmSensitive(name, retry, consent, dialogue);
  await confirmWiderPermissions(given, consent, dialogue);
  const allowedEnv = [...(given.settings.allowedEnv ?? []), ...(await askForVariables(planned, retry, dialogue))];
  const agreed = { ...given, settings: { ...given.settings, allowedEnv } };
  return putInPlace(await withCredentials(agreed, dialogue), consent, dialogue);
}

/** Installs the package, starts it and checks its tools. One write then puts it in use; until that, nothing has changed. */
export async function putInPlace(job: InstallJob, consent: Consent, dialogue: Dialogue): Promise<InstallResult> {
  const { name, release, replaces, retry } = job;
  const { version } = release;
  const planned = serverOf(job, replaces);
  const { project } = planned;
  const unset = unsetReferenceFindings(planned);
  if (unset.length > 0 && !job.skipsStart) throw new FindingError(unset);
  job.beforeFetch?.(planned);
  // No registry has checked an unlisted package, so this machine does.
  const checks = isUnlisted(planned) ? (await import("../unlisted/checks.ts")).unlistedChecks : undefined;
  const findings = (await checks?.malwareFindings(job, consent, dialogue)) ?? [];
  if (hasErrors(findings)) throw new FindingError(findings);
  const isShared = !job.force && (project !== undefined || name !== release.name);

  const { server, listing, replaced } = await inNewFolder(
    name,
    async (installedAt) => {
      const candidate = await withPackage(serverOf(job, replaces, installedAt), dialogue, isShared);
      refuseMalware(candidate, { isFetched: true });
      const saved = await keepSavedFiles(replaces, candidate, dialogue);
      if (replaces) keepSignIn(replaces, candidate);
      const { listing, health } = await verify(candidate, job, consent, dialogue);
      if (listing && checks) findings.push(...(await checks.lintFindings(candidate, listing, job, dialogue)));
      if (listing) await job.beforeCommit?.(listing);
      if (listing) writeListing(candidate.folder, listing);
      const recorded = { ...job, release: (listing && checks?.recordContract(candidate, listing)) ?? release };
      saveInstallation({ ...candidate, release: recorded.release });
      saved.finish();

      return changeStore((store) => {
        // Another command may have changed the entry while this one was starting the server.
        const current = store.get(name);
        if (current && !project && indexOf(current) !== job.index.address)
          throw nameTaken(name, "Another command has just put it there.");
        if (replaces && !current) throw removedMeanwhile(name);
        const server = { ...serverOf(recorded, current, installedAt), installed: candidate.installed, ...health };
        store.add(server, `hive-mcp ${retry[0]}`);
        return { server, listing, replaced: current && markForRemoval(current.folder) };
      }, project);
    },
    project,
  );
  appendLog({
    event: retry[0] === "update" ? "update" : "install",
    server: name,
    version,
    pinned: job.pinned,
    project,
  });
  if (replaced) removeFolder(replaced);
  if (replaces && !project) findings.push(...(await copyRunnerFiles(replaces, server)));
  removeUnusedTrees();
  return {
    server,
    listing,
    findings: [...releaseFindings(job), ...findings, ...absentFolders(server), ...variablesLeftOut(server)],
  };
}

const removedMeanwhile = (name: string): FindingError =>
  new FindingError(
    error("SERVER_NOT_INSTALLED", {
      what: `${quoted(name)} was removed while this command ran`,
      why: "It stays removed.",
      fix: commandLine("install", name),
    }),
  );
