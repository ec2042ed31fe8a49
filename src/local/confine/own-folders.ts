// A server can put anything in its own folders, links too, so nothing here follows one.
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { isUnder } from "../../launch/permissions.ts";
import type { Mount } from "../../process/mounts.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { dataFolder, fileNameOf } from "../state/home.ts";
import { makePrivateFolder } from "../state/private-files.ts";
import { isOutOfReach, mountAt, realPathOf } from "./files.ts";
import type { ConfinementRecord } from "./record.ts";

/** A copy keeps a file's time only to the millisecond. */
const TIMESTAMP_ROUNDING_MS = 1;

/** Another entry under the same name does not get this one's data. */
export function ownFoldersOf(server: InstalledServer) {
  const folder = join(dataFolder(server), fileNameOf(server.manifest.name));
  return { home: join(folder, "home"), work: join(folder, "work"), other: join(folder, "other") };
}

export const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/**
 * Removes a link on the way from `folder` to `path`, which bubblewrap or a copy would follow out of the folder.
 * Gives false if it meets a file.
 */
export function clearWayTo(folder: string, path: string): boolean {
  let step = folder;
  for (const name of relative(folder, path).split("/")) {
    step = join(step, name);
    if (statsOf(step)?.isSymbolicLink()) rmSync(step);
    const stats = statsOf(step);
    if (!stats?.isDirectory()) return !stats;
  }
  return true;
}

/** Where a path that the server sees is kept, if that is in one of its own folders. */
export function keptAt(mounts: Mount[], own: string[], path: string): { folder: string; path: string } | undefined {
  const { path: mountPoint = "", source = "" } = mountAt(mounts, path) ?? {};
  const folder = own.find((one) => isUnder(source, [one]));
  return folder ? { folder, path: join(source, relative(mountPoint, path)) } : undefined;
}

interface SavedFile {
  from: string;
  to: string;
}

/** Each file in one of the server's folders, with its place in a real one. Bubblewrap's mount points are empty. */
function savedFiles(folder: string, real: string): SavedFile[] {
  return readdirSync(folder).flatMap((name) => {
    const [from, to] = [join(folder, name), join(real, name)];
    const [saved, there] = [lstatSync(from), statsOf(to)];
    if (there && isOutOfReach(realPathOf(to) ?? to)) return [];
    if (saved.isDirectory() && (!there || there.isDirectory())) return savedFiles(from, to);
    return saved.size > 0 ? { from, to } : [];
  });
}

const holdsData = (path: string): boolean => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();

const copy = ({ from, to }: SavedFile): void =>
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: holdsData });

/** What the server saved at a path before the real folder was permitted, or existed, would now be covered by it. */
function handOver(from: string, to: string): void {
  if (!statsOf(from)?.isDirectory() || !statSync(to).isDirectory()) return;
  for (const file of savedFiles(from, to).filter((one) => !statsOf(one.to))) {
    copy(file);
    rmSync(file.from);
  }
}

/** A real folder that does not exist appears whole or not at all. One that does gets the files that it lacks. */
export function moveFolder(from: string, to: string): void {
  if (existsSync(to)) {
    handOver(from, to);
    return;
  }
  mkdirSync(dirname(to), { recursive: true });
  const scratch = mkdtempSync(`${to}.moving-`);
  try {
    copy({ from, to: join(scratch, "whole") });
    renameSync(join(scratch, "whole"), to);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  rmSync(from, { recursive: true });
}

/** A file of the user's is replaced only by what grew from a copy of it. `left` are the others that are in the way. */
export function copyToUsersHome(home: string, earlier: ConfinementRecord["copied"]) {
  const isOutgrown = ({ from, to }: SavedFile) =>
    earlier &&
    isUnder(to, earlier.paths) &&
    [from, to].every((path) => lstatSync(path).isFile()) &&
    lstatSync(to).mtimeMs <= earlier.at;
  const newer = (statsOf(home) ? savedFiles(home, homedir()) : []).filter(
    ({ from, to }) => lstatSync(from).mtimeMs > (statsOf(to)?.mtimeMs ?? -Infinity) + TIMESTAMP_ROUNDING_MS,
  );
  const [copied, left]: [string[], string[]] = [[], []];
  for (const file of newer) {
    const isFree = !statsOf(file.to) || isOutgrown(file);
    if (isFree) copy(file);
    (isFree ? copied : left).push(file.to);
  }
  return { copied, left };
}

/** Makes the server's own folders ready for what is mounted in them. `entered` are folders that it must find. */
export function prepareOwnFolders(mounts: Mount[], own: string[], entered: string[], permitted: string[]): void {
  own.forEach(makePrivateFolder);
  for (const mount of mounts) {
    const covered = keptAt(
      mounts.filter((other) => other !== mount),
      own,
      mount.path,
    );
    if (!covered) continue;
    clearWayTo(covered.folder, covered.path);
    if (mount.source && permitted.includes(mount.path)) handOver(covered.path, mount.source);
  }
  for (const kept of entered.flatMap((path) => keptAt(mounts, own, path) ?? [])) {
    // A file of the server's in the way is its own affair.
    if (clearWayTo(kept.folder, kept.path)) mkdirSync(kept.path, { recursive: true });
  }
}
