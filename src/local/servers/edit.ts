import { changeInstalled, type InstalledEntry } from "../state/installed.ts";
import { requireEntries } from "./find.ts";
import { fieldsForHive } from "./hive-launch.ts";
import { describeServer, type InstalledServer, serversOf } from "./servers.ts";

/** The server after a change to its entry, with Hive's launch of it made to match. Call it under the lock. */
export function settle(name: string, entry: InstalledEntry): InstalledServer {
  const [server] = serversOf([[name, entry]]) as [InstalledServer];
  Object.assign(entry, fieldsForHive(server));
  const { latest, withdrawn, faults } = server;
  return { ...describeServer(name, entry, server.installation), latest, withdrawn, faults };
}

/** Changes the entries of all these servers, or of none. */
export function editServers(names: string[], edit: (entry: InstalledEntry) => void): Promise<InstalledServer[]> {
  return changeInstalled((entries) =>
    requireEntries(entries, names).map(([name, entry]) => {
      edit(entry);
      return settle(name, entry);
    }),
  );
}

/** Carries a withdrawal over to the servers that Hive runs from their stored launch. */
export async function settleServers(servers: InstalledServer[]): Promise<void> {
  if (!servers.some(({ held }) => held)) return;
  await changeInstalled((entries) => {
    for (const { name, held } of servers) {
      const entry = entries.get(name);
      if (entry && held) settle(name, entry);
    }
  });
}
