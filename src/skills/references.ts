import { SKILL_FILE, type Skill } from "./skill.ts";

/** A skill's libraries, which are its script's business. */
export const LIBRARIES = "node_modules/";

/**
 * Whether an agent may read a file of a skill. A script's other files may hold its keys, so they stay private. A skill
 * with no script has the agent do the work, so the agent also gets each file that the instructions name.
 */
export function isReference({ definition, instructions }: Skill, path: string): boolean {
  if (path === SKILL_FILE || path.startsWith(LIBRARIES)) return false;
  if (path.startsWith("references/") || /\.md$/i.test(path)) return true;
  if (definition.execution || !instructions.includes(path)) return false;
  return new RegExp(`(?<![\\w.-])${path.replace(/\W/g, "\\$&")}(?![\\w-]|\\.\\w)`).test(instructions);
}
