import { resolve } from "node:path";
import { error, type Finding, FindingError, usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { eachString, getOwnProperty } from "../../formats/json-value.ts";
import type { LockedServer, Transport } from "../../formats/types.ts";
import { transportOfUrl } from "../../formats/urls.ts";
import { nativeEntry } from "../../launch/published.ts";
import { type InstallJob, plannedServer } from "../install/install.ts";
import { requireTakesArguments, transportFor } from "../install/plan.ts";
import { requireAllowed } from "../policy.ts";
import { customManifest, customServerFindings } from "../servers/custom-server.ts";
import { resolveValue, secretReferencesIn } from "../servers/references.ts";
import {
  customServer,
  type InstalledServer,
  type Instance,
  newInstance,
  recipientOf,
  withHeaders,
} from "../servers/servers.ts";
import { choicesWith, misspelledSettings, type Settings } from "../servers/settings.ts";
import { indexAddress, isUrl } from "../state/config.ts";
import { type Definition, hiveTime, type Overrides } from "../state/installed.ts";
import { parsePackageSource } from "../unlisted/source.ts";
import { type LockedServers, lockDigest } from "./lock-file.ts";
import { usableLockEntry } from "./locked.ts";
import { definitionOf, type Project } from "./project.ts";
import { chooseEntryRelease, type ReleaseRequest } from "./release.ts";

/** What `install --project` adds to the files' own words. */
export interface Choices extends Pick<InstallJob, "timeout" | "force"> {
  /** The user's own values, which stay out of the file. */
  settings?: Settings;
  /** The variables and headers that the command writes in the file. The user's earlier values for them are dropped. */
  shared?: string[];
  version?: string;
}

/** One server to install for a project. */
export interface Plan {
  /** As it will be once it is installed. */
  server: InstalledServer;
  definition: Definition;
  before?: InstalledServer;
  /** A project's own command or URL has nothing to fetch, and so no job. */
  job?: InstallJob;
  /** The lock's entry, when the job installs the release that it names. */
  locked?: LockedServer;
  /** The names of the user's stored values that it keeps, and of those that it must not get. */
  stored: { kept: string[]; dropped: string[] };
  /** What the user should know before agreeing. */
  warnings: Finding[];
}

const NO_SETTINGS: Settings = { env: {}, headers: {} };

/** A path in the file starts at the project's folder. */
export const projectIndex = ({ folder, selection: { index } }: Project): string | undefined =>
  index === undefined || isUrl(index) || /^(file:|~)/.test(index)
    ? index && indexAddress(index)
    : resolve(folder, index);

/** The values that the user gave a server, without those that came from the file. */
function usersValues({ overrides, agreement }: InstalledServer, shared: string[]): Overrides {
  const notIn = (inFile: Record<string, string> | undefined, values: Record<string, string>) =>
    Object.fromEntries(
      Object.entries(values).filter(
        ([name, value]) => getOwnProperty(inFile, name) !== value && !shared.includes(name),
      ),
    );
  const { set, headers } = agreement?.definition ?? {};
  return { env: notIn(set, overrides.env), headers: notIn(headers, overrides.headers) };
}

/** The file's values with the user's on top. Those were given to one package or one site, and never go to another. */
function valuesFor(
  definition: Definition,
  before: InstalledServer | undefined,
  recipient: string,
  { shared = [] }: Choices,
) {
  const users = before ? usersValues(before, shared) : NO_SETTINGS;
  const names = [...Object.keys(users.env), ...Object.keys(users.headers)];
  const hasMoved = before?.agreement && recipientOf(before.manifest, before.transport) !== recipient;
  const { env, headers } = hasMoved ? NO_SETTINGS : users;
  return {
    overrides: { env: { ...definition.set, ...env }, headers: withHeaders(definition.headers ?? {}, headers) },
    stored: { kept: hasMoved ? [] : names, dropped: hasMoved ? names : [] },
  };
}

/** The keychain holds the secrets of every server, so a project's file may not name one. A command is not a listed server. */
function checkReferences(name: string, definition: Definition): void {
  eachString(definition, (text) => {
    if (secretReferencesIn(text, "cmd").length > 0)
      requireAllowed({ label: `the command that ${quoted(name)} takes a value from` });
    if (secretReferencesIn(text, "keychain").length === 0) return;
    throw new FindingError(
      error("PROJECT_SERVER_INVALID", {
        what: `In mcp_registry.json, ${quoted(name)} refers to the system's keychain`,
        why: "That could be any of your secrets, and a teammate's keychain would not have it.",
        fix: "Remove the value. Each user then gives it with `hive-mcp config NAME --secret VARIABLE`.",
      }),
    );
  });
}

function planCommandOrUrl(project: Project, name: string, before: InstalledServer | undefined, choices: Choices): Plan {
  requireAllowed({ label: quoted(name) });
  const definition = definitionOf(project, name);
  const transport: Transport = definition.url ? transportOfUrl(definition.url) : "stdio";
  const manifest = customManifest(name, transport, definition);
  // A URL that refers to a variable can be checked only once that is set.
  const url = definition.url && (resolveValue(definition.url, project.folder) ?? "http://unset");
  const faults = customServerFindings({
    manifest: customManifest(name, transport, { ...definition, url }),
    settings: NO_SETTINGS,
  });
  if (faults.length > 0) throw new FindingError(faults);

  const { overrides, stored } = valuesFor(definition, before, recipientOf(manifest, transport), choices);
  const instance: Instance = {
    ...newInstance(name, hiveTime()),
    enabled: before?.enabled ?? true,
    project: project.folder,
    agreement: { definition },
    overrides,
  };
  const chosen = choicesWith(instance, choices.settings ?? NO_SETTINGS, manifest);
  return {
    server: customServer({ ...instance, ...chosen }, manifest, transport),
    definition,
    before,
    stored,
    warnings: [],
  };
}

interface PlanContext extends Pick<ReleaseRequest, "loadIndex"> {
  project: Project;
  lock: LockedServers;
  choices: Choices;
}

/** Works out what the files ask for, and changes nothing. Throws a `FindingError` if that must not be installed. */
export async function planServer(
  name: string,
  before: InstalledServer | undefined,
  context: PlanContext,
): Promise<Plan> {
  const { project, lock, choices, loadIndex } = context;
  const { folder, selection } = project;
  if (before?.kind === "damaged") throw new FindingError(before.faults);
  const definition = definitionOf(project, name);
  const { use, args } = definition;
  checkReferences(name, definition);
  if (use === undefined) return planCommandOrUrl(project, name, before, choices);

  const version = choices.version ?? getOwnProperty(selection.versions, name);
  const installed = before?.kind === "registry" ? before : undefined;
  const request = {
    folder,
    name,
    use,
    version,
    installed,
    loadIndex,
    locked: usableLockEntry(project, lock, name, version),
  };
  const spec = parsePackageSource(use);
  const { index, release, locked, warnings } = spec
    ? await (await import("./package-release.ts")).choosePackageRelease(request, spec)
    : await chooseEntryRelease(request);
  const transport = transportFor(release, undefined);
  if (definition.headers && transport === "stdio")
    throw usageError(`${quoted(name)} is a stdio server, which gets no headers`, 'Use "set" for a variable.');
  const { overrides, stored } = valuesFor(definition, before, recipientOf(nativeEntry(release), transport), choices);
  const job: InstallJob = {
    name,
    index,
    release,
    transport,
    pinned: (version ?? spec?.version) !== undefined,
    settings: choices.settings ?? NO_SETTINGS,
    instance: {
      project: folder,
      agreement: { definition, lockDigest: lockDigest(locked) },
      args,
      overrides,
      // What the user permitted one entry does not go to another.
      confinement: installed && installed.release.name !== release.name ? undefined : before?.confinement,
      // The user is shown each variable that this release reads, and agrees to all of them or to none.
      allowedEnv: undefined,
      secrets: before?.secrets.filter((variable) => installed && stored.kept.includes(variable)),
    },
    replaces: installed,
    retry: ["install", name, "--project"],
    timeout: choices.timeout,
    force: choices.force,
  };
  if (args) requireTakesArguments(job);
  return {
    server: plannedServer(job),
    definition,
    before,
    job,
    locked,
    stored,
    warnings: [...warnings, ...misspelledSettings(release, overrides)],
  };
}
