import { MEGABYTE } from "../formats/limits.ts";
import type { SkillDefinition, SkillExecution } from "../formats/types.ts";
import { toKebabCase } from "../manifest/names.ts";

export const SKILL_FILE = "SKILL.md";

export const SKILL_LIMITS = {
  /** Of SKILL.md. */
  textBytes: MEGABYTE,
  files: 1000,
  /** Of all the files together, and of an archive. */
  bytes: 32 * MEGABYTE,
  resultBytes: 4 * MEGABYTE,
};

export interface Skill {
  /** Its real path. */
  folder: string;
  /** The whole front matter, unknown keys included. */
  definition: SkillDefinition;
  instructions: string;
}

/** Hive's own skills have names such as `hive.keep-notes`, and many clients refuse a dot in a tool's name. */
export const servedName = (name: string): string => (/^[a-z\d][\w .:-]*$/i.test(name) ? toKebabCase(name) : name);

/** What git, Python, Finder and Explorer leave in a folder is no part of a skill. */
export const isLitter = (name: string): boolean =>
  /^(\.|(__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r)$)/.test(name);

const kindOf = ({ execution }: SkillDefinition): "tool" | "prompt" => (execution ? "tool" : "prompt");

export function entryPointOf({ entrypoint }: SkillExecution): { file: string; name: string } {
  const [file = "", name = "run"] = entrypoint.replace(/^\.\//, "").split(":");
  return { file, name };
}

/** What the index, a list and a search show of a skill. */
export function summaryOf(definition: SkillDefinition) {
  const { name, version, description, execution, category, tags } = definition;
  return {
    name,
    version,
    description: description.trim(),
    kind: kindOf(definition),
    runtime: execution?.type,
    category,
    tags,
  };
}
