import { valuesOf } from "./accepts.ts";
import { compareVariants } from "./compare-variants.ts";
import { breaks, type Comparison, type Difference, difference, type Fact, type Side, unproven } from "./difference.ts";
import { MAX_DEPTH, rootShape, type Shape, TooIntricate } from "./reader.ts";
import { typeWords } from "./type-words.ts";
import { JSON_TYPES, type Variant } from "./variant.ts";
import { compareWording } from "./wording.ts";

const PATHS_PER_FACT = 8;

/** A definition that is used in many places changes in all of them, and their number can double at each level. */
function withoutRepeats(differences: Difference[]): Difference[] {
  const said = new Set<string>();
  const paths = new Map<Fact, number>();
  return differences.filter(({ path, fact }) => {
    const sentence = JSON.stringify([path, fact]);
    if (said.has(sentence)) return false;
    said.add(sentence);
    paths.set(fact, (paths.get(fact) ?? 0) + 1);
    return (paths.get(fact) ?? 0) <= PATHS_PER_FACT;
  });
}

const possible = ({ variants }: Shape): Variant[] => variants.filter((variant) => valuesOf(variant)?.length !== 0);

function compareShapes(before: Shape, after: Shape, comparison: Comparison): Difference[] {
  const [allOld, allNew] = [possible(before), possible(after)];
  const differences: Difference[] = [];
  const retyped = new Set<"narrowed" | "widened">();
  for (const type of JSON_TYPES) {
    const [old, now] = [allOld.filter((each) => each.type === type), allNew.filter((each) => each.type === type)];
    if (old.length > 0 && now.length > 0) differences.push(...compareVariants(old, now, comparison));
    else if (old.length + now.length > 0) retyped.add(old.length > 0 ? "narrowed" : "widened");
  }
  const [effect, also] = retyped;
  if (effect) {
    const text = `is now ${typeWords({ variants: allNew })} (was ${typeWords({ variants: allOld })})`;
    differences.unshift(difference(also ? "broken" : effect, text));
  }
  const kept = withoutRepeats([...differences, ...compareWording(before, after)]);
  (allNew[0] ?? allOld[0])?.reader.spend(differences.length);
  return kept;
}

/** Compares each pair of shapes once. A pair that is met again inside itself is taken to be unchanged there. */
function comparisonFor(side: Side): Comparison {
  type Result = { differences?: Difference[]; assumed?: boolean };
  const results = new Map<Shape, Map<Shape, Result>>();
  const harmless: (() => void)[] = [];
  let depth = 0;

  function compare(before: Shape, after: Shape): Difference[] {
    const row = results.get(before) ?? new Map<Shape, Result>();
    const known = row.get(after);
    if (known) {
      known.assumed ||= !known.differences;
      return known.differences ?? [];
    }
    const result: Result = {};
    results.set(before, row.set(after, result));
    const since = harmless.length;
    if (++depth > MAX_DEPTH) throw new TooIntricate();
    result.differences = compareShapes(before, after, comparison);
    depth--;
    if (!result.differences.some((each) => breaks(each, side))) harmless.push(() => row.delete(after));
    // What was found harmless on a wrong assumption must be worked out again.
    else if (result.assumed) for (const forget of harmless.splice(since)) forget();
    return result.differences;
  }

  const comparison = { side, compare };
  return comparison;
}

/** Every difference between two of a tool's input schemas, or two of its output schemas. */
export function compareSchemas(before: unknown, after: unknown, side: Side): Difference[] {
  try {
    return comparisonFor(side).compare(rootShape(before), rootShape(after));
  } catch (cause) {
    if (cause instanceof TooIntricate) return [unproven("changed, and is too intricate to compare")];
    throw cause;
  }
}
