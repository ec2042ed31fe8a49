// `hive mcp update` gives every entry a new time, also when its version stays. That would cut the entry off from its
// folder, which has the locked package and what the server has saved.
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../formats/files.node.ts";
import { isPending } from "./folders.ts";
import { type Installation, readInstallation, withoutTime } from "./installation.ts";

/** These describe one release. The package and the list of its files stay, so that an install can take the saved files. */
const FILES_OF_RELEASE = ["installation.json", "tools.json", "later-tools.json", "lock.json"];

/** A later folder belongs to a command that has finished since the entry was read. */
function earlierFolder(folder: string): string | undefined {
  const parent = dirname(folder);
  const siblings = existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  const earlier = siblings.filter((one) => withoutTime(one) === withoutTime(folder) && one < folder && !isPending(one));
  return earlier.sort().at(-1);
}

const releaseKey = ({ entry }: Installation): string => JSON.stringify([entry.version, entry.package]);

/**
 * Moves the server's earlier folder to `folder`, where its entry now looks for it. Gives the installation in it, if
 * that is still the release that Hive has written.
 */
export function reclaimFolder(folder: string, byHive: Installation): Installation | undefined {
  const earlier = existsSync(folder) ? undefined : earlierFolder(folder);
  if (!earlier) return undefined;
  const before = readInstallation(earlier);
  if (before && (before.index !== byHive.index || before.entry.name !== byHive.entry.name)) return undefined;
  const isSameRelease = before && !before.roles && releaseKey(before) === releaseKey(byHive);
  // A sign-in is for one address, and only a package holds saved files.
  if (!isSameRelease && !byHive.entry.package) return undefined;
  try {
    if (!isSameRelease) for (const file of FILES_OF_RELEASE) rmSync(join(earlier, file), { force: true });
    renameSync(earlier, folder);
  } catch (cause) {
    // Another command has just moved it, or the disk is read-only.
    if (!errorCode(cause)) throw cause;
  }
  return readInstallation(folder);
}
