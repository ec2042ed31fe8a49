// A path that does not exist cannot be mounted, so a server makes it in a folder of its own. A folder then moves to its
// real place. A file stays: mounted alone, it could no longer be replaced by a rename, or be found with its journal.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../findings/finding.ts";
import { isUnder, type ResolvedPermissions } from "../../launch/permissions.ts";
import { commandLine } from "../../launch/shell.ts";
import { isRunning } from "../../process/is-running.ts";
import type { Mount } from "../../process/mounts.ts";
import { tell } from "../secrets/write.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { absolutePath, dataFolder } from "../state/home.ts";
import { writePrivateFile } from "../state/private-files.ts";
import { holdsHome, isOutOfReach, outermost, realPathOf } from "./files.ts";
import { clearWayTo, keptAt, moveFolder, ownFoldersOf, statsOf } from "./own-folders.ts";
import { isLinkInProject } from "./permitted-paths.ts";

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function mayWriteAt(path: string, { project }: InstalledServer): boolean {
  const nearest = nearestExisting(path);
  return !isLinkInProject(nearest, project) && !isOutOfReach(realPathOf(nearest) ?? nearest);
}

/** One that cannot be looked at, as in another user's folder, cannot be made either. */
function isMissing(path: string): boolean {
  try {
    return !statsOf(path);
  } catch {
    return false;
  }
}

export const missingPaths = (server: InstalledServer, permitted: string[]): string[] =>
  outermost(permitted).filter((path) => isMissing(path) && mayWriteAt(path, server));

/** The folders in which a server must be able to make something: a missing path, or the journal of a permitted file. */
export const parentsToMakeIn = (permitted: string[], missing: string[]): string[] =>
  permitted.filter((path) => missing.includes(path) || (existsSync(path) && statSync(path).isFile())).map(dirname);

/** A declared path that ends in `/` is a folder. Made now, it shows the user each file as soon as that is written. */
export function makeDeclaredFolders(files: ResolvedPermissions["files"], missing: string[]): void {
  const folders = files === "any" ? [] : files.filter((pattern) => /^~?\/.*\/$/.test(pattern));
  for (const folder of folders.map((pattern) => absolutePath(pattern)).filter((path) => missing.includes(path)))
    try {
      mkdirSync(dirname(folder), { recursive: true });
      mkdirSync(folder, { mode: 0o700 });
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

function tryToMove(server: InstalledServer, from: string, to: string): void {
  try {
    // An empty one may be bubblewrap's mount point for a folder that the user has deleted since.
    if (readdirSync(from).length > 0 && mayWriteAt(to, server)) moveFolder(from, to);
  } catch (cause) {
    tell(`What ${server.name} wrote in ${to} stays in ${from}: ${messageOf(cause)}`);
  }
}

/** Moves what a server keeps in place of other folders to those of them that it may now use. */
export function handOverStandIns(server: InstalledServer, permitted: string[]): void {
  const { other } = ownFoldersOf(server);
  const names = existsSync(other) ? readdirSync(other) : [];
  for (const name of names.filter((one) => isUnder(decodeURIComponent(one), permitted))) {
    const folder = decodeURIComponent(name);
    // The server may have put a link on the way, in a folder that it is permitted.
    const targets = outermost(permitted).flatMap((path) => realPathOf(path) ?? []);
    if (isUnder(realPathOf(nearestExisting(folder)) ?? "", targets)) tryToMove(server, join(other, name), folder);
  }
}

/** Moves the folders that the server has made at these paths, and gives the files. It waits for its last process to end. */
export function settleMadePaths(server: InstalledServer, mounts: Mount[], paths: string[]) {
  if (paths.length === 0 || isStillRunning(server)) return [];
  return paths.flatMap((path) => {
    const kept = keptAt(mounts, Object.values(ownFoldersOf(server)), path);
    // A link that was moved would be followed at the next start.
    if (kept) clearWayTo(kept.folder, kept.path);
    if (!kept || !existsSync(kept.path)) return [];
    const stats = statSync(kept.path);
    if (stats.isDirectory()) tryToMove(server, kept.path, path);
    else if (stats.size > 0) return { path, keptAt: kept.path };
    // This too may be a mount point, which the server could not write.
    else rmSync(kept.path);
    return [];
  });
}

/** Notes that a process of the server is running. Gives the function to call when it has ended. */
export function settleWhenEnded(server: InstalledServer, mounts: Mount[], paths: string[]): () => void {
  const marker = join(markersOf(server), `${process.pid}-${randomUUID()}`);
  writePrivateFile(marker, "");
  return () => {
    rmSync(marker, { force: true });
    for (const file of settleMadePaths(server, mounts, paths)) {
      const folder = dirname(file.path);
      const command = commandLine("config", server.name, "--allow-path", folder);
      const advice = holdsHome(folder) || folder === "/tmp" ? "" : ` To have it at its real path: ${command}`;
      tell(`${server.name} keeps its ${file.path} in ${file.keptAt}.${advice}`);
    }
  };
}
