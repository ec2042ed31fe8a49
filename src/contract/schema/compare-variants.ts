import { compareConstraints } from "./compare-constraints.ts";
import { compareItems, compareProperties } from "./compare-contents.ts";
import { cross, formWords } from "./counterparts.ts";
import { breaks, type Comparison, type Difference, difference, isStructural, unproven, verbFor } from "./difference.ts";
import { byBranch, countOverlaps } from "./overlap.ts";
import type { Variant } from "./variant.ts";

function comparePair(before: Variant, after: Variant, comparison: Comparison): Difference[] {
  after.reader.spend();
  return [
    ...compareConstraints(before, after, comparison),
    ...(before.type === "object" ? compareProperties(before, after, comparison) : []),
    ...(before.type === "array" ? compareItems(before, after, comparison) : []),
  ];
}

/** Each variant that a caller relies on needs a counterpart that covers it. */
function compareUnions(before: Variant[], after: Variant[], comparison: Comparison): Difference[] {
  const { side } = comparison;
  const pairs = new Map<Variant, Map<Variant, Difference[]>>(before.map((variant) => [variant, new Map()]));
  function pair(old: Variant, now: Variant): Difference[] {
    const differences = pairs.get(old)?.get(now) ?? comparePair(old, now, comparison);
    pairs.get(old)?.set(now, differences);
    return differences;
  }
  const loses = (each: Difference): boolean => breaks(each, "input");
  const gains = (each: Difference): boolean =>
    breaks(each, "output") || (side === "input" && each.fact.effect === "added");
  const forward = cross(before, after, { pair, hurts: loses });
  const backward = cross(after, before, { pair: (now, old) => pair(old, now), hurts: gains });

  const [relied, offered] = side === "input" ? [forward, backward] : [backward, forward];
  const paired = new Set(relied.matches.map(({ counterpart }) => counterpart));
  const isExtra = side === "input" ? gains : loses;
  const extras = offered.matches.filter(({ differences }) => differences.some(isExtra));
  // A variant that another already covers adds nothing, so its own gains are not the shape's.
  const hasExtras = extras.length > 0 || offered.missing.length > 0;
  const differences = relied.matches
    .flatMap((match) => match.differences)
    .filter((each) => hasExtras || breaks(each, side) || !isExtra(each));
  offered.missing.push(
    ...extras.filter(({ variant }) => !paired.has(variant)).map(({ variant }) => formWords(variant)),
  );

  differences.unshift(
    ...forward.missing.map((what) => difference("narrowed", `no longer ${verbFor(side)} ${what}`)),
    ...backward.missing.map((what) => difference("widened", `now also ${verbFor(side)} ${what}`)),
  );
  return differences;
}

/** Where `oneOf` branches overlap, widening one can refuse a value, so each must stay as it was. */
function haveSameBranches(before: Variant[], after: Variant[], comparison: Comparison): boolean {
  const unmatched = byBranch(after);
  const isMatched = (old: Variant[]): boolean => {
    const index = unmatched.findIndex((now) => !compareUnions(old, now, comparison).some(isStructural));
    return index >= 0 && unmatched.splice(index, 1).length > 0;
  };
  return byBranch(before).every(isMatched) && unmatched.length === 0;
}

function compareOverlaps(before: Variant[], after: Variant[], comparison: Comparison): Difference[] {
  const [old, now] = [countOverlaps(before), countOverlaps(after)];
  if (old === now && (old === 0 || haveSameBranches(before, after, comparison))) return [];
  if (comparison.side === "input" ? now : old)
    return [unproven('changed where a value may fit two branches of "oneOf", which refuses it')];
  return [difference(now ? "narrowed" : "widened", `${now ? "must now" : "need no longer"} fit exactly one branch`)];
}

/** Compares the variants of one type. */
export const compareVariants = (before: Variant[], after: Variant[], comparison: Comparison): Difference[] => [
  ...compareUnions(before, after, comparison),
  ...compareOverlaps(before, after, comparison),
];
