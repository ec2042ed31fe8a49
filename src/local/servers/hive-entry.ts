// Translates between our record of a server and an entry of `installed.json`, whose format is Hive's.

import { findingsOf } from "../../findings/finding.ts";
import { nativeEntry } from "../../launch/published.ts";
import { usableEntry } from "../index/shape.ts";
import { reclaimFolder } from "../state/after-hive-update.ts";
import { configuredIndex } from "../state/config.ts";
import { readConsent } from "../state/consent.ts";
import { type Installation, installationFolder, readInstallation } from "../state/installation.ts";
import type { InstalledEntry } from "../state/installed.ts";
import { customServer, type InstalledServer, type Instance, type LocalHealth, registryServer } from "./servers.ts";

/** Hive's words for health, which `list`, `info` and `health` print too. */
export const HIVE_HEALTH = { passing: "healthy", failing: "unhealthy", unchecked: null } as const;

function instanceOf(name: string, entry: InstalledEntry, project?: string): Instance {
  const status = entry.last_health_status;
  const state: LocalHealth["state"] = !status ? "unchecked" : status === "healthy" ? "passing" : "failing";
  return {
    name,
    project,
    agreement: entry.agreement,
    args: entry.args,
    installedAt: entry.installed_at,
    enabled: entry.enabled,
    pinned: entry.pinned,
    autoUpdate: entry.auto_update,
    overrides: entry.overrides,
    health: { state, checkedAt: entry.last_health_check_at, reason: entry.last_error },
    lastUsedAt: entry.last_used_at,
  };
}

/** The fields of an entry that say the same as these fields of the record. */
export const entryFields = (server: InstalledServer): Partial<InstalledEntry> => ({
  installed_at: server.installedAt,
  manifest_version: server.version,
  enabled: server.enabled,
  pinned: server.pinned,
  auto_update: server.autoUpdate,
  overrides: server.overrides,
  resolved_package_version: server.packageVersion,
  last_health_check_at: server.health.checkedAt,
  last_health_status: HIVE_HEALTH[server.health.state],
  last_error: server.health.reason,
  last_used_at: server.lastUsedAt,
  args: server.args,
  agreement: server.agreement,
});

/** A server that Hive installed has none of our files, so its entry says all that is known. */
function installedByHive(name: string, { source, manifest, transport }: InstalledEntry): Installation | undefined {
  if (source !== "registry") return undefined;
  const entry = usableEntry(name, manifest);
  // The published default may be a bridge, which only Hive needs.
  const chosen = transport === entry.transport.default ? nativeEntry(entry).transport.default : transport;
  return { index: configuredIndex(), entry, transport: chosen };
}

function installationOf(name: string, entry: InstalledEntry, project?: string): Installation | undefined {
  const folder = installationFolder(name, entry, project);
  const ours = readInstallation(folder);
  if (ours) return ours;
  const byHive = installedByHive(name, entry);
  return byHive && (reclaimFolder(folder, byHive) ?? byHive);
}

export function serverOfEntry(name: string, entry: InstalledEntry, project?: string): InstalledServer {
  const instance = instanceOf(name, entry, project);
  const versions = { version: entry.manifest_version, packageVersion: entry.resolved_package_version };
  const asHiveRunsIt = () => {
    const { transport } = entry;
    const manifest = {
      ...usableEntry(name, entry.manifest),
      transport: { supported: [transport], default: transport },
    };
    return { ...customServer(instance, manifest, transport), ...versions };
  };
  try {
    const { allowedEnv, secrets, rules, prefix, confinement } = readConsent(name, project) ?? {};
    Object.assign(instance, { secrets, rules, prefix, confinement });
    const installation = installationOf(name, entry, project);
    if (!installation) return asHiveRunsIt();
    const { index, entry: release, ...choices } = installation;
    if (index === undefined) return { ...customServer(instance, nativeEntry(release), choices.transport), ...versions };
    // Users write their own servers, so only a registry's server can gain a variable that they did not choose.
    const server = registryServer({ ...instance, allowedEnv }, { index, release, ...choices });
    return { ...server, ...versions, hiveFollowsIndex: !project && entry.source === "registry" };
  } catch (cause) {
    return { ...asHiveRunsIt(), kind: "damaged", faults: findingsOf(cause) };
  }
}
