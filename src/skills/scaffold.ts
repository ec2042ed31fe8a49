import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { error, FindingError, usageError } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { readTextFile, shownPath, writeTextFile } from "../formats/files.node.ts";
import { validate } from "../formats/generated/skill.ts";
import { packageRoot } from "../formats/package-root.node.ts";
import { toKebabCase } from "../manifest/names.ts";
import { listFiles } from "./files.ts";

export type Language = "python" | "node";

/** Copies a template to a new folder, and names the skill after it. Gives the files. */
export function scaffoldSkill(folder: string, language: Language): string[] {
  const name = basename(folder);
  if (!validate({ name, description: name })) {
    const fix = `Use up to 64 lower-case letters, digits and hyphens, such as ${quoted(toKebabCase(name).slice(0, 64) || "my-skill")}.`;
    throw usageError(`${quoted(name)} cannot be a skill's name`, fix);
  }
  if (existsSync(folder)) {
    const what = `${shownPath(folder)} already exists`;
    throw new FindingError(error("SKILL_EXISTS", { what, why: "It is left as it is.", fix: "Choose another name." }));
  }
  const template = join(packageRoot, "_template", "skills", language);
  const { files } = listFiles(template);
  // Without quotes, YAML reads a name such as `2048` or `true` as something other than text.
  const written = /^(\d|(true|false|null)$)/.test(name) ? `"${name}"` : name;
  // Written, not copied, since a copy of a read-only package's file would be read-only.
  for (const file of files)
    writeTextFile(join(folder, file), readTextFile(join(template, file)).replace("name: my-skill", `name: ${written}`));
  return files.map((file) => shownPath(join(folder, file)));
}
