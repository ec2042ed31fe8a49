import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { error, type Finding } from "../findings/finding.ts";
import { byCodeUnit, quoted, withCommas } from "../findings/text.ts";
import { shownPath } from "../formats/files.node.ts";
import { tooLarge } from "../formats/limits.ts";
import { isLitter, SKILL_LIMITS } from "./skill.ts";

/** A skill's files by their paths, which have forward slashes. */
export type SkillFiles = Map<string, Uint8Array>;

const REFUSED_NAME = /^$|[\p{Cc}\\:*?"<>|]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu;

/** Whether a path stays inside its folder, and means the same file on every system. */
export const isSafePath = (path: string): boolean => !path.split("/").some((name) => REFUSED_NAME.test(name));

export const unsafeFile = (path: string, fault: string): Finding =>
  error("SKILL_UNSAFE_FILE", {
    what: `${quoted(path)} ${fault}`,
    why: "A skill is plain files inside one folder, with names that every system takes.",
    fix: "Remove it, or put a real file with a plain name in its place.",
  });

export const tooManyFiles = (): Finding =>
  error("LIMIT_EXCEEDED", {
    what: `The skill has more than ${withCommas(SKILL_LIMITS.files)} files, which is the limit`,
    why: "A skill is small enough to be read.",
    fix: "Leave out what the script does not need, or publish it as a server.",
  });

/** The plain files under a folder, sorted, and whatever is wrong with the rest. It follows no link, and enters no folder in `skipped`. */
export function listFiles(
  folder: string,
  skipped: string[] = [],
): { files: string[]; folders: string[]; findings: Finding[] } {
  const files: string[] = [];
  const folders: string[] = [];
  const faults: Finding[] = [];
  let bytes = 0;
  function visit(prefix: string): void {
    folders.push(join(folder, prefix));
    for (const item of readdirSync(join(folder, prefix), { withFileTypes: true })) {
      const path = prefix + item.name;
      if (files.length > SKILL_LIMITS.files) return;
      if (isLitter(item.name) || skipped.includes(`${path}/`)) continue;
      if (!isSafePath(path)) faults.push(unsafeFile(path, "has a name that some systems refuse"));
      else if (item.isDirectory()) visit(`${path}/`);
      else if (!item.isFile()) faults.push(unsafeFile(path, "is a link or a special file"));
      else {
        files.push(path);
        bytes += lstatSync(join(folder, path)).size;
      }
    }
  }
  visit("");
  if (files.length > SKILL_LIMITS.files) faults.push(tooManyFiles());
  if (bytes > SKILL_LIMITS.bytes) faults.push(tooLarge("The skill", bytes, SKILL_LIMITS.bytes));
  return {
    files: files.sort(byCodeUnit),
    folders,
    findings: faults.map((fault) => ({ ...fault, file: shownPath(folder) })),
  };
}

export const readFiles = (folder: string, paths: string[]): SkillFiles =>
  new Map(paths.map((path) => [path, readFileSync(join(folder, path))]));

const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

/** The SHA-256 of what `sha256sum` prints for the files in sorted order. */
export function digestOf(files: SkillFiles): string {
  const sorted = [...files].sort(([a], [b]) => byCodeUnit(a, b));
  return sha256(sorted.map(([path, content]) => `${sha256(content)}  ${path}\n`).join(""));
}
