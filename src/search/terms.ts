import {
  ACTION_WORDS,
  DETERMINERS,
  FILLER_WORDS,
  isCommonWord,
  NOUNS_USED_AS_VERBS,
  PREPOSITIONS,
  toolVerbsFor,
} from "./english.ts";
import { type ReadWord, readWord, WEIGHT } from "./readings.ts";
import type { Lexicon } from "./spelling.ts";
import { meaningKey } from "./vocabulary.ts";
import type { WordIndex } from "./word-index.ts";
import { splitHumps, wordsOf } from "./words.ts";

/** One word of what the user asks for. */
export interface Term extends ReadWord {
  /** It says what is done, and not what to. */
  isAction: boolean;
  /** It is among the commonest words of English, which have many senses. */
  isCommon: boolean;
  /** It follows the query's subject and a preposition. */
  isDetail: boolean;
  /** How many words share its meaning: two for "pull request". */
  phraseLength: number;
}

export interface Query {
  terms: Term[];
  /** The query with its typing mistakes fixed, if it had any. */
  corrected?: string;
  /** It is written as a tool's name is: `create_issue`, `searchNotes` or `files.read`. */
  isToolName: boolean;
}

const TOOL_NAME = /^(?=\S*$)\S*?(_|[a-z][A-Z]|\w[./]\w)/;
const MAX_WORDS = 32;
const LONGEST_PHRASE = 4;

/** `searchNotes` is two words and `YouTube` one, which shows in whether entries write it as one. */
function typedWords(text: string, { index, vocabulary }: Lexicon): string[] {
  const isOneWord = (word: string) =>
    vocabulary.meanings.has(word.toLowerCase()) || (/^[A-Z]/.test(word) && index.frequency(word.toLowerCase()) > 0);
  const spaced = text.slice(0, 1000).replace(/[A-Za-z0-9]+/g, (word) => (isOneWord(word) ? word : splitHumps(word)));
  return wordsOf(spaced).slice(0, MAX_WORDS);
}

export function parseQuery(text: string, lexicon: Lexicon): Query {
  const typed = typedWords(text, lexicon);
  const isToolName = TOOL_NAME.test(text);
  const keepsFiller = isToolName || typed.every((word) => FILLER_WORDS.has(word));
  const isFiller = (word: string) => !keepsFiller && FILLER_WORDS.has(word);
  const first = typed.findIndex((word) => !isFiller(word));

  const terms = typed.map((word, at): Term => {
    if (isFiller(word))
      return { word, readings: [], isAction: false, isCommon: true, isDetail: false, phraseLength: 1 };
    const read = readWord(word, lexicon, at < typed.length - 1 ? "earlier" : at === first ? "only" : "last");
    const hasObject = DETERMINERS.has(typed[at + 1] ?? "");
    const mayBeVerb = at < typed.length - 1 && (at === first || hasObject || /^(to|and)$/.test(typed[at - 1] ?? ""));
    if (mayBeVerb)
      read.readings.push(...toolVerbsFor(read.word).map((verb) => ({ words: [verb], weight: WEIGHT.verb })));
    const isNounAsVerb = hasObject && NOUNS_USED_AS_VERBS.has(read.word);
    return {
      ...read,
      meaning: isNounAsVerb ? undefined : read.meaning,
      isAction: isNounAsVerb || (mayBeVerb && ACTION_WORDS.has(read.word)),
      isCommon: isCommonWord(read.word),
      isDetail: false,
      phraseLength: 1,
    };
  });

  addPhraseReadings(terms, lexicon);
  applyPhraseMeanings(terms, lexicon);
  markDetails(terms);
  const wasCorrected = terms.some(({ word }, at) => word !== typed[at]);
  return {
    terms: terms.filter(({ word, meaning }) => meaning || !isFiller(word)),
    corrected: wasCorrected ? terms.map(({ word }) => word).join(" ") : undefined,
    isToolName,
  };
}

/** Each run of neighbouring terms, the longest first. */
function* phrasesIn(terms: Term[]): Generator<Term[]> {
  for (let length = LONGEST_PHRASE; length > 1; length--) {
    for (let start = 0; start + length <= terms.length; start++) yield terms.slice(start, start + length);
  }
}

const asOneWord = (words: string[], index: WordIndex): string[][] =>
  index.frequency(words.join("")) > 0 ? [[words.join("")]] : [];

/** A phrase may be one word elsewhere ("home assistant"), or have a synonym, and that answers for all of its words. */
function addPhraseReadings(terms: Term[], { index, vocabulary }: Lexicon): void {
  for (const phrase of phrasesIn(terms)) {
    const typed = phrase.map(({ word }) => word);
    for (const words of [...asOneWord(typed, index), ...(vocabulary.synonyms.get(typed.join(" ")) ?? [])]) {
      for (const term of phrase) term.readings.push({ words, weight: WEIGHT.synonym });
    }
  }
}

/** A phrase's meaning replaces those of its words: a "credit card" is not on a kanban board. */
function applyPhraseMeanings(terms: Term[], { vocabulary }: Lexicon): void {
  for (const phrase of phrasesIn(terms)) {
    const words = phrase.map(({ word }) => word);
    if (DETERMINERS.has(words.at(-1) ?? "") || phrase.some(({ phraseLength }) => phraseLength > 1)) continue;
    const meaning = vocabulary.meanings.get(meaningKey(words));
    if (!meaning) continue;
    const telling = phrase.filter(({ word }) => !FILLER_WORDS.has(word));
    const members = telling.length > 0 ? telling : phrase;
    for (const term of members) {
      Object.assign(term, { meaning, phraseLength: members.length, isCommon: false, isAction: false });
    }
  }
}

function markDetails(terms: Term[]): void {
  const subject = terms.findIndex(({ meaning, isAction }) => meaning && !isAction);
  const preposition = terms.findIndex(({ word }, at) => subject >= 0 && at > subject && PREPOSITIONS.has(word));
  if (preposition >= 0) for (const term of terms.slice(preposition)) term.isDetail = true;
}
