// Which servers do the same job. It is worked out from names, tags and categories, so a new entry needs no list.
import type { SearchDocument } from "../../src/search/documents.ts";
import { byTag, servers } from "./catalog.ts";

const SHOWN = 3;
/** Only the soundest of each group are compared, which keeps the build linear. */
const CANDIDATES_PER_GROUP = 24;
const MIN_LIKENESS = 0.72;

/** "github" for "github-hosted": most names start with the product. */
const productOf = ({ name }: SearchDocument): string => name.replace(/^(mcp-|server-)+/, "").split("-")[0] ?? name;

const byProduct = new Map<string, SearchDocument[]>();
for (const server of servers) {
  const product = productOf(server);
  if (!byProduct.get(product)?.push(server)) byProduct.set(product, [server]);
}

/** The share of their tags that both have, plus a bonus for the same main tag and for the same product. */
function likeness(one: SearchDocument, other: SearchDocument): number {
  const shared = one.tags.filter((tag) => other.tags.includes(tag));
  if (shared.length === 0 || !one.categories.some((category) => other.categories.includes(category))) return 0;
  const mainTagsShared = [one, other].filter(({ tags: [main = ""] }) => shared.includes(main)).length;
  const overlap = shared.length / (one.tags.length + other.tags.length - shared.length);
  return overlap + 0.2 * mainTagsShared + (productOf(one) === productOf(other) ? 0.5 : 0);
}

/** The closest first. A retired server counts only among those for its own product. */
export function alternativesTo(server: SearchDocument): SearchDocument[] {
  const groups = [byProduct.get(productOf(server)), ...server.tags.map((tag) => byTag.get(tag))];
  const candidates = new Set(groups.flatMap((group) => group?.slice(0, CANDIDATES_PER_GROUP) ?? []));
  return [...candidates]
    .filter((other) => other !== server && !other.withdrawn)
    .filter((other) => !other.deprecated || productOf(other) === productOf(server))
    .map((other) => ({ other, score: likeness(server, other) }))
    .filter(({ score }) => score >= MIN_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .slice(0, SHOWN)
    .map(({ other }) => other);
}
