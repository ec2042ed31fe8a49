import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { error, type Finding, hasErrors } from "../findings/finding.ts";
import { byCodeUnit, quoted } from "../findings/text.ts";
import { shownPath } from "../formats/files.node.ts";
import { layout } from "../formats/layout.ts";
import type { SkillEntry, Taxonomy } from "../formats/types.ts";
import { symbolicLink } from "../manifest/check-entry.node.ts";
import { readTaxonomy } from "../manifest/registry-files.node.ts";
import { unknownWords } from "../manifest/rules/vocabulary.ts";
import { digestOf, readFiles } from "./files.ts";
import type { SkillRule } from "./load.ts";
import { summaryOf } from "./skill.ts";
import { validateSkill } from "./validate.ts";

const nameIsItsOwn =
  (root: string): SkillRule =>
  ({ name }, folder) => {
    const fault = (what: string, why: string, fix: string) => [error("SKILL_NAME", { at: ["name"], what, why, fix })];
    if (name !== basename(folder)) {
      const what = `The skill is named ${quoted(name)}, and its folder ${quoted(basename(folder))}`;
      return fault(what, "Its files are fetched by its name.", "Rename one to match the other.");
    }
    if (!existsSync(join(root, layout.entry(name)))) return [];
    return fault(`A server is named ${quoted(name)}`, "In a registry, one name means one thing.", "Rename the skill.");
  };

const refuseRenaming = (finding: Finding): Finding =>
  finding.code === "SKILL_RENAMED" ? { ...finding, severity: "error" } : finding;

const wordsAreKnown =
  (taxonomy: Taxonomy): SkillRule =>
  ({ tags = [], category }) => [
    ...unknownWords("tags", tags, taxonomy),
    ...unknownWords("categories", category ? [category] : [], taxonomy).map((fault) => ({
      ...fault,
      at: ["category"],
    })),
  ];

const PAGE_ENDING = /\.(s?html?|xht(ml)?|svgz?|xml|xslt?)$/i;

const pageFindings = (folder: string, files: string[]): Finding[] =>
  files
    .filter((file) => PAGE_ENDING.test(file))
    .map((file) =>
      error("SKILL_UNSAFE_FILE", {
        file: shownPath(join(folder, file)),
        what: "A browser would show this file as a page",
        why: "The registry's site serves a skill's files, so a script in one would run as the site.",
        fix: "Add .txt to its name.",
      }),
    );

export function skillNames(root: string): string[] {
  const folder = join(root, layout.skills);
  const items = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return items.flatMap((item) => (item.isFile() || item.name.startsWith(".") ? [] : item.name)).sort(byCodeUnit);
}

/** Validates the named skills of a registry, or all of them, and gives the index's entry for each valid one. */
export function validateRegistrySkills(
  root: string,
  names = skillNames(root),
): { skills: SkillEntry[]; findings: Finding[]; count: number } {
  const skills: SkillEntry[] = [];
  const rules = names.length > 0 ? [nameIsItsOwn(root), wordsAreKnown(readTaxonomy(root))] : [];
  const findings = names.flatMap((name) => {
    const folder = join(root, layout.skills, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) return symbolicLink(folder);
    const { skill, files, findings: found } = validateSkill(folder, rules);
    const findings = found.map(refuseRenaming);
    if (skill && !hasErrors(findings))
      skills.push({ ...summaryOf(skill.definition), files, digest: digestOf(readFiles(folder, files)) });
    return [...findings, ...pageFindings(folder, files)];
  });
  return { skills, findings, count: names.length };
}
