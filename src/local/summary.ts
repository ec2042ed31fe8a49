import type { InstalledServer } from "./servers.ts";

/** What `list` and `info` say of an installed server. None of it is secret. */
export function summaryOf({ name, entry, manifest, transport, held, latest, withdrawn, faults }: InstalledServer) {
  const isLocal = !held && faults.length === 0;
  return {
    name,
    version: entry.manifest_version,
    source: held ? "registry" : "local",
    status: withdrawn ? "withdrawn" : faults.length > 0 ? "damaged" : entry.enabled ? "enabled" : "disabled",
    health: entry.last_health_status ?? "unchecked",
    tier: isLocal ? "local" : (latest?.status ?? manifest.status ?? "community"),
    transport,
    enabled: entry.enabled,
    pinned: entry.pinned,
    auto_update: entry.auto_update,
    deprecated: Boolean((latest ?? manifest).deprecated),
    latest_version: latest?.version ?? null,
    resolved_package_version: entry.resolved_package_version,
    last_health_check_at: entry.last_health_check_at,
    last_used_at: entry.last_used_at,
  };
}
