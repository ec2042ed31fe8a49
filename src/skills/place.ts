import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { error, type Finding, FindingError, isError } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { errorCode, shownPath } from "../formats/files.node.ts";
import type { SkillDefinition } from "../formats/types.ts";
import { loadSkills } from "./collection.ts";
import { isSafePath, type SkillFiles, unsafeFile } from "./files.ts";
import { isSkillFolder, skillFoldersIn } from "./folder.ts";
import type { SkillRule } from "./load.ts";
import { validateSkill } from "./validate.ts";

export interface Placed {
  definition: SkillDefinition;
  folder: string;
  replaced: boolean;
  /** Warnings. */
  findings: Finding[];
}

interface Placing {
  overwrite?: boolean;
  /** How the caller asks for `overwrite`. */
  overwriteHint: string;
  rules?: SkillRule[];
}

const CLASHES = ["EEXIST", "ENOTDIR", "EISDIR", "ENAMETOOLONG"];

function writeFiles(folder: string, files: SkillFiles): void {
  for (const [path, content] of files) {
    if (!isSafePath(path)) throw new FindingError(unsafeFile(path, "has a name that some systems refuse"));
    try {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content, { flag: "wx" });
    } catch (cause) {
      if (!CLASHES.includes(errorCode(cause) ?? "")) throw cause;
      throw new FindingError(unsafeFile(path, "has too long a name, or the name of another file or folder"));
    }
  }
}

/** The folder that a skill of this name has, or would get. Only that skill, or a broken one, is ever replaced. */
function placeFor(name: string, into: string, { overwrite, overwriteHint }: Placing) {
  const { skills } = loadSkills(skillFoldersIn(into));
  const folder = skills.get(name)?.path ?? join(into, name);
  if (!lstatSync(folder, { throwIfNoEntry: false })) return { folder, replaced: false };
  const isOthers =
    !skills.has(name) && (!isSkillFolder(folder) || [...skills.values()].some(({ path }) => path === folder));
  if (overwrite && !isOthers) return { folder, replaced: true };
  throw new FindingError(
    error("SKILL_EXISTS", {
      what: isOthers ? `${shownPath(folder)} holds something else` : `There is already a skill ${quoted(name)}`,
      why: "It is left as it is.",
      fix: isOthers ? "Move it, or rename the skill." : overwriteHint,
    }),
  );
}

/** Puts a skill into a folder of skills, once it has passed every check beside them. Throws a `FindingError`. */
export function placeSkill(files: SkillFiles, into: string, placing: Placing): Placed {
  mkdirSync(into, { recursive: true });
  const staging = mkdtempSync(join(into, ".incoming-"));
  const [incoming, outgoing] = [join(staging, "new"), join(staging, "old")];
  try {
    writeFiles(incoming, files);
    const check = validateSkill(incoming, placing.rules);
    const findings = check.findings.map((found) => ({
      ...found,
      file: relative(incoming, resolve(found.file ?? incoming)) || undefined,
    }));
    if (!check.skill) throw new FindingError(findings.filter(isError));
    const { definition } = check.skill;
    const { folder, replaced } = placeFor(definition.name, into, placing);
    if (replaced) renameSync(folder, outgoing);
    try {
      renameSync(incoming, folder);
    } catch (cause) {
      if (replaced && !existsSync(folder)) renameSync(outgoing, folder);
      throw cause;
    }
    return { definition, folder, replaced, findings };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
