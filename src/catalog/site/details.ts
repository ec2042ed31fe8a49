import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../../formats/files.node.ts";
import type { Contract, History, IndexEntry, Manifest, SkillDefinition } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { readFrontMatter } from "../../skills/front-matter.ts";
import { SKILL_FILE } from "../../skills/skill.ts";
import { withoutLists } from "../history.ts";
import type { CatalogEntry } from "../load.ts";
import { withAllChanges } from "./releases.ts";

/** All that is published about one server. */
export interface ServerDetails {
  entry: IndexEntry;
  /** As its contributor wrote it, for `registry pull`. */
  manifest: Manifest;
  contract?: Contract;
  history?: History;
  /** How many packages its lock names. */
  locked_packages?: number;
  /** Markdown, as its contributor wrote it. */
  readme?: string;
}

export function serverDetails(
  { folder, manifest, contract, lock, history }: CatalogEntry,
  entry: IndexEntry,
): ServerDetails {
  const readme = join(folder, "README.md");
  return {
    // The pages treat known malware as withdrawn.
    entry: { ...entry, withdrawn: withdrawalOf(entry) },
    manifest,
    contract,
    history: history && withoutRepeatedTools(history, entry),
    locked_packages: lock?.packages.length,
    readme: existsSync(readme) ? readTextFile(readme) : undefined,
  };
}

/** The newest release keeps a copy of the contract's tools, which would double the file. */
function withoutRepeatedTools(history: History, { tools_digest }: IndexEntry): History {
  const releases = withAllChanges(history.releases).map((release) =>
    release.tools_digest === tools_digest ? withoutLists(release) : release,
  );
  return { ...history, releases };
}

/** What a skill's page shows beyond the index. */
export interface SkillDetails extends Pick<SkillDefinition, "inputs" | "outputs"> {
  /** Markdown. */
  instructions: string;
}

export function skillDetails(folder: string): SkillDetails {
  const path = join(folder, SKILL_FILE);
  const { data, body } = readFrontMatter(readTextFile(path), path);
  const { inputs, outputs } = data as SkillDefinition;
  return { inputs, outputs, instructions: body };
}
