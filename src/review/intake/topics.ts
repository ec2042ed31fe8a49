import { getOwnProperty } from "../../formats/json-value.ts";
import type { Taxonomy } from "../../formats/types.ts";
import { meaningKey, readVocabulary, type Vocabulary } from "../../search/vocabulary.ts";
import { splitHumps, wordsOf } from "../../search/words.ts";

const LONGEST_PHRASE = 3;
const MAX_TAGS = 4;
const MAX_CATEGORIES = 2;
/** How much a topic gains when a text has its own name or one of its products, where an everyday word gives up to 1. */
const NAMED = 3;
/** One everyday word in a description is chance. Two are enough, and so is the topic's name. */
const MIN_SCORE = 1.5;
const WEIGHTS = { name: 2, description: 1, tools: 0.3 };

type Texts = Record<keyof typeof WEIGHTS, string>;

/** Every run of up to three words, as the vocabulary spells it, and each word in the singular too. */
function phrasesOf(text: string, { synonyms }: Vocabulary): Set<string> {
  const words = wordsOf(text);
  const runs = words.flatMap((word, at) => [
    [word.replace(/s$/, "")],
    ...Array.from({ length: LONGEST_PHRASE }, (_, extra) => words.slice(at, at + extra + 1)),
  ]);
  return new Set(runs.flatMap((run) => [run, ...(synonyms.get(run.join(" ")) ?? [])]).map(meaningKey));
}

const best = (scores: [string, number][], count: number, least: number): string[] => {
  const ranked = scores.toSorted(([, a], [, b]) => b - a);
  const floor = Math.max(least, (ranked[0]?.[1] ?? 0) / 3);
  return ranked.slice(0, count).flatMap(([topic, score]) => (score >= floor ? topic : []));
};

/** Makes a function that picks an entry's tags and categories, by the words that lead a search to each. */
export function topicPicker(taxonomy: Taxonomy): (texts: Texts) => { tags: string[]; categories: string[] } {
  const vocabulary = readVocabulary(taxonomy);
  const tags = Object.keys(taxonomy.tags ?? {});
  const categories = Object.keys(taxonomy.categories);
  const byName = new Map([...tags, ...categories].map((topic) => [meaningKey(wordsOf(topic)), topic]));

  function scoresOf(weightedTexts: [string, number][]): Map<string, number> {
    const scores = new Map<string, number>();
    const add = (topic: string, score: number) => scores.set(topic, (scores.get(topic) ?? 0) + score);
    for (const [text, weight] of weightedTexts) {
      for (const phrase of phrasesOf(text, vocabulary)) {
        const named = byName.get(phrase);
        if (named) add(named, weight * NAMED);
        const { topics = [], isProduct = false } = vocabulary.meanings.get(phrase) ?? {};
        for (const topic of topics) if (topic !== named) add(topic, (weight * (isProduct ? NAMED : 1)) / topics.length);
      }
    }
    return scores;
  }

  return ({ name, description, tools }) => {
    const scores = scoresOf([
      [name, WEIGHTS.name],
      [description, WEIGHTS.description],
      [splitHumps(tools), WEIGHTS.tools],
    ]);
    const scoreOf = (topic: string) => scores.get(topic) ?? 0;
    const chosen = best(
      tags.map((tag) => [tag, scoreOf(tag)]),
      MAX_TAGS,
      MIN_SCORE,
    );
    const throughTags = (category: string) =>
      chosen.reduce(
        (sum, tag) => sum + (getOwnProperty(taxonomy.category_tags, category)?.includes(tag) ? scoreOf(tag) : 0),
        0,
      );
    const categoryScores = categories.map((one): [string, number] => [one, scoreOf(one) + throughTags(one)]);
    return { tags: chosen, categories: best(categoryScores, MAX_CATEGORIES, MIN_SCORE) };
  };
}
