import { join } from "node:path";
import { buildIndex, indexText } from "../../catalog/index.ts";
import { loadCatalog } from "../../catalog/load.ts";
import { counted } from "../../findings/text.ts";
import { shownPath, writeTextFile } from "../../formats/files.node.ts";
import { layout } from "../../formats/layout.ts";
import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import type { Outcome } from "../outcome.ts";

export function run(options: { out?: string; root?: string }): Outcome {
  const root = requireRegistryRoot(options.root);
  const catalog = loadCatalog(root, new Date());
  const file = options.out ?? join(root, layout.index);
  writeTextFile(file, indexText(buildIndex(catalog)));
  const [servers, skills] = [catalog.entries.length, catalog.skills.length];
  return {
    json: { file, servers, skills },
    text: () => `Wrote ${shownPath(file)}: ${counted(servers, "server")} and ${counted(skills, "skill")}.`,
  };
}
