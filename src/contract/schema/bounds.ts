import { given, isInteger, itemShape, type JsonType, remembered, tupleLength, type Variant } from "./variant.ts";

export interface Bound {
  value: number;
  exclusive: boolean;
}

/** The keywords that bound each type's value or size, lower first. */
export const BOUND_KEYWORDS: Partial<Record<JsonType, [string, string]>> = {
  number: ["minimum", "maximum"],
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
  object: ["minProperties", "maxProperties"],
};

/** 1 for a lower bound and -1 for an upper, so that one rule serves both. */
export type Sign = 1 | -1;

/** Positive when `a` lets less through than `b`. */
export const tightness = (a: Bound, b: Bound, sign: Sign): number =>
  a.value === b.value ? Number(a.exclusive) - Number(b.exclusive) : sign * (a.value - b.value);

function statedBounds(variant: Variant, sign: Sign): Bound[] {
  const keyword = BOUND_KEYWORDS[variant.type]?.[sign > 0 ? 0 : 1];
  if (!keyword) return [];
  return variant.parts.flatMap((part) => {
    // Draft 4 writes an exclusive bound as a flag beside the plain one.
    const exclusive = variant.type === "number" && part[sign > 0 ? "exclusiveMinimum" : "exclusiveMaximum"];
    return [
      { value: part[keyword], exclusive: exclusive === true },
      { value: exclusive, exclusive: true },
    ].filter((bound): bound is Bound => typeof bound.value === "number");
  });
}

function tightest(variant: Variant, sign: Sign): Bound {
  // Generators write the safe-integer range on every integer, and no JSON caller relies on more.
  const bounds = statedBounds(variant, sign).filter(({ value }) => -sign * value < Number.MAX_SAFE_INTEGER);
  if (variant.type === "array" && sign < 0 && itemShape(variant, tupleLength(variant)).variants.length === 0)
    bounds.push({ value: tupleLength(variant), exclusive: false });
  const none = { value: sign > 0 && variant.type !== "number" ? 0 : -sign * Infinity, exclusive: false };
  const bound = bounds.reduce((best, each) => (tightness(each, best, sign) > 0 ? each : best), none);
  if (!isInteger(variant)) return bound;
  const inside = bound.exclusive ? Math.floor(sign * bound.value) + 1 : Math.ceil(sign * bound.value);
  return { value: sign * inside + 0, exclusive: false };
}

export const boundsOf = remembered((variant) => ({ lower: tightest(variant, 1), upper: tightest(variant, -1) }));

/** What a number must be a multiple of, beyond being whole. */
export const divisorsOf = (variant: Variant): number[] =>
  variant.type === "number"
    ? given(variant, "multipleOf").filter((step): step is number => typeof step === "number" && step !== 1)
    : [];
