import { byCodeUnit } from "../../findings/text.ts";
import type { Release } from "../../formats/types.ts";
import type { CatalogEntry } from "../load.ts";
import { withAllChanges } from "./releases.ts";

/** An entry that was listed, or with a `release`, one that changed. */
export interface NewsItem {
  name: string;
  at: string;
  release?: Pick<Release, "version" | "bump" | "changes">;
}

/** Newest first. Only a history has dates, so an entry that no run has seen makes no news. */
export function newsOf(entries: CatalogEntry[]): NewsItem[] {
  const items = entries.flatMap(({ manifest: { name }, history }): NewsItem[] => {
    if (!history) return [];
    const changed = withAllChanges(history.releases)
      .slice(1)
      .filter(({ changes }) => changes.length > 0);
    return [
      { name, at: history.first_seen_at },
      ...changed.map(({ released_at, version, bump, changes }) => ({
        name,
        at: released_at,
        release: { version, bump, changes },
      })),
    ];
  });
  return items.sort((a, b) => byCodeUnit(b.at, a.at) || byCodeUnit(a.name, b.name));
}
