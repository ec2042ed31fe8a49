import Fuse from "fuse.js";
import type { SearchDocument } from "./documents.ts";
import { byStanding, type Filters, ORDERS, passesFilters, type Sort } from "./filters.ts";
import { mentionOf, phraseOf, rank } from "./ranking.ts";
import { readSynonyms, type Term, termsOf } from "./terms.ts";
import { gatherPostings, type Postings, wordIndexOf } from "./word-index.ts";
import { splitHumps, wordsOf } from "./words.ts";

export interface SearchOptions {
  filters?: Filters;
  sort?: Sort;
  /** 20 unless given. */
  limit?: number;
  offset?: number;
}

export interface SearchResult {
  document: SearchDocument;
  /** The tool that fits the query best, when one does. */
  matchedTool?: string;
}

/** An empty query finds everything, the soundest entries first. */
export type Search = (query: string, options?: SearchOptions) => { total: number; results: SearchResult[] };

/** `create_issue`, `searchNotes` or `files.read`. */
const TOOL_NAME = /^\S*(_|[a-z][A-Z]|\w[./]\w)\S*$/;

const PACKAGE_NAME = /^\S*[-/]\S*$/;

const runsPackage = ({ package: spec }: SearchDocument, name: string): boolean =>
  typeof spec === "string" && spec.startsWith(name) && /^($|[@=:[])/.test(spec.slice(name.length));

/** The slow part of setting up a search, as plain data, so that it can be kept. */
interface PreparedSearch {
  documents: SearchDocument[];
  postings: Postings;
  synonymGroups: readonly string[][];
}

export function prepareSearch(
  unordered: readonly SearchDocument[],
  synonymGroups: readonly string[][] = [],
): PreparedSearch {
  const documents = unordered.toSorted(byStanding);
  return { documents, postings: gatherPostings(documents), synonymGroups };
}

export const createSearch = (...sources: Parameters<typeof prepareSearch>): Search =>
  searchIn(prepareSearch(...sources));

export function searchIn({ documents, postings, synonymGroups }: PreparedSearch): Search {
  const index = wordIndexOf(postings);
  const synonyms = readSynonyms(synonymGroups);
  const byName = new Map(documents.toReversed().map((document) => [document.name, document]));
  let fuzzy: Fuse<SearchDocument> | undefined;

  function find(query: string, terms: Term[]): SearchDocument[] {
    const ranked = rank(terms, documents, index, TOOL_NAME.test(query)).map(
      (position) => documents[position] as SearchDocument,
    );
    const named = byName.get(query) ?? byName.get(wordsOf(query).join("-"));
    // A plain word is a topic, whoever has taken it as a package's name.
    const packaged = PACKAGE_NAME.test(query) ? documents.filter((document) => runsPackage(document, query)) : [];
    if (named || packaged.length > 0) return [...new Set([...(named ? [named] : []), ...packaged, ...ranked])];
    if (ranked.length > 0) return ranked;
    // No word is known, even as a slip: it may be part of a name.
    fuzzy ??= new Fuse(documents, { keys: ["name"], threshold: 0.25, ignoreLocation: true });
    return fuzzy.search(query.slice(0, 32)).map(({ item }) => item);
  }

  return (typed, { filters, sort = "relevance", limit = 20, offset = 0 } = {}) => {
    const query = typed.trim();
    const terms = termsOf(query, index, synonyms);
    const found = query ? find(query, terms) : documents;
    const kept = filters ? found.filter((document) => passesFilters(document, filters)) : found;
    const page = (sort === "relevance" ? kept : kept.toSorted(ORDERS[sort])).slice(offset, offset + limit);
    const toolIn = toolMatcher(terms);
    return { total: kept.length, results: page.map((document) => ({ document, matchedTool: toolIn(document) })) };
  };
}

/** Finds the tool that says most of what the entry's own name does not. */
function toolMatcher(terms: Term[]): (document: SearchDocument) => string | undefined {
  const mentions = terms.map(mentionOf);
  const phrase = terms.length > 1 ? phraseOf(terms) : undefined;
  return ({ name, display_name, tools }) => {
    if (tools.length === 0) return undefined;
    const wanted = mentions.filter((mention) => !mention.test(name) && !mention.test(display_name));
    const named = phrase ? tools.filter(([tool]) => phrase.test(tool)).map(([tool]) => tool) : [];
    if (named.length > 0 || wanted.length === 0) return named.sort((a, b) => a.length - b.length)[0];

    let best: { tool: string; score: number } | undefined;
    for (const [tool, summary] of tools) {
      const spaced = splitHumps(tool);
      const hits = wanted.map((mention): number => (mention.test(spaced) ? 2 : mention.test(summary) ? 1 : 0));
      const score = hits.includes(0) ? 0 : hits.reduce((sum, hit) => sum + hit) - tool.length / 1000;
      if (score > (best?.score ?? 0)) best = { tool, score };
    }
    return best?.tool;
  };
}
