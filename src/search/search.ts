import Fuse from "fuse.js";
import { toolFinder } from "./best-tool.ts";
import type { SearchDocument } from "./documents.ts";
import { isRealWord } from "./english.ts";
import { byStanding, type Filters, ORDERS, passesFilters, type Sort } from "./filters.ts";
import { type Ranking, rank } from "./ranking.ts";
import { parseQuery, type Query } from "./terms.ts";
import { indexTopics } from "./topics.ts";
import { readVocabulary, type Vocabulary, type WordLists } from "./vocabulary.ts";
import { type JoinedText, joinText, WordIndex } from "./word-index.ts";
import { wordsOf } from "./words.ts";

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

export interface SearchAnswer {
  total: number;
  /** Empty when nothing really fits. */
  results: SearchResult[];
  /** Weaker matches. They are offered only beside a few results, or none. */
  related: SearchResult[];
  /** What was searched for, if a typing mistake was fixed. */
  corrected?: string;
  /** The words that the results were found without, since nothing has them. */
  ignored: string[];
}

/** An empty query finds everything, the soundest entries first. */
export type Search = (query: string, options?: SearchOptions) => SearchAnswer;

/** Related entries fill the answer up to this many. */
const SHORT_ANSWER = 6;

const PACKAGE_NAME = /^[^\s/-]*[-/]\S*$/;

const runsPackage = ({ package: spec }: SearchDocument, name: string): boolean =>
  typeof spec === "string" && spec.startsWith(name) && /^($|[@=:[])/.test(spec.slice(name.length));

/** The slow part of setting up a search, as plain data, so that it can be kept. */
interface PreparedSearch {
  documents: SearchDocument[];
  joined: JoinedText;
  vocabulary: Vocabulary;
}

export function prepareSearch(unordered: readonly SearchDocument[], wordLists: WordLists = {}): PreparedSearch {
  const documents = unordered.toSorted(byStanding);
  return { documents, joined: joinText(documents), vocabulary: readVocabulary(wordLists) };
}

export const createSearch = (...sources: Parameters<typeof prepareSearch>): Search =>
  searchIn(prepareSearch(...sources));

export function searchIn({ documents, joined, vocabulary }: PreparedSearch): Search {
  const collection = {
    documents,
    index: new WordIndex(joined),
    vocabulary,
    topics: indexTopics(documents, vocabulary),
  };
  let fuzzy: Fuse<SearchDocument> | undefined;

  /** The entry with this name, and those that run this package. */
  function exactMatches(text: string): SearchDocument[] {
    const slug = wordsOf(text).join("-");
    const named = documents.find(({ name }) => name === text) ?? documents.find(({ name }) => name === slug);
    // A plain word is a topic, whoever has taken it as a package's name.
    const packaged = PACKAGE_NAME.test(text) ? documents.filter((document) => runsPackage(document, text)) : [];
    return named ? [named, ...packaged] : packaged;
  }

  /** One word that is unknown, even as a typing mistake, may be part of a name. */
  function partialNames({ terms: [term, ...others] }: Query): SearchDocument[] {
    if (!term || others.length > 0 || term.meaning || isRealWord(term.word)) return [];
    fuzzy ??= new Fuse(documents, { keys: ["name"], threshold: 0.15, ignoreLocation: true });
    return fuzzy.search(term.word.slice(0, 32)).map(({ item }) => item);
  }

  function find(text: string, query: Query): Ranking & Pick<Query, "corrected"> {
    const ranking = rank(query, collection);
    const exact = exactMatches(text);
    const sure = exact.length > 0 || ranking.fitting.length > 0 ? exact : partialNames(query);
    if (sure.length === 0) return { ...ranking, corrected: query.corrected };
    const fitting = [...new Set([...sure, ...ranking.fitting])];
    return { fitting, weak: () => ranking.weak().filter((document) => !sure.includes(document)), unmatched: [] };
  }

  return (typed, { filters, sort = "relevance", limit = 20, offset = 0 } = {}) => {
    const text = typed.trim();
    const query = parseQuery(text, collection);
    const found = text ? find(text, query) : { fitting: documents, weak: () => [], unmatched: [] };
    const filtered = (all: SearchDocument[]) => (filters ? all.filter((it) => passesFilters(it, filters)) : all);
    const kept = filtered(found.fitting);
    const page = (sort === "relevance" ? kept : kept.toSorted(ORDERS[sort])).slice(offset, offset + limit);
    const room = offset > 0 ? 0 : Math.min(limit, SHORT_ANSWER) - kept.length;
    const toolIn = toolFinder(query.terms, vocabulary);
    const resultOf = (document: SearchDocument) => ({ document, matchedTool: toolIn(document) });
    return {
      total: kept.length,
      results: page.map(resultOf),
      related: room > 0 ? filtered(found.weak()).slice(0, room).map(resultOf) : [],
      corrected: found.corrected,
      ignored: kept.length > 0 ? found.unmatched.map(({ word }) => word) : [],
    };
  };
}
