import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { error, type Finding, FindingError, messageOf, warning } from "../findings/finding.ts";
import { counted } from "../findings/text.ts";
import { shownPath } from "../formats/files.node.ts";

const MAX_DEPTH = 10;
const MAX_FOLDERS = 20_000;

/** Folders that hold other people's code. */
const FOREIGN = ["node_modules", "venv", "vendor", "site-packages", "__pycache__"];

export function requireFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  const parts = { what: "There is no such folder", why: "The command reads it.", fix: "Check the path." };
  throw new FindingError(error("FILE_UNREADABLE", { file: shownPath(path), ...parts }));
}

const incomplete = (folder: string, what: string, fix: string): Finding =>
  warning("FOLDER_SEARCH_INCOMPLETE", { file: shownPath(folder), what, why: "What is in it may be missed.", fix });

/** The user's own files under a folder, the nearest first. Hidden folders and links to folders are not entered. */
export function walkFolders(root: string, skipped: string[] = []) {
  const files: { folder: string; name: string }[] = [];
  const findings: Finding[] = [];
  const queue = [{ folder: root, depth: 0 }];
  const isEntered = (name: string) => !name.startsWith(".") && !FOREIGN.includes(name) && !skipped.includes(name);

  for (const [visited, { folder, depth }] of queue.entries()) {
    if (visited === MAX_FOLDERS) {
      findings.push(
        incomplete(root, `The search stopped after ${counted(visited, "folder")}`, "Name a smaller folder."),
      );
      break;
    }
    try {
      for (const child of readdirSync(folder, { withFileTypes: true })) {
        const { name } = child;
        if (child.isFile() || child.isSymbolicLink()) files.push({ folder, name });
        else if (child.isDirectory() && depth < MAX_DEPTH && isEntered(name))
          queue.push({ folder: join(folder, name), depth: depth + 1 });
      }
    } catch (cause) {
      findings.push(incomplete(folder, messageOf(cause), "Check its permissions."));
    }
  }
  return { files, findings };
}
