import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Collection, loadSkills } from "../../skills/collection.ts";
import { listFiles } from "../../skills/files.ts";
import { loadSkill, type SkillCheck } from "../../skills/load.ts";
import { isReference, LIBRARIES } from "../../skills/references.ts";
import { SKILL_FILE } from "../../skills/skill.ts";
import { findingsIn, type Log } from "../log.ts";
import type { Offer } from "../source.ts";
import { offerOf } from "./offer.ts";

export interface Scan extends Collection {
  /** The paths of each skill's references, from its folder. */
  references: Map<string, string[]>;
  offer: Offer;
  /** The files and folders whose change may change any of this. */
  watched: string[];
}

export type Scanner = (folders: string[], afresh: boolean) => Scan;

function contentsOf(folder: string, skipped?: string[]): { files: string[]; folders: string[] } {
  try {
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return listFiles(folder, skipped);
  } catch {
    // A folder may go, or be closed to us, at any moment.
  }
  return { files: [], folders: [] };
}

/** Each scan parses only what has changed since the last, and logs only what is newly wrong. */
export function createScanner(log: Log): Scanner {
  let loaded = new Map<string, SkillCheck>();
  let logged = new Set<string>();

  function report({ failed }: Collection): void {
    const before = logged;
    logged = new Set();
    for (const finding of failed.flatMap(({ findings }) => findings)) {
      const line = JSON.stringify(finding);
      logged.add(line);
      if (!before.has(line)) log("skill_skipped", finding);
    }
  }

  return (folders, afresh) => {
    const before = afresh ? undefined : loaded;
    loaded = new Map();
    const collection = loadSkills(folders, (folder) => {
      try {
        const stats = statSync(join(folder, SKILL_FILE), { throwIfNoEntry: false });
        const version = [folder, stats?.ino, stats?.size, stats?.ctimeMs].join();
        const check = before?.get(version) ?? loadSkill(folder);
        if (check.skill) loaded.set(version, check);
        return check;
      } catch (cause) {
        return { findings: findingsIn(cause).map((finding) => ({ file: folder, ...finding })) };
      }
    });
    report(collection);

    const watched = folders.map((folder) => join(folder, SKILL_FILE));
    // What it lacks may be a script that is still being copied.
    for (const { folder } of collection.failed) watched.push(...contentsOf(folder).folders);
    const references = new Map<string, string[]>();
    for (const [name, skill] of collection.skills) {
      // Listed apart, so that many other files cannot use up the limit before the references are reached.
      const inReferences = contentsOf(join(skill.folder, "references"));
      const others = contentsOf(skill.folder, ["references/", LIBRARIES]);
      const files = [...others.files, ...inReferences.files.map((file) => `references/${file}`)];
      references.set(
        name,
        files.filter((file) => isReference(skill, file)),
      );
      watched.push(...others.folders, ...inReferences.folders);
    }
    return { ...collection, references, watched, offer: offerOf(collection, references) };
  };
}
