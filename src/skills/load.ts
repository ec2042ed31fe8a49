import { realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { error, type Finding, findingsOf, hasErrors, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { readTextFile, shownPath } from "../formats/files.node.ts";
import { validate } from "../formats/generated/skill.ts";
import { schemaFindings } from "../formats/schema-findings.ts";
import type { SkillDefinition } from "../formats/types.ts";
import { type FrontMatter, readFrontMatter } from "./front-matter.ts";
import { lintWording, RULES } from "./rules.ts";
import { entryPointOf, SKILL_FILE, SKILL_LIMITS, type Skill, servedName } from "./skill.ts";

export interface SkillCheck {
  /** Set when no finding is an error. */
  skill?: Skill;
  findings: Finding[];
}

/** Further rules, for a definition that fits the schema. */
export type SkillRule = (definition: SkillDefinition, folder: string) => Finding[];

/** `folder` is a real path. */
export function isFileInside(folder: string, file: string): boolean {
  try {
    const path = realpathSync.native(join(folder, file));
    return path.startsWith(folder + sep) && statSync(path).isFile();
  } catch {
    return false;
  }
}

const entryPointExists: SkillRule = ({ execution }, folder) => {
  const file = execution && entryPointOf(execution).file;
  if (!file || isFileInside(folder, file)) return [];
  return [
    error("SKILL_ENTRYPOINT", {
      at: ["execution", "entrypoint"],
      what: `The skill's folder has no file ${quoted(file)}`,
      why: "Every call runs it.",
      fix: "Add the file, or correct the path, which starts at the folder of SKILL.md.",
    }),
  ];
};

/** The whole text is linted, since a sentence may span lines; a finding then goes to the line that shows it alone. */
function bodyFindings({ body, inBody }: FrontMatter): Finding[] {
  const lint = (text: string) => lintWording(text, [], "The text of the instructions");
  return lint(body).map(({ at: _, ...finding }) => {
    const line = body.split("\n").find((text) => lint(text).some(({ code }) => code === finding.code));
    return inBody(finding, body.indexOf(line ?? body.trim()));
  });
}

/** Gives the skill the name that it is served under, and says so if that is not the written one. */
function rename(data: Record<string, unknown>): Finding[] {
  const { name: written } = data;
  if (typeof written !== "string" || servedName(written) === written) return [];
  data.name = servedName(written);
  return [
    warning("SKILL_RENAMED", {
      at: ["name"],
      what: `${quoted(written)} is served as ${quoted(data.name)}`,
      why: "A registry, and some clients, take only lower-case words joined by hyphens.",
      fix: `Name it ${quoted(data.name)}.`,
    }),
  ];
}

function check(folder: string, rules: SkillRule[]): SkillCheck {
  const path = join(folder, SKILL_FILE);
  const frontMatter = readFrontMatter(readTextFile(path, SKILL_LIMITS.textBytes), shownPath(path));
  const { data, body, locate } = frontMatter;
  // A key with nothing after it, such as `inputs:`, says what leaving it out does.
  for (const key of ["version", "category", "tags", "inputs", "outputs"]) if (data[key] === null) delete data[key];
  const renamed = rename(data);

  const skill = { folder: realpathSync.native(folder), definition: data as SkillDefinition, instructions: body.trim() };
  // The validator knows only plain numbers, which is what long integers become in JSON.
  const misfits = schemaFindings(validate, JSON.parse(JSON.stringify(data)));
  const faults = misfits.length
    ? misfits
    : [...renamed, ...[...RULES, entryPointExists, ...rules].flatMap((rule) => rule(skill.definition, skill.folder))];
  // `--fix` fixes JSON alone.
  const findings = [...locate(faults.map(({ autofix: _, ...fault }) => fault)), ...bodyFindings(frontMatter)];
  findings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  return hasErrors(findings) ? { findings } : { skill, findings };
}

/** Reads and checks a skill's SKILL.md, which is all that serving or running it takes. */
export function loadSkill(folder: string, rules: SkillRule[] = []): SkillCheck {
  try {
    return check(folder, rules);
  } catch (cause) {
    return { findings: findingsOf(cause) };
  }
}
