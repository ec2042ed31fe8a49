import type { Variant } from "./variant.ts";

/**
 * Groups a union's variants by key, so that a large union is not searched once for each of its members.
 * A search gives the variants that have one of the keys, and those that have no keys, in their own order.
 */
export function indexVariants(variants: Variant[], keysOf: (variant: Variant) => Iterable<string> | undefined) {
  const positionsByKey = new Map<string, number[]>();
  const withoutKeys: number[] = [];
  for (const [position, variant] of variants.entries()) {
    const keys = keysOf(variant);
    if (!keys) withoutKeys.push(position);
    for (const key of keys ?? []) {
      if (!positionsByKey.get(key)?.push(position)) positionsByKey.set(key, [position]);
    }
  }
  return (keys: Iterable<string> | undefined): Variant[] => {
    if (!keys) return variants;
    const positions = new Set([...keys].flatMap((key) => positionsByKey.get(key) ?? []).concat(withoutKeys));
    return [...positions].sort((a, b) => a - b).map((position) => variants[position] as Variant);
  };
}
