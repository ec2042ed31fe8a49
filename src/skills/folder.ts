import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { byCodeUnit } from "../findings/text.ts";
import { isLitter, SKILL_FILE } from "./skill.ts";

export const isSkillFolder = (folder: string): boolean => existsSync(join(folder, SKILL_FILE));

/** The folders in a folder of skills, sorted. One that has a SKILL.md itself is its only skill. */
export function skillFoldersIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  if (isSkillFolder(folder)) return [folder];
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((item) => (item.isFile() || isLitter(item.name) ? [] : join(folder, item.name)))
    .sort(byCodeUnit);
}
