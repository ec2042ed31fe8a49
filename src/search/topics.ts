import type { SearchDocument } from "./documents.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** For each tag and category, the position of each document that has it, and how much it is about that, up to 1. */
export type TopicIndex = Map<string, Map<number, number>>;

const CATEGORY_SHARE = 0.5;

/** An entry's first tag says most about it, so that a long list of tags wins nothing. */
const tagShare = (place: number): number => Math.max(0.6, 1 - place * 0.1);

export function indexTopics(documents: readonly SearchDocument[], { meanings }: Vocabulary): TopicIndex {
  const topics: TopicIndex = new Map();
  function add(topic: string, position: number, share: number): void {
    const members = topics.get(topic) ?? new Map();
    topics.set(topic, members.set(position, Math.max(share, members.get(position) ?? 0)));
  }
  documents.forEach(({ tags, categories }, position) => {
    for (const category of categories) add(category, position, CATEGORY_SHARE);
    tags.forEach((tag, place) => {
      // What is tagged "slack" is about chat.
      const meaning = meanings.get(tag);
      for (const topic of [tag, ...(meaning?.isProduct ? meaning.topics : [])]) add(topic, position, tagShare(place));
    });
  });
  return topics;
}
