// Many servers keep their data beside their code. Each install has a new package folder, so that data is copied over.
import { constants, cpSync, existsSync, lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { RegistryServer } from "../servers/servers.ts";
import { packageFolder } from "../state/installation.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";

const CODE =
  /\.([cm]?[jt]s|node|wasm|py[cd]?|pth|so|dylib|dll|exe)$|(^|\/)\.?package(-lock)?\.json$|(^|\/)(\.?bin|Scripts)\//;

/** Lists what the package brought. The file's own time is the time at which the package was complete. */
const listPath = (folder: string): string => join(folder, "package-files.json");

/** Every file, link and empty folder, with `/` between the parts. Links are not followed. */
function pathsIn(root: string, folder = ""): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((item) => {
    const path = folder ? `${folder}/${item.name}` : item.name;
    if (!item.isDirectory()) return item.isFile() || item.isSymbolicLink() ? path : [];
    if (item.name === "__pycache__") return [];
    const inside = pathsIn(root, path);
    return inside.length > 0 ? inside : path;
  });
}

/** When a path last changed. A running server may have deleted it just now. */
const changedAt = (path: string): number => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The files in a server's package folder that it has made or changed. `next` is what the new release brings. */
function savedFiles({ folder, installed, release }: RegistryServer, next: Set<string>): string[] {
  const root = packageFolder(folder);
  if (!existsSync(root)) return [];
  const paths = pathsIn(root);
  const listed = readVersionedFile<{ files: string[] }>(listPath(folder))?.files;
  const shipped = new Set(listed);
  // An installation by the first release has no list, so the last file that its installer wrote gives the time.
  const marks = [listPath(folder), join(root, "package-lock.json"), join(folder, "installation.json")];
  const completedAt = marks.map(changedAt).find((time) => time > 0) ?? 0;
  const isNewer = (path: string) => changedAt(join(root, path)) > completedAt;
  // In a home folder that was copied, the code has new times too, and times then show nothing.
  const code = (listed ?? paths).filter((path) => CODE.test(path));
  const areTimesUsable = code.filter(isNewer).length <= code.length / 2;

  const codeFolder = `node_modules/${(installed ?? release).package?.name}/`;
  const looksLikeData = (path: string) =>
    path.startsWith(codeFolder) && !path.includes("/node_modules/") && !CODE.test(path) && !next.has(path);
  return paths.filter((path) => {
    if (listed ? !shipped.has(path) : looksLikeData(path)) return true;
    return areTimesUsable && !(listed && CODE.test(path)) && isNewer(path);
  });
}

/** The files under `root`, other than code and programs, that are newer than the file `mark`. */
export function dataChangedSince(root: string, mark: string): string[] {
  const since = changedAt(mark);
  return pathsIn(root).filter((path) => {
    const stats = CODE.test(path) ? undefined : lstatSync(join(root, path), { throwIfNoEntry: false });
    return stats && stats.mtimeMs > since && (stats.mode & 0o111) === 0;
  });
}

export function copyPath(from: string, to: string, { preserveTimestamps = true } = {}): void {
  const stats = lstatSync(from, { throwIfNoEntry: false });
  if (stats?.isDirectory()) mkdirSync(to, { recursive: true });
  if (!stats || stats.isDirectory()) return;
  // uv links files to its cache, so the old file is removed and never written through.
  rmSync(to, { force: true, recursive: true });
  cpSync(from, to, { verbatimSymlinks: true, preserveTimestamps, mode: constants.COPYFILE_FICLONE });
}

export interface SavedFiles {
  /** The release's own files whose changed copies took their place. */
  replaced: string[];
  /** Puts the release's own files back, and keeps each changed copy beside it as `NAME.saved`. */
  putAside(): void;
  /** Copies what the old server, which may still be running, has saved in the meantime. */
  finish(): void;
}

/**
 * Call it when the new package is in place and has not run yet. It copies what the old installation has saved, and never
 * changes the original. Code never replaces the new release's, and none comes from a withdrawn release.
 */
export function copySavedFiles(old: RegistryServer | undefined, { folder }: RegistryServer): SavedFiles {
  const root = packageFolder(folder);
  const originals = join(folder, "originals");
  const shipped = new Set(existsSync(root) ? pathsIn(root) : []);
  const copiedAt = new Map<string, number>();
  const aside = new Set<string>();

  function copyChanged(): void {
    if (!old) return;
    for (const path of savedFiles(old, shipped)) {
      const source = join(packageFolder(old.folder), path);
      const time = changedAt(source);
      if (copiedAt.get(path) === time || (CODE.test(path) && (shipped.has(path) || old.withdrawn))) continue;
      if (shipped.has(path) && !copiedAt.has(path)) copyPath(join(root, path), join(originals, path));
      copiedAt.set(path, time);
      copyPath(source, join(root, aside.has(path) ? `${path}.saved` : path));
    }
  }

  function writeList(): void {
    const files = [...shipped].filter((path) => !copiedAt.has(path) || aside.has(path));
    if (existsSync(root)) writeVersionedFile(listPath(folder), { files });
  }

  copyChanged();
  writeList();
  const replaced = [...copiedAt.keys()].filter((path) => shipped.has(path));
  return {
    replaced,
    putAside() {
      for (const path of replaced) {
        renameSync(join(root, path), join(root, `${path}.saved`));
        copyPath(join(originals, path), join(root, path));
        aside.add(path);
      }
      writeList();
    },
    finish() {
      copyChanged();
      rmSync(originals, { recursive: true, force: true });
    },
  };
}

/** After `hive mcp update` has moved to another release, the folder still has the old package and what it saved. */
export const hasOutdatedPackage = ({ installed, folder }: RegistryServer): boolean =>
  !installed && existsSync(packageFolder(folder));
