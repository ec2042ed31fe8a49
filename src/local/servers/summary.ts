import { oneLine } from "../../findings/text.ts";
import { openLaunch } from "../../launch/resolve.ts";
import { describeLaunch, shellLine } from "../../launch/shell.ts";
import { ago } from "../age.ts";
import { HIVE_HEALTH } from "./hive-entry.ts";
import { type InstalledServer, isFromRegistry, isUnlisted } from "./servers.ts";

function statusOf(server: InstalledServer) {
  const { enabled, withdrawn, policyRefusal } = server;
  if (withdrawn) return "withdrawn";
  if (server.kind === "damaged") return server.needsSync ? "needs_sync" : "damaged";
  if (policyRefusal) return "refused";
  return enabled ? "enabled" : "disabled";
}

export function tierOf(server: InstalledServer) {
  if (server.kind === "custom") return "local";
  if (isUnlisted(server)) return "unlisted";
  return (isFromRegistry(server) && server.latest?.status) || (server.manifest.status ?? "community");
}

/** What `list` and `info` say of an installed server. None of it is secret. */
export function summaryOf(server: InstalledServer) {
  const { kind, name, version, manifest, transport, enabled, pinned, health } = server;
  const latest = kind === "registry" ? server.latest : undefined;
  return {
    name,
    ...(kind === "registry" && manifest.name !== name && { entry: manifest.name }),
    project: server.project,
    version,
    source: isUnlisted(server) ? "unlisted" : kind === "registry" ? "registry" : "local",
    status: statusOf(server),
    health: HIVE_HEALTH[health.state] ?? "unchecked",
    tier: tierOf(server),
    transport,
    enabled,
    pinned,
    auto_update: server.autoUpdate,
    deprecated: Boolean((latest ?? manifest).deprecated),
    latest_version: latest?.version ?? null,
    resolved_package_version: server.packageVersion,
    last_health_check_at: health.checkedAt,
    last_used_at: server.lastUsedAt,
  };
}

/** The entry's own command or URL, with its placeholders where the user's values go. */
export function shownLaunch({
  manifest,
  transport,
  args = [],
}: Pick<InstalledServer, "manifest" | "transport" | "args">): string {
  return `${describeLaunch(openLaunch(manifest, transport))} ${shellLine(args)}`.trimEnd().replaceAll("\n", "\\n");
}

export function registryHealth({ health, last_checked_at }: InstalledServer["manifest"]): string {
  const checked = last_checked_at ? `, checked ${ago(last_checked_at)}` : "";
  return oneLine(`${health?.state.replace("_", " ")}${checked}${health?.reason ? ` (${health.reason})` : ""}`);
}
