// How well each document answers one term.
import type { SearchDocument } from "./documents.ts";
import { wordsPattern } from "./patterns.ts";
import type { Reading } from "./readings.ts";
import type { Lexicon } from "./spelling.ts";
import type { Term } from "./terms.ts";
import type { TopicIndex } from "./topics.ts";
import { FIELD, FIELD_BITS, FIELD_MASK } from "./word-index.ts";

export interface Collection extends Lexicon {
  documents: readonly SearchDocument[];
  topics: TopicIndex;
}

/** The documents that match a term. The arrays are by a document's position, and hold 0 for the others. */
class Matches {
  readonly positions: number[] = [];
  /** What the match adds to the document's score. */
  readonly worth: Float32Array;
  /** How sure it is that the document is about the term, up to 1. */
  readonly certainty: Float32Array;

  constructor(documentCount: number) {
    this.worth = new Float32Array(documentCount);
    this.certainty = new Float32Array(documentCount);
  }

  /** Keeps each document's best match. */
  add(position: number, worth: number, certainty: number): void {
    const before = this.worth[position] as number;
    if (before === 0) this.positions.push(position);
    if (worth > before) this.worth[position] = worth;
    if (certainty > (this.certainty[position] as number)) this.certainty[position] = certainty;
  }
}

const HEADING = FIELD.name | FIELD.title | FIELD.description | FIELD.useCase | FIELD.label;
const TOPIC_WORTH = 3;
/** Above this many tools, a word in one of them counts for less and less. */
const FEW_TOOLS = 20;

/** What a word is worth, for each set of fields that it stands in. */
const WORTH = Array.from({ length: FIELD_MASK + 1 }, (_, fields) => {
  const worthIn = (field: number, worth: number) => (fields & field ? worth : 0);
  return {
    inHeading:
      Math.max(worthIn(FIELD.name, 3), worthIn(FIELD.title, 2.5)) +
      Math.min(2.2, worthIn(FIELD.description, 1.6) + worthIn(FIELD.useCase, 1.6)) +
      worthIn(FIELD.label, 1),
    inTools: worthIn(FIELD.toolName, 1.2) + worthIn(FIELD.toolSummary, 0.3),
  };
});

function worthOf(fields: number, { tools }: SearchDocument): number {
  const { inHeading, inTools } = WORTH[fields] as (typeof WORTH)[number];
  return inHeading + (tools.length > FEW_TOOLS ? inTools * Math.sqrt(FEW_TOOLS / tools.length) : inTools);
}

const certaintyOf = (fields: number): number => (fields & HEADING ? 1 : fields & FIELD.toolName ? 0.7 : 0.5);

export const hasInHeading = (pattern: RegExp, { name, display_name, description, use_cases }: SearchDocument) =>
  pattern.test(name) ||
  pattern.test(display_name) ||
  pattern.test(description) ||
  !!use_cases?.some((useCase) => pattern.test(useCase));

export const hasInToolName = (pattern: RegExp, { tools }: SearchDocument): boolean =>
  tools.some((tool) => pattern.test(tool[0]));

/** A reading of several words is looked for as a phrase, in the documents that have its rarest word. */
function postingsOf({ words }: Reading, { documents, index }: Collection): number[] {
  const [rarest = []] = words.map((word) => index.postingsOf(word)).sort((a, b) => a.length - b.length);
  if (words.length === 1) return rarest;
  const phrase = wordsPattern(words);
  return rarest.filter((posting) => {
    const document = documents[posting >> FIELD_BITS] as SearchDocument;
    return hasInHeading(phrase, document) || hasInToolName(phrase, document);
  });
}

/** The documents that say the term. */
export function wordMatches({ readings }: Term, collection: Collection): Matches {
  const matches = new Matches(collection.documents.length);
  for (const reading of readings) {
    const certainty = Math.min(1, reading.weight * 1.25);
    for (const posting of postingsOf(reading, collection)) {
      const position = posting >> FIELD_BITS;
      const worth = worthOf(posting & FIELD_MASK, collection.documents[position] as SearchDocument);
      matches.add(position, worth * reading.weight, certaintyOf(posting) * certainty);
    }
  }
  return matches;
}

/** The documents that have a tag or category that the term leads to. */
export function topicMatches({ meaning }: Term, { documents, index, topics, vocabulary }: Collection): Matches {
  const matches = new Matches(meaning ? documents.length : 0);
  for (const topic of meaning?.topics ?? []) {
    const members = topics.get(topic);
    members?.forEach((share, position) => {
      matches.add(position, TOPIC_WORTH * share, Math.min(1, share * 1.3));
    });
    // What has no category, such as a tool, shows its topic by using the topic's main word.
    for (const posting of index.postingsOf(vocabulary.mainWords.get(topic) ?? "")) {
      const position = posting >> FIELD_BITS;
      if (!(posting & HEADING) || documents[position]?.categories.length) continue;
      matches.add(position, TOPIC_WORTH * (members?.get(position) ?? 0) + (posting & FIELD.name ? 1.5 : 0.8), 0.8);
    }
  }
  return matches;
}
