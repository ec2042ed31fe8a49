import type { SearchDocument } from "./documents.ts";
import { type Collection, hasInHeading, hasInToolName, topicMatches, wordMatches } from "./matching.ts";
import { phrasePattern } from "./patterns.ts";
import type { Query, Term } from "./terms.ts";
import { emphasisOf, importanceOf, rarityOf, topicWeightOf } from "./weights.ts";

/** A document fits when it answers this share of the query. */
const MIN_FIT = 0.45;
/** But it does not when it is this far behind the best one, both in what it answers and in its score. */
const FAR_BEHIND = { answered: 0.7, score: 0.1 };
/** An entry whose tags are about something else probably uses the word in another sense. */
const OTHER_SENSE_SHARE = 0.55;
const DEPRECATED_SHARE = 0.05;

interface Candidate {
  document: SearchDocument;
  position: number;
  score: number;
  /** The importance of the terms that it answers. */
  answered: number;
  /** How many of the terms it says itself, and how many of the products among them. */
  termCount: number;
  productCount: number;
  /** It answers more than the query's verb. */
  hasSubject: boolean;
}

export interface Ranking {
  /** The best first. Equal matches keep the documents' own order. */
  fitting: SearchDocument[];
  /** Those that match too little of the query to be an answer. There are many, so they are ordered on demand. */
  weak(): SearchDocument[];
  /** The terms that no document has. */
  unmatched: Term[];
}

function gatherCandidates(terms: Term[], collection: Collection) {
  const { documents } = collection;
  const byPosition = new Array<Candidate | undefined>(documents.length);
  const candidates: Candidate[] = [];
  const unmatched: Term[] = [];
  let totalImportance = 0;

  function newCandidate(position: number): Candidate {
    const document = documents[position] as SearchDocument;
    const candidate = { document, position, score: 0, answered: 0, termCount: 0, productCount: 0, hasSubject: false };
    byPosition[position] = candidate;
    candidates.push(candidate);
    return candidate;
  }

  for (const term of terms) {
    const byWord = wordMatches(term, collection);
    const byTopic = topicMatches(term, collection);
    const positions = byWord.positions.concat(byTopic.positions.filter((position) => !byWord.worth[position]));
    if (positions.length === 0) unmatched.push(term);

    const importance = importanceOf(term, byTopic.positions.length > 0);
    totalImportance += importance;
    const emphasis = emphasisOf(term);
    const rarity = rarityOf(byWord.positions.length, documents.length);
    const topicWeight = topicWeightOf(term, documents.length);
    const isProduct = term.meaning?.isProduct;

    for (const position of positions) {
      const candidate = byPosition[position] ?? newCandidate(position);
      const { tags, categories } = candidate.document;
      const wordWorth = byWord.worth[position] as number;
      const wordCertainty = byWord.certainty[position] as number;
      const topicWorth = byTopic.worth[position] ?? 0;
      const isOtherSense = isProduct === false && !topicWorth && tags.length > 0 && categories.length > 0;
      const share = isOtherSense ? OTHER_SENSE_SHARE : 1;
      candidate.score += emphasis * (wordWorth * rarity * share + topicWorth * topicWeight);
      candidate.answered += importance * Math.max(wordCertainty * share, byTopic.certainty[position] ?? 0);
      if (wordWorth > 0) candidate.termCount++;
      if (isProduct && wordCertainty > 0.5) candidate.productCount++;
      if (!term.isAction) candidate.hasSubject = true;
    }
  }
  return { candidates, unmatched, totalImportance };
}

export function rank({ terms, isToolName }: Query, collection: Collection): Ranking {
  const { candidates, unmatched, totalImportance } = gatherCandidates(terms, collection);
  const phrase = terms.length > 1 ? phrasePattern(terms) : undefined;
  const productCount = terms.filter(({ meaning }) => meaning?.isProduct).length;
  const needsSubject = terms.some(({ isAction }) => !isAction);
  const matching = needsSubject ? candidates.filter(({ hasSubject }) => hasSubject) : candidates;

  const best = { answered: 0, score: 0 };
  for (const candidate of matching) {
    const { document, answered, termCount } = candidate;
    const fit = answered / totalImportance;
    const together = phrase && termCount === terms.length ? phraseFactor(phrase, document, isToolName) : 1;
    candidate.score *= fit * Math.sqrt(fit) * (document.deprecated ? DEPRECATED_SHARE : 1);
    best.answered = Math.max(best.answered, answered);
    best.score = Math.max(best.score, candidate.score);
    candidate.score *= together;
  }

  const fits = ({ answered, score, productCount: named }: Candidate) =>
    answered >= totalImportance * MIN_FIT &&
    named === productCount &&
    (answered >= best.answered * FAR_BEHIND.answered || score >= best.score * FAR_BEHIND.score);
  return {
    fitting: bestFirst(matching.filter(fits)),
    weak: () => bestFirst(matching.filter((candidate) => !fits(candidate))),
    unmatched,
  };
}

const bestFirst = (candidates: Candidate[]): SearchDocument[] =>
  candidates.sort((a, b) => b.score - a.score || a.position - b.position).map(({ document }) => document);

/** Words that stand together, as typed, say more than the same words apart. */
function phraseFactor(phrase: RegExp, document: SearchDocument, isToolName: boolean): number {
  if (hasInToolName(phrase, document)) return isToolName ? 20 : 2.2;
  return hasInHeading(phrase, document) ? 2 : 1;
}
