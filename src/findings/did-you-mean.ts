import { distance } from "fastest-levenshtein";
import Fuse from "fuse.js";

const bare = (word: string): string => word.toLowerCase().replace(/[\s_.-]/g, "");

/** The known word that differs only in case or separators, which makes it the one right answer. */
export function sameWord(word: string, known: Iterable<string>): string | undefined {
  const wanted = bare(word);
  return [...known].find((candidate) => bare(candidate) === wanted);
}

const sortedLetters = (word: string): string => [...word].sort().join("");

/** Fuse also matches a few letters inside any word, such as "ai" in "email", and nobody meant that. */
function isNear(word: string, candidate: string): boolean {
  const [shorter = "", longer = ""] = [bare(word.slice(0, 64)), bare(candidate)].sort((a, b) => a.length - b.length);
  const isPart =
    shorter.length >= 3 && (longer.startsWith(shorter) || (shorter.length >= 4 && longer.includes(shorter)));
  return isPart || distance(shorter, longer) <= longer.length / 3 || sortedLetters(shorter) === sortedLetters(longer);
}

/** The known word that is most like this one. A lower `tolerance`, from 0 to 1, asks for a closer one. */
export function nearest(word: string, known: Iterable<string>, tolerance = 0.4): string | undefined {
  const words = [...known];
  const same = sameWord(word, words);
  if (same) return same;
  const matches = new Fuse(words, { threshold: tolerance, includeScore: true }).search(word.slice(0, 64), {
    limit: 20,
  });
  // Fuse scores a match inside a long word as well as a whole one, so length settles it.
  const cost = ({ item, score = 0 }: (typeof matches)[number]) =>
    score + Math.abs(item.length - word.length) / (4 * Math.max(item.length, word.length));
  return matches.filter(({ item }) => isNear(word, item)).sort((a, b) => cost(a) - cost(b))[0]?.item;
}

export function didYouMean(word: string, known: Iterable<string>): string | undefined {
  const match = nearest(word, known);
  return match && `Did you mean "${match}"?`;
}
