import { truncate } from "../../findings/text.ts";
import { installationFolder, type KnownListing, writeListing } from "../state/installation.ts";
import { changeInstalled, hiveTime, type InstalledEntry } from "../state/installed.ts";
import { withoutSecrets } from "./secrets.ts";
import type { InstalledServer } from "./servers.ts";

/** Does nothing for a server that was removed or replaced since it was read. */
function whileInstalled({ name, folder }: InstalledServer, change: (entry: InstalledEntry) => unknown): Promise<void> {
  return changeInstalled((entries) => {
    const entry = entries.get(name);
    if (entry && installationFolder(name, entry) === folder) change(entry);
  });
}

/** Makes this the server's known list. For a held server that is to accept it. */
export const recordListing = (server: InstalledServer, listing: KnownListing): Promise<void> =>
  whileInstalled(server, () => writeListing(server.folder, listing));

function resolvedVersion({ installation }: InstalledServer): Partial<InstalledEntry> {
  const pin = installation?.installed?.package ?? installation?.entry.package;
  return pin ? { resolved_package_version: pin.version } : {};
}

export const healthFields = (server: InstalledServer, failure?: string): Partial<InstalledEntry> => ({
  ...resolvedVersion(server),
  last_health_check_at: hiveTime(),
  last_health_status: failure === undefined ? "healthy" : "unhealthy",
  last_error: failure === undefined ? null : truncate(withoutSecrets(server, failure), 1000),
});

/** Notes that the server started, or why it did not. */
export const recordHealth = (server: InstalledServer, failure?: string): Promise<void> =>
  whileInstalled(server, (entry) => Object.assign(entry, healthFields(server, failure)));

/** Notes that one of its tools was called. It rewrites `installed.json`, so call it seldom. */
export const recordUse = (server: InstalledServer): Promise<void> =>
  whileInstalled(server, (entry) => Object.assign(entry, { last_used_at: hiveTime() }));
