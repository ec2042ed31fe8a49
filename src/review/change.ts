import { layout } from "../formats/layout.ts";

/** A rename is two of these: one name removed, the other written. */
export interface ChangedFile {
  /** From the registry's root, with forward slashes. */
  path: string;
  /** What the path is after the change. A link is a symbolic link or a submodule. */
  kind: "file" | "link" | "removed";
  /** Set for a file that validation reads. */
  content?: Buffer;
}

/** What a pull request or a branch changes, read from git or from GitHub. */
export interface Change {
  /** The commit at the tip of the base branch. */
  base: string;
  files: ChangedFile[];
  /** False when the list or the contents were cut off. */
  isComplete: boolean;
  author?: string;
  /** GitHub's numeric id of the author. The workflows always know it. */
  authorId?: number;
}

export const kindOfMode = (mode: string | undefined): ChangedFile["kind"] =>
  mode === undefined || /^0+$/.test(mode) ? "removed" : mode.startsWith("100") ? "file" : "link";

/** Whether a path is registry data, and is safe to write below another folder. */
export const isRegistryPath = (path: string): boolean =>
  path.startsWith("registry/") && path.split(/[\\/]/).every((step) => !/^(\.{0,2}|\.git)$/i.test(step));

/** The name of the folder directly under `parent` that contains the path. A link in a folder's place counts too. */
function folderUnder(parent: string, { path, kind }: ChangedFile): string | undefined {
  if (!path.startsWith(`${parent}/`) || !isRegistryPath(path)) return undefined;
  const [name = "", ...inside] = path.slice(parent.length + 1).split("/");
  return !name.startsWith(".") && (inside.length > 0 || kind === "link") ? name : undefined;
}

export const entryOf = (file: ChangedFile): string | undefined => folderUnder(layout.servers, file);
export const skillOf = (file: ChangedFile): string | undefined => folderUnder(layout.skills, file);

export const foldersOf = (files: ChangedFile[], folderOf: typeof entryOf): string[] =>
  [...new Set(files.flatMap((file) => folderOf(file) ?? []))].sort();

/** The files of an entry. Any other, such as a `.gitattributes`, could change how they are read. */
export function isEntryFile(file: ChangedFile): boolean {
  const name = entryOf(file);
  const paths = [layout.manifest, layout.contract, layout.lock, layout.readme, layout.pullRecord];
  return !!name && paths.some((path) => path(name) === file.path);
}

/** Such a change cannot alter the code or the workflow that checks it. */
export const touchesOnlyEntries = ({ files, isComplete }: Change): boolean => isComplete && files.every(isEntryFile);
