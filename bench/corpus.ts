import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { toJsonText } from "../src/formats/json-value.ts";
import { layout } from "../src/formats/layout.ts";
import { packageRoot } from "../src/formats/package-root.node.ts";
import type { Manifest, Taxonomy, Tool } from "../src/formats/types.ts";
import type { Run } from "./measure.ts";

/** Real entries from other catalogs, kept outside the repository. Nobody has reviewed them: never start one. */
export const corpusFolder = resolve(process.env.CORPUS_DIR ?? join(packageRoot, "..", "shared", "corpus"));
export const hasCorpus = existsSync(corpusFolder);
export const NO_CORPUS = "CORPUS_DIR names no folder of real entries";

export interface CorpusServer {
  manifest: Manifest;
  tool_schemas?: Tool[];
}

export function readCorpusLines<T>(file: string): T[] {
  const lines = gunzipSync(readFileSync(join(corpusFolder, file)))
    .toString()
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

export const corpusServers = (): CorpusServer[] => readCorpusLines("servers.jsonl.gz");

/** Without the flush of an atomic write, which thousands of scratch files cannot afford. */
export function writeScratchJson(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, toJsonText(value));
}

/** Writes a registry of these manifests, with the project's taxonomy and the categories that they use. */
export function writeRegistry(root: string, manifests: Manifest[]): string {
  const taxonomy: Taxonomy = JSON.parse(readFileSync(join(packageRoot, layout.taxonomy), "utf8"));
  for (const manifest of manifests) {
    writeScratchJson(join(root, layout.manifest(manifest.name)), manifest);
    for (const category of manifest.categories ?? []) taxonomy.categories[category] ??= "";
  }
  writeScratchJson(join(root, layout.taxonomy), taxonomy);
  return root;
}

/** The floor for any job over a whole registry. */
export const readAndParse = (root: string): Run => ({
  cwd: root,
  argv: [
    process.execPath,
    "-e",
    `for (const name of fs.readdirSync("${layout.servers}")) JSON.parse(fs.readFileSync("${layout.servers}/" + name + "/manifest.json", "utf8"))`,
  ],
});
