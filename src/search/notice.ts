import type { SearchAnswer } from "./search.ts";

/** Tells the user which of their words were changed or dropped. It is empty when none was. */
export function searchNotice({ corrected, ignored, total }: SearchAnswer): string {
  const dropped = [...new Set(ignored)].map((word) => `"${word}"`);
  return [
    corrected && (total > 0 ? `Showing results for "${corrected}".` : `Searched for "${corrected}".`),
    dropped.length > 0 && `Searched without ${dropped.join(", ")}, which nothing here mentions.`,
  ]
    .filter(Boolean)
    .join(" ");
}
