import { requireIn } from "./find.ts";
import type { InstalledServer } from "./servers.ts";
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
