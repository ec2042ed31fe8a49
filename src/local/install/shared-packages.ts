// Instances that run the same tree share its code on disk, through hard links to a copy that no server runs in.
// Every other file is copied, since a server may save its data there.
import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, sep } from "node:path";
import { digestOf } from "../../contract/digest.node.ts";
import type { Installed } from "../../ecosystems/installed.ts";
import { errorCode } from "../../formats/files.node.ts";
import { removeFolder } from "../../process/temp-folders.ts";
import { statePath } from "../state/home.ts";
import { packageFolder } from "../state/installation.ts";
import { makePrivateFolder, readVersionedFile, writeVersionedFile } from "../state/private-files.ts";

const CODE = /\.([cm]?[jt]sx?|map|node|wasm|py[di]?|so|dylib|dll|exe)$|^(package\.json|LICENSE(\.\w+)?|README\.md)$/;

/** Each instance has a hard link to this file, so its number of links says whether the tree is still used. */
const USE_MARK = "shared-tree";

interface SharedTree {
  installed: Installed;
  /** A linked file with a later time was changed through one of its links. */
  completedAt: number;
}

const sharedFolder = (key = ""): string => statePath("packages", key);

/** One tree gives other files on another system or Node, and when its install scripts have run. */
export const treeKey = (treeDigest: string, ...choices: unknown[]): string =>
  digestOf([treeDigest, process.platform, process.arch, process.versions.modules, ...choices]).slice(0, 32);

/** Gives the time at which the newest linked file was changed. */
function linkTree(from: string, to: string): number {
  mkdirSync(to);
  let newest = 0;
  for (const item of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [from + sep + item.name, to + sep + item.name];
    if (item.isDirectory()) newest = Math.max(newest, linkTree(source, target));
    else if (item.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (!CODE.test(item.name)) copyFileSync(source, target, constants.COPYFILE_FICLONE);
    else {
      linkSync(source, target);
      newest = Math.max(newest, statSync(source).mtimeMs);
    }
  }
  return newest;
}

/** Sharing only saves time and space, so a file system that refuses it is no error. */
function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (cause) {
    if (errorCode(cause)) return undefined;
    throw cause;
  }
}

/** Puts a shared tree in an installation's folder. Undefined if there is none, or it is no longer as it was installed. */
export function takeSharedTree(key: string, folder: string): Installed | undefined {
  const shared = sharedFolder(key);
  const tree = readVersionedFile<SharedTree>(join(shared, "tree.json"));
  if (!tree) return undefined;
  const isIntact = unlessRefused(() => {
    linkSync(join(shared, USE_MARK), join(folder, USE_MARK));
    return linkTree(packageFolder(shared), packageFolder(folder)) <= tree.completedAt;
  });
  if (isIntact) return tree.installed;
  for (const path of [shared, packageFolder(folder), join(folder, USE_MARK)]) removeFolder(path);
  return undefined;
}

/** Call it when the package is in place and has not run yet. */
export function shareTree(key: string, folder: string, installed: Installed): void {
  if (existsSync(sharedFolder(key))) return;
  const draft = join(folder, "shared-draft");
  unlessRefused(() => {
    makePrivateFolder(draft);
    const completedAt = linkTree(packageFolder(folder), packageFolder(draft));
    writeVersionedFile(join(draft, "tree.json"), { installed, completedAt } satisfies SharedTree);
    writeFileSync(join(folder, USE_MARK), "");
    linkSync(join(folder, USE_MARK), join(draft, USE_MARK));
    makePrivateFolder(sharedFolder());
    renameSync(draft, sharedFolder(key));
  });
  removeFolder(draft);
}

/** Call it after an installation's folder has been removed. */
export function removeUnusedTrees(): void {
  for (const key of existsSync(sharedFolder()) ? readdirSync(sharedFolder()) : []) {
    const links = statSync(join(sharedFolder(key), USE_MARK), { throwIfNoEntry: false })?.nlink ?? 0;
    if (links < 2) removeFolder(sharedFolder(key));
  }
}
