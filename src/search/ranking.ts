import type { SearchDocument } from "./documents.ts";
import type { Reading, Term } from "./terms.ts";
import { FIELD, FIELD_BITS, FIELD_MASK, type WordIndex } from "./word-index.ts";

/** What a word is worth, for each set of fields that it stands in. */
const WORTH = Array.from({ length: FIELD_MASK + 1 }, (_, fields) => {
  const worthIn = (field: number, worth: number) => (fields & field ? worth : 0);
  return (
    Math.max(worthIn(FIELD.name, 3), worthIn(FIELD.title, 2.5)) +
    worthIn(FIELD.description, 1.6) +
    worthIn(FIELD.toolName, 1.2) +
    worthIn(FIELD.label, 1) +
    worthIn(FIELD.toolSummary, 0.3)
  );
});

const DEPRECATED_SHARE = 0.05;
/** A document with less than this share of the query, beside the best one's, is no answer to it. */
const LEAST_COVERAGE = 0.4;

const SEPARATOR = "[\\s_./-]?";

/** Filler is dropped from a query, so "pdf to markdown" is still a phrase with it in between. */
const BETWEEN_TERMS = `${SEPARATOR}(?:(?:to|an?|the|of|for|from)[\\s_-])?`;

const hasInHeading = (pattern: RegExp, { name, display_name, description }: SearchDocument): boolean =>
  pattern.test(name) || pattern.test(display_name) || pattern.test(description);

const hasInToolName = (pattern: RegExp, { tools }: SearchDocument): boolean =>
  tools.some((tool) => pattern.test(tool[0]));

/** A reading of several words is looked for as a phrase, in the documents that have its rarest word. */
function postingsOf({ words }: Reading, documents: readonly SearchDocument[], index: WordIndex): number[] {
  const [rarest = []] = words.map((word) => index.postings.get(word) ?? []).sort((a, b) => a.length - b.length);
  if (words.length === 1) return rarest;
  const phrase = new RegExp(words.join(SEPARATOR), "i");
  return rarest.filter((posting) => {
    const document = documents[posting >> FIELD_BITS] as SearchDocument;
    return hasInHeading(phrase, document) || hasInToolName(phrase, document);
  });
}

const alternatives = (term: Term): string => term.readings.map(({ words }) => words.join(SEPARATOR)).join("|");

/** Matches the terms next to each other, in the order typed. */
export const phraseOf = (terms: Term[]): RegExp =>
  new RegExp(terms.map((term) => `(?:${alternatives(term)})`).join(BETWEEN_TERMS), "i");

/** Matches the term at the start of a word, or of a hump. */
export const mentionOf = (term: Term): RegExp => new RegExp(`(?<![a-z])(?:${alternatives(term)})`, "i");

/** The positions of the matching documents, best first. Equal matches keep the documents' own order. */
export function rank(
  terms: Term[],
  documents: readonly SearchDocument[],
  index: WordIndex,
  asksForTool: boolean,
): number[] {
  const scores = new Float32Array(documents.length);
  const coverage = new Float32Array(documents.length);
  const termCounts = new Uint8Array(documents.length);
  const best = new Float32Array(documents.length);
  const matched: number[] = [];

  for (const term of terms) {
    const holders: number[] = [];
    for (const reading of term.readings) {
      for (const posting of postingsOf(reading, documents, index)) {
        const position = posting >> FIELD_BITS;
        const worth = (WORTH[posting & FIELD_MASK] as number) * reading.weight;
        if (best[position] === 0) holders.push(position);
        if (worth > (best[position] as number)) best[position] = worth;
      }
    }
    const rarity = term.emphasis * Math.log(1 + documents.length / (holders.length + 1)) ** 1.5;
    for (const position of holders) {
      const worth = best[position] as number;
      if ((termCounts[position] as number)++ === 0) matched.push(position);
      (scores[position] as number) += worth * rarity;
      (coverage[position] as number) += Math.min(1, 0.25 + worth * 0.75) * rarity;
      best[position] = 0;
    }
  }

  const phrase = terms.length > 1 ? phraseOf(terms) : undefined;
  const bestCoverage = matched.reduce((most, position) => Math.max(most, coverage[position] as number), 0);
  const answers = matched.filter((position) => (coverage[position] as number) >= bestCoverage * LEAST_COVERAGE);
  for (const position of answers) {
    const document = documents[position] as SearchDocument;
    const together = phrase && termCounts[position] === terms.length ? phraseFactor(phrase, document, asksForTool) : 1;
    (scores[position] as number) *=
      ((coverage[position] as number) / bestCoverage) ** 2 * together * (document.deprecated ? DEPRECATED_SHARE : 1);
  }
  return answers.sort((a, b) => (scores[b] as number) - (scores[a] as number) || a - b);
}

function phraseFactor(phrase: RegExp, document: SearchDocument, asksForTool: boolean): number {
  if (hasInToolName(phrase, document)) return asksForTool ? 20 : 2.2;
  return hasInHeading(phrase, document) ? 2 : 1;
}
