import { basename, join } from "node:path";
import { didYouMean } from "../findings/did-you-mean.ts";
import { error, type Finding, isError } from "../findings/finding.ts";
import { byCodeUnit, quoted } from "../findings/text.ts";
import { shownPath } from "../formats/files.node.ts";
import { loadSkill, type SkillCheck } from "./load.ts";
import { SKILL_FILE, type Skill } from "./skill.ts";

export interface Collection {
  /** By name, in order. `path` is the folder as it was found, which may be a link. */
  skills: Map<string, Skill & { path: string }>;
  failed: { folder: string; findings: Finding[] }[];
}

const nameTaken = (name: string, folder: string, owner: string): Finding =>
  error("SKILL_NAME", {
    file: shownPath(join(folder, SKILL_FILE)),
    what: `The skill in ${shownPath(owner)} is also named ${quoted(name)}`,
    why: "A call names its skill, so only that one is served.",
    fix: "Rename or remove one.",
  });

/** Loads every folder that can be. Of two with one name, the one in the folder of that name wins, as its copy does not. */
export function loadSkills(folders: string[], load: (folder: string) => SkillCheck = loadSkill): Collection {
  const failed: Collection["failed"] = [];
  const loaded = folders.flatMap((path) => {
    const { skill, findings } = load(path);
    if (!skill) failed.push({ folder: path, findings: findings.filter(isError) });
    return skill ? { ...skill, path } : [];
  });
  const isCopy = ({ path, definition }: (typeof loaded)[number]) => Number(basename(path) !== definition.name);
  loaded.sort((a, b) => byCodeUnit(a.definition.name, b.definition.name) || isCopy(a) - isCopy(b));

  const skills: Collection["skills"] = new Map();
  for (const skill of loaded) {
    const { name } = skill.definition;
    const owner = skills.get(name);
    if (owner) failed.push({ folder: skill.path, findings: [nameTaken(name, skill.path, owner.path)] });
    else skills.set(name, skill);
  }
  return { skills, failed };
}

export const noSuchSkill = (name: string, known: Iterable<string>, why: string, fix: string): Finding =>
  error("SKILL_NOT_FOUND", { what: `There is no skill ${quoted(name)}`, why, fix: didYouMean(name, known) ?? fix });
