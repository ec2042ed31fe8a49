import { existsSync, readFileSync, statSync } from "node:fs";
import { error, type Finding, FindingError, isError, messageOf } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import { layout } from "../formats/layout.ts";
import { tooLarge } from "../formats/limits.ts";
import type { SkillEntry } from "../formats/types.ts";
import { commandLine } from "../launch/shell.ts";
import { readArchive } from "../skills/archive.ts";
import { noSuchSkill } from "../skills/collection.ts";
import { digestOf, isSafePath, readFiles, type SkillFiles, tooManyFiles, unsafeFile } from "../skills/files.ts";
import type { SkillRule } from "../skills/load.ts";
import { type Placed, placeSkill } from "../skills/place.ts";
import { SKILL_LIMITS } from "../skills/skill.ts";
import { validateSkill } from "../skills/validate.ts";
import { bytesBesideIndex, type LoadedIndex, loadIndex } from "./index/source.ts";
import { indexFlag } from "./index-flag.ts";
import { requireAllowed } from "./policy.ts";
import { installedSkillsFolder } from "./skills-home.ts";

interface Fetched {
  files: SkillFiles;
  rules?: SkillRule[];
  findings?: Finding[];
}

const mismatch = (what: string): Finding =>
  error("SKILL_DIGEST_MISMATCH", {
    what,
    why: "What you run must be what was reviewed, so nothing is installed.",
    fix: "The registry may be in the middle of an update: try again in a few minutes, then tell its maintainers.",
  });

async function fetchFiles(index: LoadedIndex, name: string, { files: paths }: SkillEntry): Promise<SkillFiles> {
  if (!Array.isArray(paths)) throw new FindingError(mismatch(`The index lists no files of ${quoted(name)}`));
  if (paths.length > SKILL_LIMITS.files) throw new FindingError(tooManyFiles());
  const files: SkillFiles = new Map();
  let bytes = 0;
  for (const path of paths.map(String)) {
    if (!isSafePath(path)) throw new FindingError(unsafeFile(path, "is not a plain path inside the skill's folder"));
    const content = await bytesBesideIndex(index, `${layout.skills}/${name}/${path}`).catch((cause) => {
      const what = `${quoted(path)} could not be fetched: ${messageOf(cause)}`;
      const fix = "Check the network, and run the command again.";
      throw new FindingError(error("INDEX_UNAVAILABLE", { what, why: "The skill needs it.", fix }));
    });
    if (!content) throw new FindingError(mismatch(`The index lists ${quoted(path)}, which is not beside it`));
    bytes += content.length;
    if (bytes > SKILL_LIMITS.bytes) throw new FindingError(tooLarge("The skill", bytes, SKILL_LIMITS.bytes));
    files.set(path, content);
  }
  return files;
}

async function fromRegistry(name: string, address: string | undefined): Promise<Fetched> {
  // The registry serves only the newest files, so a cached index may not match them.
  const index = await loadIndex({ index: address, refresh: true });
  const { skills = {} } = index.read();
  const entry = getOwnProperty(skills, name);
  if (!entry) {
    const why = "The index lists none of that name. A file or a folder is given as a path, such as ./my-skill.";
    const search = commandLine("search", name, "--kind", "skill", ...indexFlag(index.address));
    throw new FindingError(noSuchSkill(name, Object.keys(skills), why, search));
  }
  const files = await fetchFiles(index, name, entry);
  if (digestOf(files) !== entry.digest)
    throw new FindingError(mismatch(`The files of ${quoted(name)} do not have the digest that the index lists`));
  const isAsNamed: SkillRule = (definition) =>
    definition.name === name ? [] : [mismatch(`The index lists ${quoted(definition.name)} as ${quoted(name)}`)];
  return { files, rules: [isAsNamed], findings: index.findings };
}

async function fromPath(path: string): Promise<Fetched> {
  requireAllowed({ label: `the skill ${quoted(path)}` });
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) {
    const parts = { what: "The file does not exist", why: "The command needs it.", fix: "Check the path." };
    throw new FindingError(error("FILE_UNREADABLE", { file: path, ...parts }));
  }
  if (stats.isDirectory()) {
    const { skill, files, findings } = validateSkill(path);
    if (!skill) throw new FindingError(findings.filter(isError));
    return { files: readFiles(path, files) };
  }
  if (stats.size > SKILL_LIMITS.bytes) throw new FindingError(tooLarge("The archive", stats.size, SKILL_LIMITS.bytes));
  return { files: await readArchive(readFileSync(path)) };
}

/** A valid registry name always means the registry's skill, even if a folder has the same name. */
const isPath = (source: string): boolean => /[./\\]/.test(source) || (/[^a-z0-9-]/.test(source) && existsSync(source));

export async function installSkill(
  source: string,
  { index, overwrite }: { index?: string; overwrite?: boolean },
): Promise<Placed & { digest: string }> {
  const { files, rules, findings = [] } = await (isPath(source) ? fromPath(source) : fromRegistry(source, index));
  const overwriteHint = "Add --overwrite to replace it.";
  const placed = placeSkill(files, installedSkillsFolder(), { overwrite, overwriteHint, rules });
  return { ...placed, digest: digestOf(files), findings: [...findings, ...placed.findings] };
}
