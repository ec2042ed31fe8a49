import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Finding, FindingError, isError } from "../findings/finding.ts";
import { readJsonFile } from "../formats/files.node.ts";
import { validate as validateHistory } from "../formats/generated/history.ts";
import { layout } from "../formats/layout.ts";
import { LIMITS } from "../formats/limits.ts";
import { readSettings } from "../formats/registry-folder.node.ts";
import type { RegistrySettings } from "../formats/settings.ts";
import type { Contract, History, Lock, Manifest, Pack, SkillEntry, Taxonomy } from "../formats/types.ts";
import { validateEntries } from "../manifest/validate.node.ts";
import { validateRegistrySkills } from "../skills/registry.ts";

export interface CatalogEntry {
  folder: string;
  manifest: Manifest;
  contract?: Contract;
  lock?: Lock;
  history?: History;
}

/** A whole registry, known to be valid. */
export interface Catalog {
  root: string;
  settings: RegistrySettings;
  taxonomy: Taxonomy;
  packs: Pack[];
  /** Sorted by name. */
  entries: CatalogEntry[];
  skills: SkillEntry[];
  warnings: Finding[];
}

export function readHistory(root: string, name: string): History | undefined {
  const path = join(root, layout.history(name));
  return existsSync(path) ? readJsonFile(path, validateHistory, LIMITS.toolFileBytes) : undefined;
}

/** Throws a `FindingError` with every error, so that nothing is ever built from part of a registry. */
export function loadCatalog(root: string, now: Date): Catalog {
  const { entries, findings: inServers, taxonomy, packs } = validateEntries({ root, now });
  const { skills, findings: inSkills } = validateRegistrySkills(root);
  const findings = [...inServers, ...inSkills];
  const errors = findings.filter(isError);
  if (errors.length > 0) throw new FindingError(errors);
  return {
    root,
    settings: readSettings(root),
    taxonomy,
    packs,
    entries: entries.map(({ folder, manifest, contract, lock }) => ({
      folder,
      manifest,
      contract,
      lock,
      history: readHistory(root, manifest.name),
    })),
    skills,
    warnings: findings,
  };
}
