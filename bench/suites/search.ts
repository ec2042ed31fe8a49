import { readFileSync } from "node:fs";
import { join } from "node:path";
import Fuse from "fuse.js";
import MiniSearch, { type Query } from "minisearch";
import { indexEntry } from "../../src/catalog/index.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { Manifest } from "../../src/formats/types.ts";
import { serverDocument } from "../../src/search/documents.ts";
import { FILLER_WORDS } from "../../src/search/english.ts";
import { createSearch } from "../../src/search/search.ts";
import { readVocabulary, type WordLists } from "../../src/search/vocabulary.ts";
import { wordsOf } from "../../src/search/words.ts";
import { corpusServers, hasCorpus } from "../corpus.ts";
import { median, percentile, type Row, type Suite } from "../measure.ts";
import { labelledSearch, needsIn, scoreNeeds } from "../needs.ts";
import { corpusQueries, heldOutQueries, meanPrecision } from "../relevance.ts";

type Find = (query: string) => string[];

/** MiniSearch gets our filler words and synonyms, so that only the ranking differs. */
function baselines(manifests: Manifest[], wordLists: WordLists): { fuse: Find; miniSearch: Find } {
  const keys = [{ name: "name", weight: 3 }, { name: "display_name", weight: 3 }, "description", "tools.name"];
  const fuse = new Fuse(manifests, { threshold: 0.3, ignoreLocation: true, keys });
  const mini = new MiniSearch({
    idField: "name",
    fields: ["name", "display_name", "description", "tools"],
    processTerm: (term) => (FILLER_WORDS.has(term.toLowerCase()) ? null : term.toLowerCase()),
    searchOptions: { prefix: true, fuzzy: 0.2, boost: { name: 3, display_name: 3 } },
  });
  mini.addAll(manifests.map((manifest) => ({ ...manifest, tools: manifest.tools.map(({ name }) => name).join(" ") })));
  const synonyms = [...readVocabulary(wordLists).synonyms];
  function withSynonyms(query: string): Query {
    const spaced = ` ${wordsOf(query).join(" ")} `;
    const phrases = synonyms.filter(([phrase]) => spaced.includes(` ${phrase} `)).flatMap(([, others]) => others);
    const exact = phrases.map((words): Query => ({ queries: words, combineWith: "AND", prefix: false, fuzzy: false }));
    return { queries: [query, ...exact] };
  }
  return {
    fuse: (query) => fuse.search(query, { limit: 20 }).map(({ item }) => item.name),
    miniSearch: (query) =>
      mini
        .search(withSynonyms(query))
        .slice(0, 20)
        .map(({ id }) => id),
  };
}

/** The 95th percentile over the queries, of each one's median time. */
function slowQueryTime(find: Find, queries: string[], rounds: number): number {
  const timeOf = (query: string) => {
    const start = performance.now();
    find(query);
    return performance.now() - start;
  };
  const times = Array.from({ length: rounds }, () => queries.map(timeOf));
  return percentile(
    queries.map((_, at) => median(times.map((round) => round[at] ?? 0))),
    0.95,
  );
}

function* needRows(): Iterable<Row> {
  const needs = needsIn("held-out");
  const { first, firstThree, nothingFits } = scoreNeeds(labelledSearch(), needs);
  const absent = needs.filter(({ right }) => right.length === 0).length;
  const listed = `${needs.length - absent} held-out needs`;
  yield { name: `a right entry first, ${listed}`, ours: first, unit: "precision", goal: { atLeast: 0.8 } };
  yield { name: `one among the first three, ${listed}`, ours: firstThree, unit: "precision", goal: { atLeast: 0.9 } };
  const name = `"nothing fits", ${absent} held-out needs that no entry serves`;
  yield { name, ours: nothingFits, unit: "precision", goal: { atLeast: 0.85 } };
}

export const run: Suite = async function* () {
  yield* needRows();
  if (!hasCorpus) return;
  const manifests = corpusServers().map(({ manifest }) => manifest);
  const taxonomy = JSON.parse(readFileSync(join(packageRoot, layout.taxonomy), "utf8"));
  const search = createSearch(
    manifests.map((manifest) => serverDocument(indexEntry({ manifest }))),
    taxonomy,
  );
  const ours: Find = (query) => search(query).results.map(({ document }) => document.name);
  const { fuse, miniSearch } = baselines(manifests, taxonomy);

  const sets = { "held-out": heldOutQueries(), development: corpusQueries() };
  for (const [set, queries] of Object.entries(sets)) {
    for (const [engine, find] of Object.entries({ "": ours, " (Fuse.js)": fuse, " (MiniSearch)": miniSearch })) {
      const name = `precision at 5, ${queries.length} ${set} queries${engine}`;
      yield {
        name,
        ours: meanPrecision(find, queries, manifests),
        unit: "precision",
        ...(find === ours && { goal: { atLeast: 0.95 } }),
      };
    }
  }

  const queries = Object.values(sets).flatMap((set) => set.map(({ query }) => query));
  const row: Row = {
    name: `a query on ${manifests.length} entries, 95th percentile`,
    ours: slowQueryTime(ours, queries, 3),
    unit: "ms",
  };
  yield { ...row, baseline: { name: "Fuse.js", value: slowQueryTime(fuse, queries, 1) }, goal: { atMost: 0.01 } };
  yield { ...row, baseline: { name: "MiniSearch", value: slowQueryTime(miniSearch, queries, 3) }, goal: { atMost: 1 } };
};
