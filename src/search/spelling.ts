// The known words that a typed word may stand for: its other forms, its completions and its correction.
import { distance } from "fastest-levenshtein";
import { stemmer } from "stemmer";
import type { Vocabulary } from "./vocabulary.ts";
import { FIELD, LETTER, type WordIndex } from "./word-index.ts";

const MAX_COMPLETIONS = 12;
const LONGEST_WORD = 40;

export interface Lexicon {
  index: WordIndex;
  vocabulary: Vocabulary;
}

/** The words of the documents and of the vocabulary that start so. */
function wordsStartingWith(prefix: string, { index, vocabulary }: Lexicon): string[] {
  const everyday = (vocabulary.byInitial.get(prefix.charAt(0)) ?? []).filter((word) => word.startsWith(prefix));
  return [...new Set([...index.wordsStartingWith(prefix), ...everyday])];
}

export const singular = (word: string): string => word.replace(/ies$/, "y").replace(/s$/, "");

export function otherFormsOf(word: string, lexicon: Lexicon): string[] {
  if (word.length < 3) return [];
  const stem = stemmer(word);
  const start = stem.length > 3 ? stem.slice(0, -1) : stem;
  const forms = wordsStartingWith(start, lexicon).filter((other) => other !== word && stemmer(other) === stem);
  // The stemmer takes "news" for the plural of "new".
  return forms.filter((other) => other !== "news" && word !== "news");
}

/** The commonest first. */
export const completionsOf = (word: string, lexicon: Lexicon): string[] =>
  wordsStartingWith(word, lexicon)
    .filter((other) => other !== word)
    .sort((a, b) => lexicon.index.frequency(b) - lexicon.index.frequency(a))
    .slice(0, MAX_COMPLETIONS);

const sortedLetters = (word: string): string => [...word].sort().join("");

/** The likeliest word behind a typing mistake. People seldom miss the first letter, so those words are tried first. */
export function correctionOf(word: string, lexicon: Lexicon): string | undefined {
  if (word.length < 4 || /^\d/.test(word)) return undefined;
  const { index } = lexicon;
  const letters = sortedLetters(word);

  function bestAmong(candidates: Iterable<string>, maxMistakes: number): string | undefined {
    let best: { candidate: string; cost: number } | undefined;
    for (const candidate of candidates) {
      if (Math.abs(candidate.length - word.length) > maxMistakes) continue;
      let mistakes = distance(word, candidate);
      // Two letters swapped are one mistake.
      if (mistakes === 2 && sortedLetters(candidate) === letters) mistakes = 1;
      if (mistakes > maxMistakes || (mistakes === 3 && !candidate.startsWith(word.slice(0, 4)))) continue;
      // An unknown product is often two letters away from some word, so only a name is worth such a guess.
      if (mistakes > 1 && word.length < 9 && !index.isInField(candidate, FIELD.name)) continue;
      // People drop a letter more often than they add one.
      const cost =
        mistakes - Math.log10(index.frequency(candidate) || 1) * 0.4 - (candidate.length > word.length ? 0.3 : 0);
      if (!best || cost < best.cost) best = { candidate, cost };
    }
    return best?.candidate;
  }
  const allowed = word.length < 7 ? 1 : word.length < 9 ? 2 : 3;
  const best = bestAmong(wordsStartingWith(word.charAt(0), lexicon), allowed);
  if (best || word.length < 6 || word.length > LONGEST_WORD) return best;
  return bestAmong(index.wordsMatching(`${LETTER}{0,2}${word.slice(1)}`), 1);
}

/** `googlemaps`, where entries write two words. */
export function splitsOf(word: string, { index }: Lexicon): string[][] {
  const splits = Array.from({ length: Math.max(0, word.length - 5) }, (_, at) => [
    word.slice(0, at + 3),
    word.slice(at + 3),
  ]);
  return splits.filter((words) => words.every((part) => index.frequency(part) > 0));
}
