import { isRealWord } from "./english.ts";
import { completionsOf, correctionOf, type Lexicon, otherFormsOf, singular, splitsOf } from "./spelling.ts";
import { type Meaning, meaningKey } from "./vocabulary.ts";
import { FIELD, LETTER } from "./word-index.ts";
import { isUnspaced } from "./words.ts";

/** One way in which a document may say a word: all of `words`, worth `weight` of the word as typed. */
export interface Reading {
  words: string[];
  weight: number;
}

export interface ReadWord {
  /** As typed, unless that was a typing mistake. */
  word: string;
  readings: Reading[];
  meaning?: Meaning;
}

export const WEIGHT = { synonym: 0.9, plural: 0.95, derivation: 0.6, verb: 0.7, likelyEnding: 0.8, ending: 0.45 };

/** The word itself, its other forms and its synonyms, the closest first. */
function readAsWritten(word: string, lexicon: Lexicon): ReadWord {
  const { synonyms, meanings } = lexicon.vocabulary;
  const forms = otherFormsOf(word, lexicon).map((other) => ({
    words: [other],
    weight: singular(other) === singular(word) ? WEIGHT.plural : WEIGHT.derivation,
  }));
  const alike = (synonyms.get(word) ?? synonyms.get(singular(word)) ?? []).map((words) => ({
    words,
    weight: WEIGHT.synonym,
  }));
  const readings = [{ words: [word], weight: 1 }, ...forms, ...alike].sort((a, b) => b.weight - a.weight);
  // "Reconciling" means what "reconcile" does, but "product" does not mean "production".
  const sameSense = readings.filter(
    ({ words, weight }) => weight > WEIGHT.derivation || words.join().length <= word.length,
  );
  const meaning = sameSense.map(({ words }) => meanings.get(meaningKey(words))).find(Boolean);
  return { word, readings, meaning };
}

/** `place` is where the word stands in the query. Only the last one may still be unfinished. */
export function readWord(word: string, lexicon: Lexicon, place: "only" | "last" | "earlier"): ReadWord {
  const { index, vocabulary } = lexicon;
  if (isUnspaced(word)) {
    const pairs = word.length > 1 ? [word] : index.wordsMatching(`${LETTER}?${word}${LETTER}?`);
    return { word, readings: pairs.map((pair) => ({ words: [pair], weight: 1 })) };
  }
  const written = readAsWritten(word, lexicon);
  const count = written.readings.reduce((sum, { words: [first = ""] }) => sum + index.frequency(first), 0);
  const isKnown = count > 0 || written.meaning !== undefined;
  const isWhole = written.meaning !== undefined || isRealWord(word);
  if (place === "earlier" ? isKnown || isWhole : place === "last" && written.meaning) return written;

  // A real word is taken for the start of a name ("elastic"), and of nothing else ("car" for "card").
  const completions = completionsOf(word, lexicon).filter(
    (other) => !isWhole || (place === "only" && word.length < 3) || index.isInField(other, FIELD.name),
  );
  for (const [rank, completion] of completions.entries()) {
    // A word that is far rarer than its commonest completion is still being typed.
    const isLikely = rank === 0 && index.frequency(completion) > count * 4 && (place === "only" || !isWhole);
    written.readings.push({ words: [completion], weight: isLikely ? WEIGHT.likelyEnding : WEIGHT.ending });
  }
  if (isKnown || isWhole) return written;
  if (completions[0]) return { ...written, meaning: vocabulary.meanings.get(completions[0]) };

  const corrected = correctionOf(word, lexicon);
  if (corrected) return readAsWritten(corrected, lexicon);
  return { word, readings: [...written.readings, ...splitsOf(word, lexicon).map((words) => ({ words, weight: 1 }))] };
}
