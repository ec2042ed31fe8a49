import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { searchDocuments } from "../src/search/documents.ts";
import { createSearch, type Search } from "../src/search/search.ts";

/** Something that a person wants done, and the entries that would serve. There are none for what is not listed. */
export interface Need {
  query: string;
  right: string[];
}

interface NeedsFile {
  /** The entries that were listed when the needs were labelled. A later entry may serve, and is not labelled. */
  entries: string[];
  groups: { right: string[]; queries: string[] }[];
}

const { entries, groups }: NeedsFile = JSON.parse(readFileSync(new URL("needs.json", import.meta.url), "utf8"));

/** Searches the committed index, without the entries that came after the labels. */
export function labelledSearch(): Search {
  const index = JSON.parse(readFileSync(new URL("../registry_index.json", import.meta.url), "utf8"));
  return createSearch(
    searchDocuments(index).filter(({ name }) => entries.includes(name)),
    index,
  );
}

const halfOf = (query: string) => (createHash("sha256").update(query).digest().readUint8() % 2 ? "held-out" : "tuning");

/** Model-labelled. Tune on the one half, and never read the failures of the other. */
export const needsIn = (half: "tuning" | "held-out"): Need[] =>
  groups
    .flatMap(({ right, queries }) => queries.map((query) => ({ query, right })))
    .filter(({ query }) => halfOf(query) === half);

/** The shares of needs with a right entry first and among the first three, and of absent ones that find nothing. */
export function scoreNeeds(search: Search, needs: Need[]) {
  const answers = needs.map(({ query, right }) => ({
    right,
    found: search(query).results.map(({ document }) => document.name),
  }));
  const listed = answers.filter(({ right }) => right.length > 0);
  const absent = answers.filter(({ right }) => right.length === 0);
  const rightWithin = (count: number) =>
    listed.filter(({ right, found }) => found.slice(0, count).some((name) => right.includes(name))).length;
  return {
    first: rightWithin(1) / listed.length,
    firstThree: rightWithin(3) / listed.length,
    nothingFits: absent.filter(({ found }) => found.length === 0).length / absent.length,
  };
}
