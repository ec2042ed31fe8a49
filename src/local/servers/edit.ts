import { placeholderServer } from "../project/servers.ts";
import { requireIn, requireServers } from "./find.ts";
import type { InstalledServer } from "./servers.ts";
import { changeStore, type ServerStore } from "./store.ts";

type Edit = (server: InstalledServer) => InstalledServer;

function editIn(store: ServerStore, project: string | undefined, names: string[], edit: Edit): InstalledServer[] {
  // A project's server can be given its secrets before its first `sync`.
  for (const name of names) if (project && !store.has(name)) store.add(placeholderServer(project, name), "hive-mcp");
  return requireIn(store, names).map((server) => {
    const edited = edit(server);
    store.save(edited);
    return edited;
  });
}

/** Changes the servers that these names mean in the working folder. If one is unknown, it changes none. */
export async function editServers(names: string[], edit: Edit): Promise<InstalledServer[]> {
  const servers = requireServers(names);
  const edited: InstalledServer[] = [];
  for (const project of new Set(servers.map((server) => server.project))) {
    const inStore = servers.filter((server) => server.project === project).map(({ name }) => name);
    edited.push(...(await changeStore((store) => editIn(store, project, inStore, edit), project)));
  }
  return edited;
}
