import { oneLine } from "../../findings/text.ts";
import { openLaunch } from "../../launch/resolve.ts";
import { describeLaunch } from "../../launch/shell.ts";
import { ago } from "../age.ts";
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

/** The entry's own command or URL, with its placeholders where the user's values go. */
export function shownLaunch({ manifest, transport }: Pick<InstalledServer, "manifest" | "transport">): string {
  return describeLaunch(openLaunch(manifest, transport)).replaceAll("\n", "\\n");
}

export function registryHealth({ health, last_checked_at }: InstalledServer["manifest"]): string {
  const checked = last_checked_at ? `, checked ${ago(last_checked_at)}` : "";
  return oneLine(`${health?.state.replace("_", " ")}${checked}${health?.reason ? ` (${health.reason})` : ""}`);
}
