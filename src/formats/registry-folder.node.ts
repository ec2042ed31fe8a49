import { type Dirent, existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { error, FindingError } from "../findings/finding.ts";
import { byCodeUnit } from "../findings/text.ts";
import { readJsonFile } from "./files.node.ts";
import { validate as validateSettings } from "./generated/settings.ts";
import { layout } from "./layout.ts";
import { defaultSettings, type RegistrySettings } from "./settings.ts";
import type { Settings } from "./types.ts";

const isRegistry = (folder: string): boolean =>
  existsSync(join(folder, layout.servers)) || existsSync(join(folder, layout.taxonomy));

/** The registry that a path is in, if any. */
export function findRegistryRoot(from: string): string | undefined {
  for (let folder = resolve(from); ; folder = dirname(folder)) {
    if (isRegistry(folder)) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The registry that `--root` names, or else the one that contains the working folder. */
export function requireRegistryRoot(root?: string): string {
  const found = root === undefined ? findRegistryRoot(".") : isRegistry(root) && resolve(root);
  if (found) return found;
  throw new FindingError(
    error("REGISTRY_NOT_FOUND", {
      what: `${resolve(root ?? ".")} is not a registry`,
      why: `A registry is a folder with ${layout.servers}/ and ${layout.taxonomy}.`,
      fix: "Run the command inside one, or name one with --root DIR.",
    }),
  );
}

/** The entries' folders, sorted. Links are among them, so that validation can refuse them. */
export function entryFolders(root: string): Dirent[] {
  const servers = join(root, layout.servers);
  if (!existsSync(servers)) return [];
  return readdirSync(servers, { withFileTypes: true })
    .filter((item) => !item.isFile() && !item.name.startsWith("."))
    .sort((a, b) => byCodeUnit(a.name, b.name));
}

export const entryNames = (root: string): string[] => entryFolders(root).map(({ name }) => name);

export function readSettings(root: string | undefined): RegistrySettings {
  const path = root && join(root, layout.settings);
  return path && existsSync(path)
    ? { ...defaultSettings, ...readJsonFile<Settings>(path, validateSettings) }
    : defaultSettings;
}
