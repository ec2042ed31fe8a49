import { basename } from "node:path";
import { applyEdits, type Edit, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import type { Finding } from "../findings/finding.ts";
import { readTextFile, writeTextFile } from "../formats/files.node.ts";
import { readFaultyJson } from "../formats/json-syntax.ts";

function editsFor(text: string, { at = [], mend }: Finding): Edit[] {
  const tree = parseTree(text);
  const node = tree && findNodeAtLocation(tree, at);
  if (!node || !mend) return [];
  if ("remove" in mend) return modify(text, at, undefined, {});
  const [target, value] = "rename" in mend ? [node.parent?.children?.[0], mend.rename] : [node, mend.set];
  return target ? [{ offset: target.offset, length: target.length, content: JSON.stringify(value) }] : [];
}

/** Applies every fix that has only one right answer. The rest of the text keeps its layout. */
function mendText(text: string, findings: Finding[]): string {
  if (findings.some(({ code }) => code === "JSON_SYNTAX")) return readFaultyJson(text).mended;
  // With a key written twice, an edit could land on the copy that nobody reads.
  if (findings.some(({ code }) => code === "JSON_DUPLICATE_KEY")) return text;
  return findings
    .filter(({ mend }) => mend)
    .reduce((mended, finding) => applyEdits(mended, editsFor(mended, finding)), text);
}

/** Fixes the JSON files that people write, and returns those that changed. */
export function mendFiles(findings: Finding[]): string[] {
  const byFile = new Map<string, Finding[]>();
  for (const finding of findings) {
    const { file, line } = finding;
    if (!file?.endsWith(".json") || !line || basename(file) === "contract.json") continue;
    byFile.set(file, [...(byFile.get(file) ?? []), finding]);
  }
  return [...byFile].flatMap(([file, inFile]) => {
    const text = readTextFile(file);
    const mended = mendText(text, inFile);
    if (mended === text) return [];
    writeTextFile(file, mended);
    return file;
  });
}
