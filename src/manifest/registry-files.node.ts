import { existsSync } from "node:fs";
import { join } from "node:path";
import { didYouMean } from "../findings/did-you-mean.ts";
import { error, type Finding } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { checkJsonFile, readJsonFile } from "../formats/files.node.ts";
import { validate as validatePacks } from "../formats/generated/packs.ts";
import { validate as validateTaxonomy } from "../formats/generated/taxonomy.ts";
import { locate } from "../formats/json-document.ts";
import { layout } from "../formats/layout.ts";
import type { Pack, Packs, Taxonomy } from "../formats/types.ts";
import type { ListedNames } from "./rules/rule.ts";

export const readTaxonomy = (root: string): Taxonomy => readJsonFile(join(root, layout.taxonomy), validateTaxonomy);

/** The starter packs, each checked against the listed names. */
export function checkPacks(root: string, names: ListedNames): { packs: Pack[]; findings: Finding[] } {
  const path = join(root, layout.packs);
  if (!existsSync(path)) return { packs: [], findings: [] };
  const document = checkJsonFile(path, validatePacks);
  if (document.findings.length > 0) return { packs: [], findings: document.findings };
  const { packs } = document.value as Packs;
  return {
    packs,
    findings: locate(
      packs.flatMap((pack, index) => packFindings(pack, index, packs, names)),
      document,
    ),
  };
}

function packFindings({ name, servers }: Pack, index: number, packs: Pack[], names: ListedNames): Finding[] {
  const findings = servers.flatMap((server, position) => {
    if (names.has(server)) return [];
    return error("PACK_UNKNOWN_SERVER", {
      at: ["packs", index, "servers", position],
      what: `${quoted(server)} is not in the registry`,
      why: "The pack could not be installed.",
      fix: didYouMean(server, names) ?? "Name a listed server.",
    });
  });
  if (names.has(name) || packs.findIndex((pack) => pack.name === name) < index) {
    findings.push(
      error("MANIFEST_NAME_COLLISION", {
        at: ["packs", index, "name"],
        what: `A server or another pack is named "${name}" too`,
        why: "`hive-mcp install` takes both by name.",
        fix: "Rename the newer one.",
      }),
    );
  }
  return findings;
}
