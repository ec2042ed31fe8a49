import { fits, valuesOf } from "./accepts.ts";
import { boundsOf } from "./bounds.ts";
import { QUICK_STEP, SEARCH_STEP } from "./reader.ts";
import { bestTag, tagKeys } from "./tags.ts";
import { declaredNames, listedValues, propertyShape, requiredNames, type Variant } from "./variant.ts";
import { indexVariants } from "./variant-index.ts";

function endsBelow(a: Variant, b: Variant): boolean {
  const [{ upper }, { lower }] = [boundsOf(a), boundsOf(b)];
  return upper.value < lower.value || (upper.value === lower.value && (upper.exclusive || lower.exclusive));
}

const refusesAllOf = (a: Variant, b: Variant): boolean =>
  valuesOf(b)?.every((value) => fits(a, value) === false) ?? false;

function scalarsAreApart(a: Variant, b: Variant): boolean {
  a.reader.spend(QUICK_STEP);
  return a.type !== b.type || endsBelow(a, b) || endsBelow(b, a) || refusesAllOf(a, b) || refusesAllOf(b, a);
}

const needsUndeclared = (a: Variant, b: Variant): boolean =>
  [...requiredNames(a)].some((name) => !declaredNames(b).has(name));

function areApart(a: Variant, b: Variant): boolean {
  if (scalarsAreApart(a, b)) return true;
  if (a.type !== "object") return false;
  const tellsApart = (name: string): boolean =>
    propertyShape(a, name).variants.every((one) =>
      propertyShape(b, name).variants.every((other) => scalarsAreApart(one, other)),
    );
  return (
    [...requiredNames(a), ...requiredNames(b)].some(tellsApart) || (needsUndeclared(a, b) && needsUndeclared(b, a))
  );
}

/** How many pairs of `oneOf` branches may both fit a value, which `oneOf` then refuses. With none it is `anyOf`. */
export function countOverlaps(variants: Variant[]): number {
  const chosen = variants.filter(({ choices }) => choices.length > 0);
  const tag = bestTag(chosen);
  // Two variants with different constants, or different values of a required tag, share no value.
  const keysOf = (variant: Variant) => {
    if (variant.type !== "object") return listedValues(variant)?.keys();
    return requiredNames(variant).has(tag) ? tagKeys(variant, tag) : undefined;
  };
  const search = indexVariants(chosen, keysOf);
  const overlaps = new Map<unknown, Set<string>>();
  for (const a of chosen) {
    for (const b of search(keysOf(a))) {
      if (a === b) continue;
      a.reader.spend(SEARCH_STEP / 2 + a.choices.length * b.choices.length * QUICK_STEP);
      for (const { oneOf, branch } of a.choices) {
        for (const other of b.choices) {
          if (oneOf !== other.oneOf || branch >= other.branch || areApart(a, b)) continue;
          overlaps.set(oneOf, (overlaps.get(oneOf) ?? new Set<string>()).add(`${branch} ${other.branch}`));
        }
      }
    }
  }
  return [...overlaps.values()].reduce((count, pairs) => count + pairs.size, 0);
}

/** Groups the variants that come from the same `oneOf` branches. */
export function byBranch(variants: Variant[]): Variant[][] {
  const oneOfs = [...new Set(variants.flatMap(({ choices }) => choices.map(({ oneOf }) => oneOf)))];
  const groups = new Map<string, Variant[]>();
  for (const variant of variants) {
    const key = String(variant.choices.map(({ oneOf, branch }) => `${oneOfs.indexOf(oneOf)} ${branch}`).sort());
    groups.set(key, [...(groups.get(key) ?? []), variant]);
  }
  return [...groups.values()];
}
