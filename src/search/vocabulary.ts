import { stemmer } from "stemmer";
import type { Taxonomy } from "../formats/types.ts";
import { DETERMINERS } from "./english.ts";
import { wordsOf } from "./words.ts";

/** The parts of the taxonomy that search reads. An index carries them too. */
export type WordLists = Pick<Taxonomy, "synonyms" | "everyday_words" | "products">;

export const wordListsOf = ({ synonyms = [], everyday_words, products }: WordLists): WordLists => ({
  synonyms,
  ...(everyday_words && { everyday_words }),
  ...(products && { products }),
});

/** What a word or a phrase means. A topic is a tag or a category. */
export interface Meaning {
  topics: string[];
  /** An entry that does not name a product is no answer to it, however alike the two are. */
  isProduct: boolean;
}

export interface Vocabulary {
  /** Each synonym's words, joined by spaces, with the words of the others in its group. */
  synonyms: Map<string, string[][]>;
  /** By `meaningKey`. */
  meanings: Map<string, Meaning>;
  /** The single words among `meanings`, by their first character. */
  byInitial: Map<string, string[]>;
  /** Each topic's first everyday word, which is the one that tools use: "message" for chat. */
  mainWords: Map<string, string>;
}

/** One word stays as it is, since "marketing" and "market" share a stem. In a phrase, the stem is enough. */
export function meaningKey(words: string[]): string {
  if (words.length === 1) return words[0] as string;
  const kept = words.filter((word, at) => at === 0 || !DETERMINERS.has(word));
  return kept.map((word) => stemmer(word)).join(" ");
}

export function readVocabulary({ synonyms = [], everyday_words = {}, products = {} }: WordLists): Vocabulary {
  const vocabulary: Vocabulary = {
    synonyms: new Map(),
    meanings: new Map(),
    byInitial: new Map(),
    mainWords: new Map(),
  };
  for (const group of synonyms) {
    const phrases = group.map(wordsOf);
    for (const phrase of phrases) {
      const others = phrases.filter((other) => other !== phrase);
      vocabulary.synonyms.set(phrase.join(" "), others);
    }
  }
  for (const lists of [products, everyday_words]) {
    for (const [topic, phrases] of Object.entries(lists)) {
      const isProduct = lists === products;
      if (!isProduct) vocabulary.mainWords.set(topic, wordsOf(phrases[0] ?? "").join(" "));
      for (const phrase of phrases) {
        const key = meaningKey(wordsOf(phrase));
        const meaning = vocabulary.meanings.get(key) ?? { topics: [], isProduct };
        meaning.topics.push(topic);
        vocabulary.meanings.set(key, meaning);
      }
    }
  }
  for (const key of vocabulary.meanings.keys()) {
    if (key.includes(" ")) continue;
    if (!vocabulary.byInitial.get(key.charAt(0))?.push(key)) vocabulary.byInitial.set(key.charAt(0), [key]);
  }
  return vocabulary;
}
