import { distance } from "fastest-levenshtein";
import { stemmer } from "stemmer";
import type { WordIndex } from "./word-index.ts";
import { ACTION_WORDS, FILLER_WORDS, isUnspaced, splitHumps, wordsOf } from "./words.ts";

/** One way in which a document may say a term: all of `words`, worth `weight` of the term as typed. */
export interface Reading {
  words: string[];
  weight: number;
}

/** One thing that the user asks for. */
export interface Term {
  readings: Reading[];
  /** How much of the query it is, beside its rarity. */
  emphasis: number;
}

const WEIGHT = { synonym: 0.9, plural: 0.95, derivation: 0.6, likelyCompletion: 0.8, completion: 0.45 };
const ACTION_EMPHASIS = 0.35;
const MAX_WORDS = 24;
const MAX_COMPLETIONS = 12;

const frequency = ({ postings }: WordIndex, word: string): number => postings.get(word)?.length ?? 0;
const sameInitial = ({ byInitial }: WordIndex, word: string): string[] => byInitial.get(word.charAt(0)) ?? [];

/** Each synonym's words, joined by spaces, with the words of the others in its group. */
export type Synonyms = Map<string, string[][]>;

export function readSynonyms(groups: readonly string[][]): Synonyms {
  return new Map(
    groups.flatMap((group) => {
      const phrases = group.map(wordsOf);
      return phrases.map((phrase) => [phrase.join(" "), phrases.filter((other) => other !== phrase)] as const);
    }),
  );
}

export function termsOf(query: string, index: WordIndex, synonyms: Synonyms): Term[] {
  const typed = typedWords(query, index);
  const terms = typed.map((word, at) => ({
    readings: readingsOf(word, index, synonyms, at === typed.length - 1),
    emphasis: at === 0 && ACTION_WORDS.has(word) ? ACTION_EMPHASIS : 1,
  }));

  // A phrase may be one word elsewhere ("home assistant"), or have a synonym, and that answers for all of its words.
  for (let start = 0; start < typed.length - 1; start++) {
    for (let end = start + 2; end <= Math.min(start + 3, typed.length); end++) {
      const phrase = typed.slice(start, end);
      const joined = frequency(index, phrase.join("")) > 0 ? [[phrase.join("")]] : [];
      for (const words of [...joined, ...(synonyms.get(phrase.join(" ")) ?? [])]) {
        for (const term of terms.slice(start, end)) term.readings.push({ words, weight: WEIGHT.synonym });
      }
    }
  }
  const telling = terms.filter((_, at) => !FILLER_WORDS.has(typed[at] ?? ""));
  return (telling.length > 0 ? telling : terms).filter(({ readings }) => readings.length > 0);
}

/** `searchNotes` is two words and `YouTube` one, which shows in whether entries write it as one. */
function typedWords(query: string, index: WordIndex): string[] {
  const isOneWord = (word: string) => /^[A-Z]/.test(word) && frequency(index, word.toLowerCase()) > 0;
  const spaced = query.slice(0, 1000).replace(/[A-Za-z0-9]+/g, (word) => (isOneWord(word) ? word : splitHumps(word)));
  return wordsOf(spaced).slice(0, MAX_WORDS);
}

function readingsOf(word: string, index: WordIndex, synonyms: Synonyms, isLast: boolean): Reading[] {
  if (isUnspaced(word)) {
    const holding = word.length > 1 ? [word] : [...index.postings.keys()].filter((pair) => pair.includes(word));
    return holding.map((pair) => ({ words: [pair], weight: 1 }));
  }
  const known = knownReadings(word, index, synonyms);
  const count = known.reduce((sum, { words: [first = ""] }) => sum + frequency(index, first), 0);
  const completions = isLast || count === 0 ? completionsOf(word, index) : [];
  const completed = completions.map((completion, rank) => {
    // A word that is far rarer than its commonest completion is still being typed.
    const isLikely = rank === 0 && frequency(index, completion) > count * 4;
    return { words: [completion], weight: isLikely ? WEIGHT.likelyCompletion : WEIGHT.completion };
  });
  if (count > 0 || completed.length > 0) return [...known, ...completed];

  const corrected = correctionOf(word, index);
  return corrected ? knownReadings(corrected, index, synonyms) : compoundOf(word, index);
}

const singular = (word: string): string => word.replace(/ies$/, "y").replace(/s$/, "");

function knownReadings(word: string, index: WordIndex, synonyms: Synonyms): Reading[] {
  const stem = stemmer(word);
  const start = stem.length > 3 ? stem.slice(0, -1) : stem;
  const inflections =
    word.length > 3
      ? sameInitial(index, word).filter((other) => other !== word && other.startsWith(start) && stemmer(other) === stem)
      : [];
  return [
    { words: [word], weight: 1 },
    ...inflections.map((other) => ({
      words: [other],
      weight: singular(other) === singular(word) ? WEIGHT.plural : WEIGHT.derivation,
    })),
    ...(synonyms.get(word) ?? synonyms.get(singular(word)) ?? []).map((words) => ({
      words,
      weight: WEIGHT.synonym,
    })),
  ];
}

const commonestFirst = (index: WordIndex) => (a: string, b: string) => frequency(index, b) - frequency(index, a);

const completionsOf = (word: string, index: WordIndex): string[] =>
  sameInitial(index, word)
    .filter((other) => other.length > word.length && other.startsWith(word))
    .sort(commonestFirst(index))
    .slice(0, MAX_COMPLETIONS);

const sortedLetters = (word: string): string => [...word].sort().join("");

/** The likeliest word behind a typing mistake. People seldom miss the first letter, so those words are tried first. */
function correctionOf(word: string, index: WordIndex): string | undefined {
  if (word.length < 4) return undefined;
  const allowed = word.length < 6 ? 1 : word.length < 9 ? 2 : 3;
  const letters = sortedLetters(word);

  function bestAmong(candidates: Iterable<string>, most: number): string | undefined {
    let best: { candidate: string; cost: number } | undefined;
    for (const candidate of candidates) {
      if (Math.abs(candidate.length - word.length) > most) continue;
      let slips = distance(word, candidate);
      // Two letters swapped are one slip.
      if (slips === 2 && sortedLetters(candidate) === letters) slips = 1;
      if (slips > most || (slips === 3 && !candidate.startsWith(word.slice(0, 4)))) continue;
      // People drop a letter more often than they add one.
      const cost = slips - Math.log10(frequency(index, candidate)) * 0.4 - (candidate.length > word.length ? 0.3 : 0);
      if (!best || cost < best.cost) best = { candidate, cost };
    }
    return best?.candidate;
  }
  return (
    bestAmong(sameInitial(index, word), allowed) ?? (word.length > 4 ? bestAmong(index.postings.keys(), 1) : undefined)
  );
}

/** `googlemaps`, where entries write two words. */
function compoundOf(word: string, index: WordIndex): Reading[] {
  const splits = Array.from({ length: Math.max(0, word.length - 5) }, (_, at) => [
    word.slice(0, at + 3),
    word.slice(at + 3),
  ]);
  return splits
    .filter((words) => words.every((part) => frequency(index, part) > 0))
    .map((words) => ({ words, weight: 1 }));
}
