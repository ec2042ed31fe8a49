import { byCodeUnit } from "../findings/text.ts";
import { isObject } from "../formats/json-value.ts";

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  // JSON has no form for a `bigint`, which a TOML file may hold.
  if (typeof value === "bigint") return `${value}n`;
  if (!isObject(value)) return value;
  const keys = Object.keys(value).sort(byCodeUnit);
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
}

/** Compact JSON that is the same text for the same value, whatever the order of its keys. */
export const canonicalJson = (value: unknown): string => JSON.stringify(withSortedKeys(value)) ?? "null";

export const isSameJson = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

/** Tools, prompts or resources as the server sent them, sorted by name and with sorted keys. */
export function canonicalTools<Item extends { name: string }>(items: readonly Item[]): Item[] {
  return (withSortedKeys(items) as Item[]).sort(
    (a, b) => byCodeUnit(a.name, b.name) || byCodeUnit(JSON.stringify(a), JSON.stringify(b)),
  );
}
