import { fits, valuesOf } from "./accepts.ts";
import { boundsOf } from "./bounds.ts";
import { QUICK_STEP } from "./reader.ts";
import { declaredNames, propertyShape, requiredNames, type Variant } from "./variant.ts";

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
  const overlaps = new Map<unknown, Set<string>>();
  const chosen = variants.flatMap((variant) => variant.choices.map((choice) => ({ variant, ...choice })));
  for (const a of chosen) {
    a.variant.reader.spend(chosen.length * QUICK_STEP);
    for (const b of chosen) {
      if (a.oneOf !== b.oneOf || a.branch >= b.branch || areApart(a.variant, b.variant)) continue;
      overlaps.set(a.oneOf, (overlaps.get(a.oneOf) ?? new Set<string>()).add(`${a.branch} ${b.branch}`));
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
