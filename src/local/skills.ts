import { basename } from "node:path";
import { FindingError } from "../findings/finding.ts";
import { type Collection, loadSkills, noSuchSkill } from "../skills/collection.ts";
import { skillFoldersIn } from "../skills/folder.ts";
import { servedName } from "../skills/skill.ts";
import { installedSkillsFolder } from "./skills-home.ts";

export const readInstalledSkills = (): Collection => loadSkills(skillFoldersIn(installedSkillsFolder()));

/** The folder of an installed skill. One that does not load goes by its folder's name. Throws a `FindingError`. */
export function installedSkillFolder(name: string): string {
  const { skills, failed } = readInstalledSkills();
  const folder = skills.get(servedName(name))?.path ?? failed.find(({ folder }) => basename(folder) === name)?.folder;
  if (folder) return folder;
  throw new FindingError(noSuchSkill(name, skills.keys(), "None of that name is installed.", "hive-mcp skill list"));
}
