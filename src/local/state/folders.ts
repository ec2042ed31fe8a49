import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { DAY_MS } from "../../formats/time.ts";
import { isRunning } from "../../process/is-running.ts";
import { removeFolder } from "../../process/temp-folders.ts";
import { dataFolder } from "./home.ts";
import { installationFolder, installationsFolder, packageFolder, withoutTime } from "./installation.ts";
import { changeInstalled, hiveTime, type InstalledEntries } from "./installed.ts";
import { makePrivateFolder } from "./private-files.ts";

/** Holds the process id of the command that is still filling the folder, or nothing when it is to be removed. */
const PENDING = "pending";
/** An `installed.json` that was moved aside for repair may come back, and needs its folders then. */
const KEEP_UNUSED_MS = 30 * DAY_MS;

export const isPending = (folder: string): boolean => existsSync(join(folder, PENDING));

function abandonedFolders(entries: InstalledEntries, project?: string): string[] {
  const used = new Set([...entries].map(([name, entry]) => installationFolder(name, entry, project)));
  // After `hive mcp update`, an entry has no folder until it is next read, and then takes its earlier one.
  const awaited = new Set([...used].filter((folder) => !existsSync(folder)).map(withoutTime));
  return readdirSync(installationsFolder(project))
    .map((name) => join(installationsFolder(project), name))
    .filter((folder) => {
      if (used.has(folder)) return false;
      try {
        const marker = join(folder, PENDING);
        if (existsSync(marker)) return !isRunning(Number(readFileSync(marker, "utf8")));
        // A package manager may go on writing for a moment after Ctrl-C has removed its folder.
        const isLeftover = readdirSync(folder).every((name) => join(folder, name) === packageFolder(folder));
        const isOld = Date.now() - statSync(folder).mtimeMs > KEEP_UNUSED_MS;
        return isLeftover || (isOld && !awaited.has(withoutTime(folder)));
      } catch {
        // Its own command is removing it.
        return false;
      }
    });
}

/** Call it under the lock, before the folder goes out of use. If the command is then killed, a later one removes the folder. */
export function markForRemoval(folder: string): string {
  if (existsSync(folder)) writeFileSync(join(folder, PENDING), "");
  return folder;
}

/** Has `cleanUp` run if the command is interrupted. Gives the function that cancels this. */
function whenInterrupted(cleanUp: () => void): () => void {
  const end = (signal: NodeJS.Signals) => process.exit(128 + constants.signals[signal]);
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  process.on("exit", cleanUp);
  for (const signal of signals) process.on(signal, end);
  return () => {
    process.off("exit", cleanUp);
    for (const signal of signals) process.off(signal, end);
  };
}

/** Makes a new folder, and calls `fill` with the time in its name. An error or Ctrl-C removes it. After a kill, the next call does. */
export async function inNewFolder<T>(
  name: string,
  fill: (installed_at: string) => Promise<T>,
  project?: string,
): Promise<T> {
  let folder: string | undefined;
  const made: string[] = [];
  const cleanUp = () => made.forEach(removeFolder);
  const cancelCleanUp = whenInterrupted(cleanUp);
  try {
    const { installed_at, abandoned } = await changeInstalled((entries) => {
      const installed_at = hiveTime();
      folder = installationFolder(name, { installed_at }, project);
      made.push(folder);
      // The first start of a new server makes its data folder.
      if (!entries.has(name) && !existsSync(dataFolder({ name, project }))) made.push(dataFolder({ name, project }));
      makePrivateFolder(folder);
      writeFileSync(join(folder, PENDING), String(process.pid));
      return { installed_at, abandoned: abandonedFolders(entries, project) };
    }, project);
    abandoned.forEach(removeFolder);
    return await fill(installed_at);
  } catch (cause) {
    cleanUp();
    throw cause;
  } finally {
    cancelCleanUp();
    if (folder) rmSync(join(folder, PENDING), { force: true });
  }
}
