import { counted, listed, quoted } from "../../findings/text.ts";
import { accepts, candidatesFor, fits, integersOf, valuesOf } from "./accepts.ts";
import { type Difference, isStructural } from "./difference.ts";
import { SEARCH_STEP } from "./reader.ts";
import { bestTag, tagKeys, tagsOf } from "./tags.ts";
import { declaredNames, isInteger, requiredNames, type Variant } from "./variant.ts";
import { indexVariants } from "./variant-index.ts";

function valueWords(values: unknown[]): string {
  const all = [...new Set(values.map(quoted))];
  return listed(all.length > 12 ? [...all.slice(0, 10), counted(all.length - 10, "other value")] : all);
}

export function formWords(variant: Variant): string {
  if (variant.type !== "object") return `another form of ${isInteger(variant) ? "integer" : variant.type}`;
  const tags = [...tagsOf(variant)].map((tag) => tag.join(" "));
  const marks = [tags, [...requiredNames(variant)], [...declaredNames(variant)]].find(({ length }) => length);
  return marks ? `an object with ${listed(marks.slice(0, 4))}` : "any object";
}

interface Match {
  variant: Variant;
  counterpart: Variant;
  differences: Difference[];
  cost: number;
}

/** How the variants on one side fare on the other. */
interface Crossing {
  /** Values and forms that the other side has no place for, in words. */
  missing: string[];
  /** For each remaining variant, how it differs from its nearest counterpart. */
  matches: Match[];
}

interface Judge {
  pair(variant: Variant, counterpart: Variant): Difference[];
  /** Marks a difference by which the counterpart fails to cover the variant. */
  hurts(difference: Difference): boolean;
}

const HURT = 1e6;
const STRUCTURAL = 1e3;

function nearest(variant: Variant, candidates: Variant[], { pair, hurts }: Judge): Match | undefined {
  let best: Match | undefined;
  for (const counterpart of candidates) {
    if (best) variant.reader.spend(SEARCH_STEP);
    const differences = pair(variant, counterpart);
    const cost = differences.reduce((sum, each) => sum + (hurts(each) ? HURT : isStructural(each) ? STRUCTURAL : 1), 0);
    if (!best || cost < best.cost) best = { variant, counterpart, differences, cost };
    if (cost === 0) break;
  }
  return best;
}

/** An object whose counterpart suits another better has gone, rather than changed into it. */
function outbidIn(matches: Match[]): Set<Match> {
  const taken = new Set(matches.filter(({ cost }) => cost < HURT).map(({ counterpart }) => counterpart));
  return new Set(
    matches.filter(
      ({ variant, counterpart, cost }) => variant.type === "object" && cost >= HURT && taken.has(counterpart),
    ),
  );
}

/** Finds a place on the other side for each variant. */
export function cross(from: Variant[], to: Variant[], judge: Judge): Crossing {
  const missing: string[] = [];
  const matches: Match[] = [];
  const refused: unknown[] = [];
  const forms = to.filter((variant) => !valuesOf(variant));
  const likeliest = from.length > 1 || to.length > 1 ? sameMembers(forms) : () => forms;

  function place(variant: Variant, candidates: Variant[]): void {
    const match = nearest(variant, candidates, judge);
    if (match) matches.push(match);
    else if (forms.length > 0) missing.push(formWords(variant));
    else missing.push(`values other than ${valueWords(to.flatMap((each) => valuesOf(each) ?? []))}`);
  }

  for (const variant of from) {
    const values = valuesOf(variant) ?? (forms.length < to.length ? integersOf(variant) : undefined);
    if (!values) place(variant, likeliest(variant));
    for (const value of values ?? []) {
      const answer = accepts({ variants: to }, value);
      if (answer === false) refused.push(value);
      if (answer === undefined)
        place(
          variant,
          candidatesFor(to, value).filter((each) => fits(each, value) === undefined),
        );
    }
  }
  const outbid = outbidIn(matches);
  missing.push(...[...outbid].map(({ variant }) => formWords(variant)));
  if (refused.length > 0) missing.push(valueWords(refused));
  return { missing, matches: matches.filter((match) => !outbid.has(match)) };
}

/** Leaves out the objects whose tag says that they are another member of the union. */
function sameMembers(forms: Variant[]): (variant: Variant) => Variant[] {
  const tag = bestTag(forms);
  const search = indexVariants(forms, (form) => tagKeys(form, tag));
  return (variant) => {
    const tags = [...tagsOf(variant)];
    return search(tagKeys(variant, tag)).filter((form) =>
      tags.every(([name, value]) => !tagsOf(form).has(name) || tagsOf(form).get(name) === value),
    );
  };
}
