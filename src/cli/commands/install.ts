import { isDeepStrictEqual } from "node:util";
import type { ClientId } from "../../clients/clients.ts";
import { type Finding, FindingError, findingsOf, hasErrors, usageError } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { commandLine, shellLine } from "../../launch/shell.ts";
import { addToClient, type ClientChange, planClientEntry, refreshClients } from "../../local/clients/entries.ts";
import { changeValuesHere, keepProjectValues } from "../../local/clients/project-values.ts";
import { describeChange } from "../../local/clients/report.ts";
import {
  type ConfinementOptions,
  changedChoices,
  changesConfinement,
  confinementFlags,
} from "../../local/confine/choices.ts";
import { confinementFields, confinementOf } from "../../local/confine/status.ts";
import type { StoredIndex } from "../../local/index/cache.ts";
import type { Consent } from "../../local/install/dialogue.ts";
import { type InstallJob, installRelease } from "../../local/install/install.ts";
import { entriesNamed, type InstallChoices, indexWith, planInstall, settingsFor } from "../../local/install/plan.ts";
import { looksSecret } from "../../local/servers/secrets.ts";
import { isUnlisted } from "../../local/servers/servers.ts";
import { misspelledSettings } from "../../local/servers/settings.ts";
import { entryStatusFindings } from "../../local/servers/status.ts";
import { readStore } from "../../local/servers/store.ts";
import { UNLISTED } from "../../local/state/config.ts";
import { packageOfRelease, parsePackageSource } from "../../local/unlisted/source.ts";
import type { Target } from "../../local/unlisted/target.ts";
import { splitAtDashes } from "../define.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { type SettingOptions, settingsFrom } from "../settings.ts";

export interface InstallOptions extends Omit<InstallChoices, "settings">, SettingOptions, Consent, ConfinementOptions {
  index?: string;
  client?: ClientId;
  scope?: "user" | "project";
  project?: boolean;
}

interface Result {
  name: string;
  version: string;
  status: "installed" | "unchanged" | "failed";
  pinned?: boolean;
  tools?: string[];
  confined?: boolean | null;
  not_confined_reason?: string;
  clients: ClientChange[];
}

export async function run(words: string[], given: InstallOptions): Promise<Outcome> {
  const { names, args } = splitAtDashes(words);
  const options = { ...given, args };
  if (options.scope && !options.client) throw usageError("--scope needs --client", "Name the client too.");
  if (options.project && changesConfinement(options))
    throw usageError(
      "--allow-host, --allow-path and --no-confine do not go with --project",
      'Write "allow_hosts", "allow_paths" or "confine" in mcp_registry.json, or use `hive-mcp config` for this machine alone.',
    );
  if (options.project) {
    const { installInProject } = await import("./install-project.ts");
    return installInProject(names, options, (finding) => withArguments(finding, args));
  }
  const index = await indexWith(names, options.index);
  const targets = await targetsOf(index, names, options);
  const entries = targets.map(({ entry }) => entry);
  if (entries.length > 1 && (options.version || options.as || args || options.header || options.secretHeader))
    throw usageError("--version, --as, arguments and headers are for one server", "Install that server by itself.");
  const settings = settingsFor(entries, await settingsFrom(options));

  const findings = [...index.findings];
  const results: Result[] = [];
  for (const { index, entry, version = options.version, findings: warnings = [] } of targets) {
    findings.push(...warnings);
    const result: Result = { name: options.as ?? entry.name, version: entry.version, status: "failed", clients: [] };
    results.push(result);
    try {
      findings.push(...(await installOne(index, entry, { ...options, version, settings: settings(entry) }, result)));
    } catch (cause) {
      findings.push(...findingsOf(cause).map((finding) => withArguments(finding, args)));
    }
  }
  const next =
    hasErrors(findings) || options.client ? [] : ["Next: point your client at `hive-mcp serve`, or add --client."];
  for (const [position, { name, status }] of results.entries())
    if (status === "installed" && targets[position]?.index.address === UNLISTED)
      next.push(`${name} is unlisted. To submit it to the registry: ${commandLine("init", "--installed", name)}`);
  return withFindings(findings, { servers: results }, () =>
    [...results.flatMap(describe(entries)), ...next].join("\n"),
  );
}

/** A fix that repeats this command must repeat the server's arguments too, and they come last. */
function withArguments(finding: Finding, args: string[] | undefined): Finding {
  if (!args || !finding.fix.includes(commandLine("install"))) return finding;
  return { ...finding, fix: `${finding.fix} -- ${looksSecret(args) ? "…" : shellLine(args)}` };
}

/** A word is an entry, a pack, a package, or the name of an unlisted server that is installed. */
async function targetsOf(index: StoredIndex, words: string[], options: InstallOptions): Promise<Target[]> {
  const unlisted = readStore().servers(words).filter(isUnlisted);
  const specOf = (word: string) => {
    const server = unlisted.find(({ name }) => name === word && !index.entry(name));
    return server ? { ...packageOfRelease(server.release), version: undefined } : parsePackageSource(word);
  };
  const names = words.filter((word) => !specOf(word));
  const targets: Target[] = entriesNamed(index, names).map((entry) => ({ index, entry }));
  for (const word of new Set(words)) {
    const spec = specOf(word);
    if (!spec) continue;
    const { targetOfPackage } = await import("../../local/unlisted/target.ts");
    const as = options.as ?? (parsePackageSource(word) ? undefined : word);
    targets.push(await targetOfPackage(index, spec, { as, version: options.version }, terminalDialogue()));
  }
  return targets;
}

/** Fills in `result` as it goes, so that a client's faulty config does not hide an install that worked. */
async function installOne(
  index: StoredIndex,
  entry: IndexEntry,
  options: InstallOptions & InstallChoices,
  result: Result,
) {
  const { client, scope = "user", force } = options;
  const findings: Finding[] = [...entryStatusFindings(entry, false), ...misspelledSettings(entry, options.settings)];
  if (hasErrors(findings)) throw new FindingError(findings);
  const target = client && client !== "hive" ? { client, scope } : undefined;
  const plan = await planInstall(index, entry, options);
  const confinement = changedChoices(plan.job.replaces?.confinement, options);
  const job: InstallJob = {
    ...plan.job,
    ...(changesConfinement(options) && { instance: { ...plan.job.instance, confinement } }),
    retry: [
      ...plan.job.retry,
      ...confinementFlags(options),
      ...(target ? ["--client", target.client, ...(options.scope ? ["--scope", scope] : [])] : []),
    ],
    beforeFetch: (server) => target && planClientEntry(server, target),
  };

  const changed = { names: Object.keys(options.settings.env), args: options.args };
  const isForOneProject = target?.scope === "project" && (changed.names.length > 0 || changed.args);
  if (isForOneProject && job.replaces) await keepProjectValues(job.replaces);

  let server =
    plan.isInPlace && !force && isDeepStrictEqual(confinement, job.replaces?.confinement) ? job.replaces : undefined;
  Object.assign(result, { version: job.release.version, pinned: job.pinned, ...(server && { status: "unchanged" }) });
  if (!server) {
    const installed = await installRelease(job, options, terminalDialogue());
    server = installed.server;
    Object.assign(result, { status: "installed", tools: installed.listing?.tools.map(({ name }) => name) });
    findings.push(...installed.findings);
  }
  Object.assign(result, confinementFields(await confinementOf(server)));
  await changeValuesHere(server, changed);
  if (result.status === "installed") {
    const refreshed = await refreshClients(server);
    result.clients.push(...refreshed.changes);
    findings.push(...refreshed.findings);
  }
  if (target) result.clients.push(await addToClient(server, target));
  if (isForOneProject) await keepProjectValues(server);
  return findings;
}

const describe =
  (entries: IndexEntry[]) =>
  ({ name, version, status, pinned, tools, clients, confined, not_confined_reason }: Result): string[] => {
    const latest = (entries.find((entry) => entry.name === name) ?? entries[0])?.version;
    const newer = !pinned && latest !== version ? ` The index has ${latest}: ${commandLine("update", name)}` : "";
    const facts = [tools && counted(tools.length, "tool"), pinned && "pinned"].filter(Boolean).join(", ");
    const line = {
      installed: `Installed ${name} ${version}${facts && ` (${facts})`}.`,
      unchanged: `${name} ${version} is installed already.${newer}`,
      failed: `${name} was not installed.`,
    }[status];
    const held = confined
      ? `It is confined when hive-mcp starts it. Hive's own launch of it is not confined.`
      : not_confined_reason && `It is not confined: ${not_confined_reason}.`;
    return [line, ...(held ? [held] : []), ...clients.map(describeChange)];
  };
