// A server can put anything in its own folders, links too, so nothing here follows one.
import { cpSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Mount } from "../../process/mounts.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { dataFolder, fileNameOf } from "../state/home.ts";
import { makePrivateFolder } from "../state/private-files.ts";
import { mountAt } from "./files.ts";

/** Another entry under the same name does not get this one's data. */
export function ownFoldersOf(server: InstalledServer) {
  const folder = join(dataFolder(server), fileNameOf(server.manifest.name));
  return { home: join(folder, "home"), work: join(folder, "work") };
}

const statsOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** Removes a link on the way from `folder` to `path`, which bubblewrap or a copy would follow out of the folder. */
export function clearWayTo(folder: string, path: string): void {
  let step = folder;
  for (const name of relative(folder, path).split("/")) {
    step = join(step, name);
    if (statsOf(step)?.isSymbolicLink()) rmSync(step);
    if (!statsOf(step)?.isDirectory()) return;
  }
}

/** Where a path that the server sees is kept, if that is in one of its own folders. */
export function keptAt(mounts: Mount[], own: string[], path: string): { folder: string; path: string } | undefined {
  const mount = mountAt(mounts, path);
  if (!mount?.source || !own.includes(mount.source)) return undefined;
  return { folder: mount.source, path: join(mount.source, relative(mount.path, path)) };
}

/** What the server saved at a path before the real folder was permitted, or existed, would now be covered by it. */
function handOver(from: string, to: string): void {
  if (!statsOf(from)?.isDirectory() || !statSync(to).isDirectory()) return;
  for (const name of readdirSync(from).filter((one) => !statsOf(join(to, one)))) {
    cpSync(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(join(from, name), { recursive: true });
  }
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
    clearWayTo(kept.folder, kept.path);
    mkdirSync(kept.path, { recursive: true });
  }
}
