import { truncate } from "../../findings/text.ts";
import { BOUND_KEYWORDS, type Bound, boundsOf, divisorsOf, type Sign, tightness } from "./bounds.ts";
import { type Comparison, type Difference, difference, isStructural, unproven } from "./difference.ts";
import { type Rule, rulesOf } from "./keywords.ts";
import { given, isInteger, listedValues, type Variant } from "./variant.ts";

const boundWords = ({ value, exclusive }: Bound): string =>
  Number.isFinite(value) ? `${value}${exclusive ? ", exclusive" : ""}` : "none";

function compareBound(keyword: string, before: Bound, after: Bound, sign: Sign): Difference[] {
  const tighter = tightness(after, before, sign);
  if (tighter === 0) return [];
  const now = Number.isFinite(after.value) ? `now has ${keyword} ${boundWords(after)}` : `no longer has a ${keyword}`;
  return [difference(tighter > 0 ? "narrowed" : "widened", `${now} (was ${boundWords(before)})`)];
}

function compareBounds(before: Variant, after: Variant): Difference[] {
  const [lower = "", upper = ""] = BOUND_KEYWORDS[before.type] ?? [];
  // Between whole numbers and all numbers, a bound matters only as far as whole numbers feel it.
  const whole = isInteger(before) !== isInteger(after);
  const read = (variant: Variant) =>
    boundsOf(whole ? { ...variant, parts: [...variant.parts, { type: "integer" }] } : variant);
  const [old, now] = [read(before), read(after)];
  return [...compareBound(lower, old.lower, now.lower, 1), ...compareBound(upper, old.upper, now.upper, -1)];
}

function compareDemand(before: boolean, after: boolean, gained: string, lost: string): Difference[] {
  return before === after ? [] : [after ? difference("narrowed", gained) : difference("widened", lost)];
}

/** The divisors of one variant that do not follow from the other's. */
function divisorsBeyond(variant: Variant, other: Variant): number[] {
  const known = [...divisorsOf(other), ...(isInteger(other) ? [1] : [])];
  return divisorsOf(variant).filter((divisor) => !known.some((each) => Number.isInteger(each / divisor)));
}

const ruleWords = ({ keyword, data }: Rule): string =>
  data === "null" ? `"${keyword}"` : `"${keyword}" ${truncate(data, 80)}`;

const isPlain = ({ keyword }: Rule): boolean => ["pattern", "format", "dependentRequired"].includes(keyword);

/** Taking one of these away can refuse more, since it exempts properties from `additionalProperties`. */
const canExempt = ({ keyword }: Rule): boolean => keyword === "patternProperties";

function compareRules(before: Variant, after: Variant, { compare }: Comparison): Difference[] {
  const rewordings: Difference[] = [];
  function areSame(old: Rule, now: Rule): boolean {
    after.reader.spend();
    if (old.keyword !== now.keyword || old.data !== now.data) return false;
    const inside = old.schemas.flatMap((schema, index) =>
      compare(before.reader.shapeOf(schema), after.reader.shapeOf(now.schemas[index])),
    );
    if (inside.some(isStructural)) return false;
    rewordings.push(...inside);
    return true;
  }
  const lost = rulesOf(before).filter((old) => !rulesOf(after).some((now) => areSame(old, now)));
  const gained = rulesOf(after).filter((now) => !rulesOf(before).some((old) => areSame(old, now)));
  const changes = gained.map((rule) => {
    const old = lost.find(({ keyword }) => keyword === rule.keyword);
    if (old)
      return unproven(
        old.data === rule.data
          ? `has a changed ${ruleWords(rule)}`
          : `now has ${ruleWords(rule)}, not ${truncate(old.data, 80)}`,
      );
    return isPlain(rule) && !listedValues(before)
      ? difference("narrowed", `now has ${ruleWords(rule)}`)
      : unproven(`now has ${ruleWords(rule)}`);
  });
  for (const rule of lost.filter((old) => !gained.some(({ keyword }) => keyword === old.keyword))) {
    const text = `no longer has ${ruleWords(rule)}`;
    changes.push(canExempt(rule) ? unproven(text) : difference("widened", text));
  }
  return [...changes, ...rewordings];
}

const isUnique = (variant: Variant): boolean =>
  variant.type === "array" && given(variant, "uniqueItems").includes(true);

/** Compares what two variants of one type demand of the value itself, as against its properties or items. */
export function compareConstraints(before: Variant, after: Variant, comparison: Comparison): Difference[] {
  return [
    ...compareDemand(isInteger(before), isInteger(after), "is now integer (was number)", "is now number (was integer)"),
    ...compareDemand(isUnique(before), isUnique(after), "must now have unique items", "may now repeat items"),
    ...compareBounds(before, after),
    ...divisorsBeyond(after, before).map((step) => difference("narrowed", `must now be a multiple of ${step}`)),
    ...divisorsBeyond(before, after).map((step) => difference("widened", `need no longer be a multiple of ${step}`)),
    ...compareRules(before, after, comparison),
  ];
}
