import { quoted } from "../../findings/text.ts";
import { skillDocument } from "../../search/documents.ts";
import { createSearch, type Search } from "../../search/search.ts";
import { type Skill, summaryOf } from "../../skills/skill.ts";
import { badRequest } from "./rest-errors.ts";
import type { Scan } from "./scan.ts";

export const PAGE = { usual: 50, most: 1000 };

const searches = new WeakMap<Scan, Search>();

function countIn(name: string, text: string | undefined, fallback: number, most = Number.MAX_SAFE_INTEGER): number {
  if (!text) return fallback;
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  const range = most === Number.MAX_SAFE_INTEGER ? "" : ` from 0 to ${most}`;
  throw badRequest(`"${name}" cannot be ${quoted(text)}`, `Give a whole number${range}.`);
}

function matching(scan: Scan, query: string): Skill[] {
  const all = [...scan.skills.values()];
  if (!query.trim()) return all;
  const documentOf = ({ definition }: Skill) => skillDocument({ ...summaryOf(definition), files: [], digest: "" });
  const search = searches.get(scan) ?? createSearch(all.map(documentOf));
  searches.set(scan, search);
  return search(query, { limit: all.length }).results.flatMap(({ document }) => scan.skills.get(document.name) ?? []);
}

/** By name, or the best match first. */
export function listSkills(scan: Scan, { q = "", category, ...page }: Record<string, string | undefined>): object {
  const limit = countIn("limit", page.limit, PAGE.usual, PAGE.most);
  const offset = countIn("offset", page.offset, 0);
  const found = matching(scan, q).filter(({ definition }) => !category || definition.category === category);
  const skills = found.slice(offset, offset + limit).map(({ definition }) => summaryOf(definition));
  return { skills, total: found.length, limit, offset };
}
