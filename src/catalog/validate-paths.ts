import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Finding } from "../findings/finding.ts";
import { checkJsonFile } from "../formats/files.node.ts";
import { validate as validateSelection } from "../formats/generated/mcp_registry.ts";
import { layout } from "../formats/layout.ts";
import { findRegistryRoot } from "../formats/registry-folder.node.ts";
import { checkEntry } from "../manifest/check-entry.node.ts";
import { type Entry, manifestPathOf } from "../manifest/entry.node.ts";
import { registryContext, validateEntries } from "../manifest/validate.node.ts";
import { validateRegistrySkills } from "../skills/registry.ts";
import { SKILL_FILE } from "../skills/skill.ts";
import { validateSkill } from "../skills/validate.ts";

export interface Checked {
  entries: Entry[];
  findings: Finding[];
  /** How many entries, skills and selections were looked at. */
  count: number;
}

const REGISTRY_PARTS = ["", "registry", layout.servers, layout.skills, layout.taxonomy, layout.packs, layout.settings];

function validateRegistry(root: string, now: Date, names?: string[]): Checked {
  const { entries, findings, count } = validateEntries({ root, names, now });
  const skills = validateRegistrySkills(root, names && []);
  return { entries, findings: [...findings, ...skills.findings], count: count + skills.count };
}

/** Validates whatever each path is. A path outside any registry is judged by `fallbackRoot`, or by the rules that need none. */
export function validatePaths(paths: string[], now: Date, fallbackRoot?: string): Checked {
  const results: Checked[] = [];
  const namesByRoot = new Map<string, string[]>();
  for (const path of new Set(paths.map((path) => resolve(path)))) {
    const ownRoot = findRegistryRoot(path);
    const manifest = manifestPathOf(path);
    const name = basename(dirname(manifest));
    const skill = skillFolderAt(path, ownRoot);
    if (ownRoot && REGISTRY_PARTS.some((part) => join(ownRoot, part) === path))
      results.push(validateRegistry(ownRoot, now));
    else if (skill) results.push(validateSkillFolder(skill, ownRoot));
    else if (ownRoot && manifest === join(ownRoot, layout.manifest(name))) {
      const names = namesByRoot.get(ownRoot) ?? [];
      namesByRoot.set(ownRoot, names);
      names.push(name);
    } else results.push(validateLoose(path, now, fallbackRoot ?? ownRoot));
  }
  for (const [root, names] of namesByRoot) results.push(validateRegistry(root, now, names));
  return {
    entries: results.flatMap(({ entries }) => entries),
    findings: results.flatMap(({ findings }) => findings),
    count: results.reduce((sum, { count }) => sum + count, 0),
  };
}

/** The path of `file`, when `path` is that file or the folder that contains it. */
function named(file: string, path: string): string | undefined {
  return [path, join(path, file)].find((candidate) => basename(candidate) === file && existsSync(candidate));
}

const isListedSkill = (folder: string, root?: string): root is string =>
  root !== undefined && dirname(folder) === join(root, layout.skills);

/** A server's repository may hold a SKILL.md too, and its folder still means the server. */
function skillFolderAt(path: string, root: string | undefined): string | undefined {
  if (basename(path) === SKILL_FILE) return dirname(path);
  return isListedSkill(path, root) || (!named("manifest.json", path) && named(SKILL_FILE, path)) ? path : undefined;
}

function validateSkillFolder(folder: string, root: string | undefined): Checked {
  const { findings } = isListedSkill(folder, root)
    ? validateRegistrySkills(root, [basename(folder)])
    : validateSkill(folder);
  return { entries: [], findings, count: 1 };
}

function validateLoose(path: string, now: Date, root: string | undefined): Checked {
  const selection = !named("manifest.json", path) && named("mcp_registry.json", path);
  if (selection) return { entries: [], findings: checkJsonFile(selection, validateSelection).findings, count: 1 };
  const { entry, findings } = checkEntry(manifestPathOf(path), root ? registryContext(root, now) : { now });
  return { entries: entry ? [entry] : [], findings, count: 1 };
}
