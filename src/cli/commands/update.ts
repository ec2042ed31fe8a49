import type { ToolDiff } from "../../contract/diff.ts";
import { type Finding, findingsOf, isError, usageError } from "../../findings/finding.ts";
import { commandLine } from "../../launch/shell.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { type ClientChange, refreshClients } from "../../local/clients/entries.ts";
import { describeChange } from "../../local/clients/report.ts";
import { placeOf } from "../../local/index/order.ts";
import { type LoadedIndex, loadIndex } from "../../local/index/source.ts";
import type { Consent } from "../../local/install/dialogue.ts";
import { previewUpdate } from "../../local/install/preview.ts";
import { hasOutdatedPackage } from "../../local/install/saved-files.ts";
import {
  applyUpdate,
  needsAllowBreaking,
  type Update,
  unrecordedFinding,
  wayBack,
} from "../../local/install/update.ts";
import { moveLock } from "../../local/project/changes.ts";
import { editServers } from "../../local/servers/edit.ts";
import { syncLaunches } from "../../local/servers/enforce.ts";
import { requireServers } from "../../local/servers/find.ts";
import { withLatest } from "../../local/servers/latest.ts";
import { damageOf, type InstalledServer, indexesOf, indexOf, isUnlisted } from "../../local/servers/servers.ts";
import type { Settings } from "../../local/servers/settings.ts";
import { advisoryFindings, entryStatusFindings, serverStatusFindings, unlisted } from "../../local/servers/status.ts";
import { configuredIndex } from "../../local/state/config.ts";
import { installedAdvisories, unlistedReleases } from "../../local/unlisted/update.ts";
import { formatRelease, inOrderOfImpact, type ReleaseDiff } from "../../manifest/release/diff.ts";
import { summariseTree } from "../../manifest/release/tree.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, progress, withFindings } from "../outcome.ts";
import { hasSettings, type SettingOptions, settingsFrom } from "../settings.ts";

interface Options extends SettingOptions, Consent {
  dryRun?: boolean;
  unpin?: boolean;
  timeout?: number;
}

interface Result extends Partial<ReleaseDiff> {
  name: string;
  status: "updated" | "available" | "current" | "pinned" | "manual" | "own" | "withdrawn" | "unlisted" | "stopped";
  from: string;
  to?: string;
  way_back?: string;
  clients?: ClientChange[];
  findings: Finding[];
}

export async function run(names: string[], options: Options): Promise<Outcome> {
  const settings = await settingsFrom(options);
  if (options.unpin && names.length === 0) throw usageError("--unpin needs a name", "hive-mcp update NAME --unpin");
  if (hasSettings(settings) && names.length !== 1) throw usageError("A setting is for one server", "Name that server.");

  const origins = indexesOf(requireServers(names));
  const indexes = new Map<string | undefined, LoadedIndex>();
  const findings: Finding[] = [];
  for (const address of new Set([...(names.length === 0 ? [configuredIndex()] : []), ...origins])) {
    try {
      const index = await loadIndex({ index: address, refresh: true, dryRun: options.dryRun });
      index.entries([]);
      indexes.set(address, index);
      findings.push(...index.findings);
    } catch (cause) {
      findings.push(...findingsOf(cause));
    }
  }

  // OSV is for an unlisted server what the index is for a listed one: the place where a report of malware arrives.
  for (const server of requireServers(names).filter(isUnlisted)) findings.push(...(await installedAdvisories(server)));

  const named = requireServers(names).filter(({ kind }) => kind !== "custom" || names.length > 0);
  // A dry run has not stored the indexes that it fetched. All that it changes is to stop what is withdrawn.
  const servers = options.dryRun ? withLatest(named, (address) => indexes.get(address)) : named;
  findings.push(...(await syncLaunches(servers.filter(({ withdrawn }) => withdrawn || !options.dryRun))));
  const results: Result[] = [];
  for (const server of servers) {
    const result: Result = { name: server.name, status: "stopped", from: server.version, findings: [] };
    results.push(result);
    const index = indexes.get(indexOf(server));
    await updateOne(server, index, { ...options, settings, isNamed: names.length > 0 }, result).catch((cause) =>
      result.findings.push(...findingsOf(cause)),
    );
  }
  const json = { dry_run: Boolean(options.dryRun), servers: results.map(({ findings: _, ...result }) => result) };
  return withFindings([...findings, ...results.flatMap((result) => result.findings)], json, () =>
    results.length > 0 ? results.flatMap(describe).join("\n") : "No server from a registry is installed.",
  );
}

/** Fills in `result` as it goes, so that the diff is there when the update stops. */
async function updateOne(
  server: InstalledServer,
  index: LoadedIndex | undefined,
  options: Options & { settings: Settings; isNamed: boolean },
  result: Result,
): Promise<unknown> {
  const end = (status: Result["status"], findings: Finding[] = []) => {
    result.status = status;
    result.findings.push(...findings);
  };
  if (server.kind === "custom") return end("own");
  if (!index || server.kind === "damaged") return end("stopped", damageOf(server));
  const { name, pinned, autoUpdate } = server;
  if (server.policyRefusal && !server.withdrawn) return end("unlisted", [server.policyRefusal]);
  const { installed: release, latest } = isUnlisted(server)
    ? await unlistedReleases(server)
    : { installed: server.release, latest: server.latest };
  if (!latest)
    return server.withdrawn ? end("withdrawn", serverStatusFindings(server)) : end("unlisted", [unlisted(name)]);

  const update: Update = { index, server, installed: release, latest };
  const listedPlace = placeOf(latest, release);
  const place = listedPlace === "same" && hasOutdatedPackage(server) ? "newer" : listedPlace;
  const reasonToStay = pinned && !options.unpin ? "pinned" : !autoUpdate && !options.isNamed && "manual";
  // A release with malware in it can be left for a later one that has none.
  const canLeave = place === "newer" && !reasonToStay && !withdrawalOf(latest);
  if (server.withdrawn && !canLeave) return end("withdrawn", serverStatusFindings(server));
  result.findings.push(...entryStatusFindings({ ...latest, withdrawn: undefined }, true));
  if (place === "unrecorded" || place === "newer") result.to = latest.version;
  if (place === "unrecorded") return end(reasonToStay || "stopped", [unrecordedFinding(update)]);
  if (place !== "newer") {
    if (options.unpin && !options.dryRun)
      await editServers([name], (one) => ({ ...one, pinned: false, autoUpdate: true }));
    return end("current");
  }
  if (reasonToStay && !options.dryRun) return end(reasonToStay);
  const malware = advisoryFindings(name, latest.advisories ?? [], false).filter(isError);
  if (malware.length > 0) return end("stopped", malware);
  const preview = await previewUpdate(update);
  Object.assign(result, preview);
  const shown = isUnlisted(server) && preview.bump === "none" ? { ...preview, bump: undefined } : preview;
  if (options.dryRun) {
    result.bump = shown.bump;
    return end(reasonToStay || "available");
  }

  progress(`${name} ${result.from} → ${latest.version}\n${formatPreview(shown)}`);
  const onToolsSeen = ({ changes }: ToolDiff) => {
    if (isUnlisted(server)) Object.assign(result, inOrderOfImpact([...changes, ...preview.changes]));
  };
  const installed = await applyUpdate(update, { ...options, preview, onToolsSeen }, options, terminalDialogue());
  if (result.from !== latest.version) result.way_back = wayBack(update);
  end("updated", installed.findings);
  await moveLock(installed.server);
  if (server.project) progress("Commit the project's lock. Your team then gets this release with `hive-mcp sync`.");
  const { changes, findings } = await refreshClients(installed.server);
  result.clients = changes;
  return end("updated", findings);
}

/** An unlisted release has no recorded tools, and so no `bump` before it has started. */
function formatPreview({ bump, changes = [], tree = [] }: Partial<ReleaseDiff>): string {
  if (bump) return formatRelease({ bump, changes, tree });
  return `Dependencies: ${summariseTree(tree)}\nChanges to its tools show only once it has started.`;
}

function describe({ name, status, from, to, bump, changes = [], tree, way_back, clients = [] }: Result): string[] {
  const line = {
    updated: `Updated ${name} ${from} → ${to}.${way_back ? ` To go back: ${way_back}` : ""}`,
    available: `${name} ${from} → ${to}: ${commandLine("update", name, ...(needsAllowBreaking({ changes }) ? ["--allow-breaking"] : []))}`,
    current: `${name} ${from} is up to date.`,
    pinned: `${name} is pinned at ${from}. To move to ${to}: ${commandLine("update", name, "--unpin")}`,
    manual: `${name} stays at ${from}, since its auto-update is off. To move to ${to}: ${commandLine("update", name)}`,
    own: `${name} is a server of your own, which has no updates.`,
    withdrawn: `${name} was withdrawn.`,
    unlisted: `${name} stays at ${from}.`,
    stopped: `${name} stays at ${from}.`,
  }[status];
  const isShown = status === "updated" || status === "stopped";
  return [
    line,
    ...((bump || tree) && !isShown ? [formatPreview({ bump, changes, tree })] : []),
    ...clients.map(describeChange),
  ];
}
