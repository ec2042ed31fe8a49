// A path that does not exist cannot be mounted. So a server makes it in a folder of its own, and it is moved from there.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../findings/finding.ts";
import type { ResolvedPermissions } from "../../launch/permissions.ts";
import { isRunning } from "../../process/is-running.ts";
import type { Mount } from "../../process/mounts.ts";
import { tell } from "../secrets/write.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { absolutePath, dataFolder } from "../state/home.ts";
import { writePrivateFile } from "../state/private-files.ts";
import { isOutOfReach, outermost, realPathOf } from "./files.ts";
import { keptAt, moveOut, ownFoldersOf, statsOf } from "./own-folders.ts";
import { isLinkInProject } from "./permitted-paths.ts";

/** The nearest folder above a path that exists. */
export const existingParent = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : existingParent(dirname(path));

function mayWriteAt(path: string, { project }: InstalledServer): boolean {
  const nearest = existsSync(path) ? path : existingParent(path);
  return !isLinkInProject(nearest, project) && !isOutOfReach(realPathOf(nearest) ?? nearest);
}

export const missingPaths = (server: InstalledServer, permitted: string[]): string[] =>
  outermost(permitted).filter((path) => !statsOf(path) && mayWriteAt(path, server));

/** A declared path that ends in `/` is a folder. Made now, it shows the user each file as soon as that is written. */
export function makeDeclaredFolders(files: ResolvedPermissions["files"], missing: string[]): void {
  const folders = files === "any" ? [] : files.filter((pattern) => /^~?\/.*\/$/.test(pattern));
  for (const folder of folders.map((pattern) => absolutePath(pattern)).filter((path) => missing.includes(path)))
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch (cause) {
      tell(`${folder} could not be made: ${messageOf(cause)}`);
    }
}

const markersOf = (server: InstalledServer): string => join(dataFolder(server), "running");

/** Each running process of a server has a marker file, named after its hub. A hub that is killed leaves its marker. */
function isStillRunning(server: InstalledServer): boolean {
  const names = existsSync(markersOf(server)) ? readdirSync(markersOf(server)) : [];
  const stale = names.filter((name) => !isRunning(Number.parseInt(name, 10)));
  for (const name of stale) rmSync(join(markersOf(server), name), { force: true });
  return names.length > stale.length;
}

/** Moves what the server has made at these paths to their real places, and says whether there was any. */
export function moveMadePaths(server: InstalledServer, mounts: Mount[], paths: string[]): boolean {
  const made = paths.flatMap((to) => {
    const kept = keptAt(mounts, Object.values(ownFoldersOf(server)), to);
    return kept && statsOf(kept.path) && mayWriteAt(to, server) ? { kept, to } : [];
  });
  // Another process of the server may still have a file open. The last one to end moves it.
  if (isStillRunning(server) || made.length === 0) return false;
  for (const { kept, to } of made)
    try {
      moveOut(kept, to);
    } catch (cause) {
      tell(`What ${server.name} wrote at ${to} stays in ${kept.path}: ${messageOf(cause)}`);
    }
  return true;
}

/** Notes that a process of the server is running. Gives the function to call when it has ended. */
export function moveWhenEnded(server: InstalledServer, mounts: Mount[], paths: string[]): () => void {
  const marker = join(markersOf(server), `${process.pid}-${randomUUID()}`);
  writePrivateFile(marker, "");
  return () => {
    rmSync(marker, { force: true });
    moveMadePaths(server, mounts, paths);
  };
}
