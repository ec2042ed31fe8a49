import { ADAPTERS } from "../ecosystems/adapters.ts";
import { byCodeUnit } from "../findings/text.ts";
import type { SearchDocument } from "./documents.ts";

/** The best first. */
export const HEALTH_STATES = ["passing", "auth_required", "unchecked", "drifted", "failing"] as const;
export const TIERS = ["official", "verified", "community"] as const;
export const RUNTIMES = [...Object.values(ADAPTERS).map(({ runtime }) => runtime.id), "remote", "other"];

/** Every filter that is set must hold. An empty one is not set. */
export interface Filters {
  kind?: string;
  category?: string;
  tag?: string;
  tier?: string;
  transport?: string;
  runtime?: string;
  health?: string;
  needs?: string;
  noCredentials?: boolean;
  /** `none` keeps the servers that need no network. */
  network?: string;
}

export const passesFilters = (document: SearchDocument, filters: Filters): boolean =>
  (!filters.kind || document.kind === filters.kind) &&
  (!filters.category || document.categories.includes(filters.category)) &&
  (!filters.tag || document.tags.includes(filters.tag)) &&
  (!filters.tier || document.tier === filters.tier) &&
  (!filters.transport || document.transports.some((transport) => transport === filters.transport)) &&
  (!filters.runtime || document.runtime === filters.runtime) &&
  (!filters.health || document.health === filters.health) &&
  (!filters.needs || (document.needs ?? "nothing") === filters.needs) &&
  (filters.network !== "none" || document.no_network === true) &&
  (!filters.noCredentials || !document.needs_credentials);

type Order = (a: SearchDocument, b: SearchDocument) => number;

const healthRank = ({ health = "unchecked" }: SearchDocument): number => HEALTH_STATES.indexOf(health);
const tierRank = ({ tier = "community" }: SearchDocument): number => TIERS.indexOf(tier);

const byDownloads: Order = (a, b) => (b.weekly_downloads ?? 0) - (a.weekly_downloads ?? 0);

/** The order among equal matches, and of the whole catalog when nothing is searched for. */
export const byStanding: Order = (a, b) =>
  Number(a.deprecated ?? false) - Number(b.deprecated ?? false) ||
  healthRank(a) - healthRank(b) ||
  tierRank(a) - tierRank(b) ||
  byDownloads(a, b) ||
  byCodeUnit(a.name, b.name);

export const SORTS = ["relevance", "name", "downloads", "validated", "tools", "tokens"] as const;
export type Sort = (typeof SORTS)[number];

/** Among equals in any of these, the better match stays first. */
export const ORDERS: Record<Exclude<Sort, "relevance">, Order> = {
  name: (a, b) => byCodeUnit(a.display_name.toLowerCase(), b.display_name.toLowerCase()),
  downloads: byDownloads,
  validated: (a, b) => byCodeUnit(b.last_validated_at ?? "", a.last_validated_at ?? ""),
  tools: (a, b) => b.tools.length - a.tools.length,
  tokens: (a, b) => (a.token_cost ?? Number.MAX_VALUE) - (b.token_cost ?? Number.MAX_VALUE),
};
