import { basename } from "node:path";
import { applyEdits, type Edit, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import type { Finding } from "../findings/finding.ts";
import { readTextFile, writeTextFile } from "../formats/files.node.ts";
import { readFaultyJson } from "../formats/json-syntax.ts";

function editsFor(text: string, { at = [], autofix }: Finding): Edit[] {
  const tree = parseTree(text);
  const node = tree && findNodeAtLocation(tree, at);
  if (!node || !autofix) return [];
  if ("remove" in autofix) return modify(text, at, undefined, {});
  const [target, value] = "rename" in autofix ? [node.parent?.children?.[0], autofix.rename] : [node, autofix.set];
  return target ? [{ offset: target.offset, length: target.length, content: JSON.stringify(value) }] : [];
}

/** Applies every fix that has only one right answer. The rest of the text keeps its layout. */
function fixText(text: string, findings: Finding[]): string {
  if (findings.some(({ code }) => code === "JSON_SYNTAX")) return readFaultyJson(text).fixed;
  // With a key written twice, an edit could land on the copy that nobody reads.
  if (findings.some(({ code }) => code === "JSON_DUPLICATE_KEY")) return text;
  return findings
    .filter(({ autofix }) => autofix)
    .reduce((fixed, finding) => applyEdits(fixed, editsFor(fixed, finding)), text);
}

/** Fixes the JSON files that people write, and returns those that changed. */
export function fixFiles(findings: Finding[]): string[] {
  const byFile = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { file, line } = finding;
    if (!file?.endsWith(".json") || !line || basename(file) === "contract.json") continue;
    byFile.set(file, [...(byFile.get(file) ?? []), finding]);
  }
  return [...byFile].flatMap(([file, inFile]) => {
    const text = readTextFile(file);
    const fixed = fixText(text, inFile);
    if (fixed === text) return [];
    writeTextFile(file, fixed);
    return file;
  });
}
