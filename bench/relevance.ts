import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Manifest } from "../src/formats/types.ts";
import { corpusFolder } from "./corpus.ts";

/** A search, and the pattern that a relevant entry matches. The patterns are model-labelled. */
export interface LabelledQuery {
  query: string;
  kind: string;
  relevant: string;
}

const readQueries = (path: string | URL): LabelledQuery[] => JSON.parse(readFileSync(path, "utf8"));

export const corpusQueries = (): LabelledQuery[] => readQueries(join(corpusFolder, "queries.json"));

/** Written without a look at their results, and never tuned to. */
export const heldOutQueries = (): LabelledQuery[] => readQueries(new URL("held-out-queries.json", import.meta.url));

/** The relevant entries among the first five, over five, or over all the relevant ones where those are fewer. */
function precisionAtFive(found: string[], { relevant }: LabelledQuery, manifests: Manifest[]): number {
  const pattern = new RegExp(relevant, "is");
  const wanted = manifests
    .filter(({ name, display_name, description, tools }) =>
      pattern.test([name, display_name, description, ...tools.map((tool) => tool.name)].join(" ")),
    )
    .map(({ name }) => name);
  return wanted.length === 0
    ? Number.NaN
    : found.slice(0, 5).filter((name) => wanted.includes(name)).length / Math.min(5, wanted.length);
}

/** Queries with no relevant entry say nothing, and are left out. */
export function meanPrecision(
  find: (query: string) => string[],
  queries: LabelledQuery[],
  manifests: Manifest[],
): number {
  const scores = queries
    .map((labelled) => precisionAtFive(find(labelled.query), labelled, manifests))
    .filter((score) => !Number.isNaN(score));
  return scores.reduce((sum, score) => sum + score, 0) / scores.length;
}
