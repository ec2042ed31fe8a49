// How much each word of a query counts.
import type { Term } from "./terms.ts";

/** In ordering the results. "Problem" leads to a topic as "ticket" does, but it has more senses. */
export function emphasisOf({ isAction, isCommon, isDetail, meaning }: Term): number {
  if (isAction) return meaning && !isCommon ? 0.6 : 0.35;
  return (isCommon ? (meaning ? 0.8 : 0.55) : 1) * (isDetail ? 0.85 : 1);
}

/** In judging whether an entry fits at all. */
export function importanceOf(term: Term, isTopicListed: boolean): number {
  const { isAction, isCommon, isDetail, meaning, phraseLength } = term;
  if (isAction) return 0.2;
  if (!meaning) return isDetail ? 0.2 : isCommon ? 0.3 : 0.75;
  // A topic that no entry has, such as flights, is the best sign that nothing fits.
  if (!isTopicListed) return (isDetail ? 0.8 : 1.5) / Math.sqrt(phraseLength);
  return (isCommon ? 0.8 : 1) / Math.sqrt(phraseLength);
}

/** A word that few documents have says more. */
export const rarityOf = (matchCount: number, documentCount: number): number =>
  Math.log(1 + documentCount / (matchCount + 1)) ** 1.5;

/** A topic counts the same however many entries it has, but less when the word also leads to others. */
export function topicWeightOf({ meaning, phraseLength }: Term, documentCount: number): number {
  const topicCount = meaning?.topics.length ?? 1;
  return rarityOf(documentCount / 12, documentCount) / topicCount ** 0.25 / phraseLength ** 0.35;
}
