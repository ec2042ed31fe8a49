import { canonicalJson } from "../canonical.ts";
import { boundsOf, divisorsOf, tightness } from "./bounds.ts";
import { type Rule, rulesOf } from "./keywords.ts";
import { QUICK_STEP, type Shape } from "./reader.ts";
import {
  given,
  isInteger,
  itemShape,
  type Keywords,
  keyShape,
  listedValues,
  propertyShape,
  remembered,
  requiredNames,
  typeOf,
  type Variant,
} from "./variant.ts";
import { indexVariants } from "./variant-index.ts";

/** Undefined when it cannot be told. */
type Answer = boolean | undefined;

const all = (answers: Answer[]): Answer =>
  answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;

/** A stranger's pattern is run only where it cannot backtrack for long: few choices, no repeated group, a short text. */
function obeys({ keyword, data }: Rule, value: unknown): Answer {
  if (keyword !== "pattern" || typeof value !== "string" || value.length > 40) return undefined;
  if (/\)[*+{]/.test(data) || (data.match(/[*+?{|]/g)?.length ?? 0) > 3) return undefined;
  try {
    return new RegExp(JSON.parse(data), "u").test(value);
  } catch {
    return undefined;
  }
}

function contentsFit(variant: Variant, value: unknown): Answer[] {
  if (Array.isArray(value)) {
    const mayRepeat = !given(variant, "uniqueItems").includes(true);
    return [
      mayRepeat || new Set(value.map(canonicalJson)).size === value.length,
      ...value.map((item, index) => accepts(itemShape(variant, index), item)),
    ];
  }
  if (variant.type !== "object") return [];
  const object = value as Keywords;
  return [
    [...requiredNames(variant)].every((name) => Object.hasOwn(object, name)),
    ...Object.keys(object).flatMap((key) => [
      accepts(keyShape(variant), key),
      accepts(propertyShape(variant, key), object[key]),
    ]),
  ];
}

const sizeOf = (value: unknown): number =>
  typeof value === "number" ? value : typeof value === "string" ? [...value].length : Object.keys(value ?? {}).length;

export function fits(variant: Variant, value: unknown): Answer {
  variant.reader.spend(QUICK_STEP);
  if (typeOf(value) !== variant.type || listedValues(variant)?.has(canonicalJson(value)) === false) return false;
  const { lower, upper } = boundsOf(variant);
  const size = { value: sizeOf(value), exclusive: false };
  return all([
    tightness(lower, size, 1) <= 0 && tightness(upper, size, -1) <= 0,
    !isInteger(variant) || Number.isInteger(value),
    divisorsOf(variant).every((divisor) => Number.isInteger(size.value / divisor)),
    ...contentsFit(variant, value),
    ...rulesOf(variant).map((rule) => obeys(rule, value)),
  ]);
}

const valueIndexes = new WeakMap<Variant[], ReturnType<typeof indexVariants>>();

/** Leaves out the variants whose `enum` or `const` lacks the value. */
export function candidatesFor(variants: Variant[], value: unknown): Variant[] {
  if (variants.length < 2) return variants;
  const search = valueIndexes.get(variants) ?? indexVariants(variants, (variant) => listedValues(variant)?.keys());
  valueIndexes.set(variants, search);
  return search([canonicalJson(value)]);
}

export function accepts({ variants }: Pick<Shape, "variants">, value: unknown): Answer {
  const answers = candidatesFor(variants, value).map((variant) => fits(variant, value));
  return answers.includes(true) ? true : answers.includes(undefined) ? undefined : false;
}

/** All that a variant may allow, where that is a list: an enum, a constant, a boolean or null. */
export const valuesOf = remembered((variant): unknown[] | undefined => {
  const ofType = variant.type === "null" ? [null] : variant.type === "boolean" ? [true, false] : undefined;
  const values = listedValues(variant)?.values() ?? ofType;
  return values && [...values].filter((value) => fits(variant, value) !== false);
});

/** The whole numbers of a short range, which an enum can spell too. */
export function integersOf(variant: Variant): number[] | undefined {
  const { lower, upper } = boundsOf(variant);
  const length = upper.value - lower.value + 1;
  if (!isInteger(variant) || length > 64) return undefined;
  return Array.from({ length }, (_, step) => lower.value + step).filter((value) => fits(variant, value) !== false);
}
