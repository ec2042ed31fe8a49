import { summariseChanges } from "../../contract/diff-text.ts";
import { byCodeUnit } from "../../findings/text.ts";
import type { RegistrySettings } from "../../formats/settings.ts";
import { DAY_MS } from "../../formats/time.ts";
import type { DownloadCount, Taxonomy } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { passRate } from "../history.ts";
import type { Catalog } from "../load.ts";
import type { NewsItem } from "./news.ts";

/** What the pages need to know across servers, beyond the index. With it, no page reads more than one server's file. */
export interface Outline {
  settings: RegistrySettings;
  taxonomy: Taxonomy;
  /** The newest check in the registry. Pages count days back from it, never from the clock. */
  asOf?: string;
  /** For each period, the mean pass rate of the servers that were checked in it. */
  passRates: { days: number; rate?: number }[];
  highlights: Record<"added" | "changed" | "popular" | "trending", Highlight[]>;
}

export interface Highlight {
  name: string;
  at?: string;
  change?: string;
  isBreaking?: boolean;
  downloads?: number;
  /** Downloads over those of a week before, less one. */
  growth?: number;
}

const PERIODS = [30, 60, 90];
const HIGHLIGHTS = 6;
const WEEK = 7 * DAY_MS;
/** Below this many downloads a week, growth is noise. */
const TREND_FLOOR = 100;

export function outlineOf({ settings, taxonomy, entries }: Catalog, news: NewsItem[]): Outline {
  const checks = entries.flatMap(({ history }) => history?.runs.at(-1)?.at ?? []);
  const asOf = checks.sort(byCodeUnit).at(-1);
  const current = entries.filter(
    ({ manifest: { deprecated, withdrawn }, history }) =>
      !deprecated && !withdrawalOf({ withdrawn, advisories: history?.advisories }),
  );
  const currentNames = new Set(current.map(({ manifest }) => manifest.name));
  const top = (items: Highlight[]) => {
    const shown = new Map<string, Highlight>();
    for (const item of items) if (currentNames.has(item.name) && !shown.has(item.name)) shown.set(item.name, item);
    return [...shown.values()].slice(0, HIGHLIGHTS);
  };
  const counted = current.flatMap(({ manifest: { name }, history }) => {
    const downloads = history?.downloads?.at(-1)?.weekly;
    return downloads ? { name, downloads, growth: growthOf(history?.downloads ?? []) } : [];
  });
  const changes = news.flatMap(({ name, at, release }) =>
    release ? { name, at, change: summariseChanges(release.changes), isBreaking: release.bump === "major" } : [],
  );
  return {
    settings,
    taxonomy,
    asOf,
    passRates: PERIODS.map((days) => {
      const now = new Date(asOf ?? 0);
      const rates = entries.flatMap(({ history }) => (history && passRate(history, days, now)) ?? []);
      return { days, rate: rates.length > 0 ? rates.reduce((sum, rate) => sum + rate) / rates.length : undefined };
    }),
    highlights: {
      added: top(news.filter(({ release }) => !release)),
      changed: top(changes),
      popular: top(counted.toSorted((a, b) => b.downloads - a.downloads)),
      trending: top(counted.filter(({ growth }) => growth > 0).sort((a, b) => b.growth - a.growth)),
    },
  };
}

function growthOf(counts: DownloadCount[]): number {
  const last = counts.at(-1);
  const before = last && counts.findLast(({ date }) => Date.parse(last.date) - Date.parse(date) >= WEEK);
  return last && before && before.weekly >= TREND_FLOOR ? last.weekly / before.weekly - 1 : 0;
}
