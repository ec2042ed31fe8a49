import { truncate } from "../../findings/text.ts";
import { type KnownListing, writeListing } from "../state/installation.ts";
import { hiveTime } from "../state/installed.ts";
import { withoutSecrets } from "./secrets.ts";
import { type InstalledServer, isFromRegistry } from "./servers.ts";
import { changeStore } from "./store.ts";

/** Makes this the server's known list. For a registry's server that is to accept it. */
export const recordListing = (server: InstalledServer, listing: KnownListing): Promise<void> =>
  changeStore(
    (store) =>
      store.note(server, () => {
        writeListing(server.folder, listing);
        return {};
      }),
    server.project,
  );

/** The fields of the record after a start, which failed if there is a `failure`. */
export function afterStart(
  server: InstalledServer,
  failure?: string,
): Pick<InstalledServer, "health" | "packageVersion"> {
  const pin = (isFromRegistry(server) && server.installed?.package) || server.manifest.package;
  return {
    packageVersion: pin?.version ?? server.packageVersion,
    health: {
      state: failure === undefined ? "passing" : "failing",
      checkedAt: hiveTime(),
      reason: failure === undefined ? null : truncate(withoutSecrets(server, failure), 1000),
    },
  };
}

/** Notes that the server started, or why it did not. */
export async function recordHealth(server: InstalledServer, failure?: string): Promise<void> {
  // Waiting for consent says nothing about the server's health.
  if (server.kind === "damaged" && server.needsSync) return;
  await changeStore((store) => store.note(server, () => afterStart(server, failure)), server.project);
}

/** Notes that one of its tools was called. It rewrites `installed.json`, so call it seldom. */
export const recordUse = (server: InstalledServer): Promise<void> =>
  changeStore((store) => store.note(server, () => ({ lastUsedAt: hiveTime() })), server.project);
