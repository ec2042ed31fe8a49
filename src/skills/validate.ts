import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { error, type Finding, hasErrors } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { shownPath } from "../formats/files.node.ts";
import { listFiles } from "./files.ts";
import { loadSkill, type SkillCheck, type SkillRule } from "./load.ts";
import { isReference } from "./references.ts";
import { lintWording } from "./rules.ts";
import { entryPointOf, SKILL_FILE, type Skill } from "./skill.ts";

/** Only running a script proves that it defines a function, but one that never names it does not. */
const functionIsNamed: SkillRule = ({ execution }, folder) => {
  if (!execution) return [];
  const { file, name } = entryPointOf(execution);
  let source: string;
  try {
    source = readFileSync(join(folder, file), "utf8");
  } catch {
    // Another rule says so.
    return [];
  }
  if (source.split(/[^\w$]+/).includes(name) || /import \*|export \*|export default|module\.exports\s*=/.test(source))
    return [];
  return [
    error("SKILL_ENTRYPOINT", {
      at: ["execution", "entrypoint"],
      what: `${file} has no function ${quoted(name)}`,
      why: "Every call runs it.",
      fix: "Define it, or write the right name after the colon.",
    }),
  ];
};

function referenceFindings(folder: string, files: string[], skill: Skill | undefined): Finding[] {
  return files
    .filter((file) => /\.(md|txt)$/i.test(file) && (skill ? isReference(skill, file) : file.startsWith("references/")))
    .map((file) => join(folder, file))
    .flatMap((path) =>
      lintWording(readFileSync(path, "utf8").replace(/^\ufeff/, ""), [], "The reference").map(
        ({ at: _, ...finding }) => ({ ...finding, file: shownPath(path) }),
      ),
    );
}

/** Checks a skill's whole folder, as it is before being published or installed. It runs nothing. */
export function validateSkill(folder: string, rules: SkillRule[] = []): SkillCheck & { files: string[] } {
  if (!existsSync(join(folder, SKILL_FILE))) return { ...loadSkill(folder), files: [] };
  const { files, findings: inFolder } = listFiles(folder);
  // What a link points to is never read, so that no finding can quote it.
  if (inFolder.length > 0) return { files, findings: inFolder };
  const { skill, findings: inDefinition } = loadSkill(folder, [functionIsNamed, ...rules]);
  const findings = [...inDefinition, ...referenceFindings(folder, files, skill)];
  return hasErrors(findings) ? { files, findings } : { skill, files, findings };
}
