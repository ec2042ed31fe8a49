import type { SearchDocument } from "../../src/search/documents.ts";
import { byCategory, byTag } from "./catalog.ts";

const SHOWN = 3;
/** Only the soundest of each group are weighed, which keeps the build linear. */
const WEIGHED = 24;

/** The servers that share most tags and categories with this one, a rare one counting for more. */
export function relatedTo({ name, tags, categories }: SearchDocument): SearchDocument[] {
  const groups = [...tags.map((tag) => byTag.get(tag)), ...categories.map((category) => byCategory.get(category))];
  const scores = new Map<SearchDocument, number>();
  for (const group of groups) {
    for (const other of group?.slice(0, WEIGHED) ?? []) {
      if (other.name === name || other.deprecated) continue;
      scores.set(other, (scores.get(other) ?? 0) + 1 / Math.sqrt(group?.length ?? 1));
    }
  }
  return [...scores]
    .sort((a, b) => b[1] - a[1])
    .slice(0, SHOWN)
    .map(([server]) => server);
}
