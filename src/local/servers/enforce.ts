import { type Finding, findingsOf } from "../../findings/finding.ts";
import { errorCode } from "../../formats/files.node.ts";
import { clientRecords } from "../clients/records.ts";
import { type InstalledServer, indexOf, isFromRegistry } from "./servers.ts";
import { changeStore, readStore } from "./store.ts";

function saveAgain(names: string[]): Promise<InstalledServer[]> {
  return changeStore((store) => {
    const servers = store.servers(names);
    for (const server of servers) store.save(server);
    return servers;
  });
}

/**
 * Hive and the clients start a server without asking us. So when it is withdrawn, or a withdrawal is lifted, the launches
 * that they hold are written again. Gives the findings of the configs that could not be changed.
 */
export async function syncLaunches(servers: InstalledServer[]): Promise<Finding[]> {
  const names = servers.filter((server) => isFromRegistry(server) && !server.project).map(({ name }) => name);
  const findings: Finding[] = [];
  for (const server of names.length > 0 ? await saveAgain(names) : []) {
    if (clientRecords(server.name).every(({ stopped }) => Boolean(stopped) === Boolean(server.withdrawn))) continue;
    const { refreshClients } = await import("../clients/entries.ts");
    findings.push(...(await refreshClients(server)).findings);
  }
  return findings;
}

/** Hive runs what is in the cache that we have just filled. That may be older than what is installed, or ask for more. */
export async function syncHiveWithIndex(address: string): Promise<void> {
  try {
    const servers = readStore().servers();
    const names = servers.filter((server) => indexOf(server) === address).map(({ name }) => name);
    if (names.length > 0) await saveAgain(names);
  } catch (cause) {
    // State that is damaged or read-only is reported by the commands that need it, and a search does not.
    if (!errorCode(cause)) findingsOf(cause);
  }
}
