import { requireIn } from "./find.ts";
import { type InstalledServer, isFromRegistry } from "./servers.ts";
import { changeStore } from "./store.ts";

/** Changes all these servers, or none. */
export function editServers(
  names: string[],
  edit: (server: InstalledServer) => InstalledServer,
): Promise<InstalledServer[]> {
  return changeStore((store) =>
    requireIn(store, names).map((server) => {
      const edited = edit(server);
      store.save(edited);
      return edited;
    }),
  );
}

/** Carries a withdrawal over to the servers that Hive runs from their stored launch. */
export async function syncHiveLaunches(servers: InstalledServer[]): Promise<void> {
  const names = servers.filter(isFromRegistry).map(({ name }) => name);
  if (names.length === 0) return;
  await changeStore((store) => {
    for (const server of store.servers(names)) store.save(server);
  });
}
