import { removeFolder } from "../../process/temp-folders.ts";
import { markForRemoval } from "../state/folders.ts";
import { installationFolder } from "../state/installation.ts";
import { changeInstalled } from "../state/installed.ts";
import { appendLog } from "../state/log.ts";
import { requireEntries } from "./find.ts";

/** Removes all these servers, with their packages and their stored credentials, or none. */
export async function removeServers(names: string[]): Promise<void> {
  const removed = await changeInstalled((entries) => {
    const found = requireEntries(entries, names);
    for (const [name, entry] of found) {
      markForRemoval(installationFolder(name, entry));
      entries.delete(name);
    }
    return found;
  });
  for (const [name, entry] of removed) {
    removeFolder(installationFolder(name, entry));
    appendLog({ event: "remove", server: name, version: entry.manifest_version });
  }
}
