import { removeFolder } from "../../process/temp-folders.ts";
import { removeUnusedTrees } from "../install/shared-packages.ts";
import { markForRemoval } from "../state/folders.ts";
import { dataFolder } from "../state/home.ts";
import { appendLog } from "../state/log.ts";
import { requireIn } from "./find.ts";
import { changeStore } from "./store.ts";

/** Removes all these servers, with their packages, their data and their stored credentials, or none. */
export async function removeServers(names: string[], project?: string): Promise<void> {
  const removed = await changeStore((store) => {
    const servers = requireIn(store, names);
    for (const { name, folder } of servers) {
      markForRemoval(folder);
      store.delete(name);
    }
    return servers;
  }, project);
  for (const { name, folder, version } of removed) {
    removeFolder(folder);
    removeFolder(dataFolder({ name, project }));
    appendLog({ event: "remove", server: name, version, project });
  }
  removeUnusedTrees();
}
