import { counted, listed, quoted } from "../../findings/text.ts";
import { accepts, fits, integersOf, valuesOf } from "./accepts.ts";
import { type Difference, isStructural } from "./difference.ts";
import { declaredNames, isInteger, propertyShape, remembered, requiredNames, type Variant } from "./variant.ts";

function valueWords(values: unknown[]): string {
  const all = [...new Set(values.map(quoted))];
  return listed(all.length > 12 ? [...all.slice(0, 10), counted(all.length - 10, "other value")] : all);
}

/** The properties that have one possible value, which is how a union of objects tells its members apart. */
const tagsOf = remembered((variant) => {
  const tags = new Map<string, string>();
  for (const name of declaredNames(variant)) {
    const [only, ...others] = propertyShape(variant, name).variants;
    const values = only && others.length === 0 ? valuesOf(only) : undefined;
    if (values?.length === 1) tags.set(name, quoted(values[0]));
  }
  return tags;
});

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
    const differences = pair(variant, counterpart);
    const cost = differences.reduce((sum, each) => sum + (hurts(each) ? HURT : isStructural(each) ? STRUCTURAL : 1), 0);
    if (!best || cost < best.cost) best = { variant, counterpart, differences, cost };
    if (cost === 0) break;
  }
  return best;
}

/** An object whose counterpart suits another better has gone, rather than changed into it. */
const isOutbid = ({ variant, counterpart, cost }: Match, matches: Match[]): boolean =>
  variant.type === "object" &&
  cost >= HURT &&
  matches.some((other) => other.counterpart === counterpart && other.cost < HURT);

/** Finds a place on the other side for each variant. */
export function cross(from: Variant[], to: Variant[], judge: Judge): Crossing {
  const missing: string[] = [];
  const matches: Match[] = [];
  const refused: unknown[] = [];
  const forms = to.filter((variant) => !valuesOf(variant));

  function place(variant: Variant, candidates: Variant[]): void {
    const match = nearest(variant, candidates, judge);
    if (match) matches.push(match);
    else if (forms.length > 0) missing.push(formWords(variant));
    else missing.push(`values other than ${valueWords(to.flatMap((each) => valuesOf(each) ?? []))}`);
  }

  for (const variant of from) {
    const values = valuesOf(variant) ?? (forms.length < to.length ? integersOf(variant) : undefined);
    if (!values) place(variant, from.length > 1 || to.length > 1 ? likeliest(variant, forms) : forms);
    for (const value of values ?? []) {
      const answer = accepts({ variants: to }, value);
      if (answer === false) refused.push(value);
      if (answer === undefined)
        place(
          variant,
          to.filter((each) => fits(each, value) === undefined),
        );
    }
  }
  const outbid = new Set(matches.filter((match) => isOutbid(match, matches)));
  missing.push(...[...outbid].map(({ variant }) => formWords(variant)));
  if (refused.length > 0) missing.push(valueWords(refused));
  return { missing, matches: matches.filter((match) => !outbid.has(match)) };
}

/** Leaves out the objects whose tag says that they are another member of the union. */
function likeliest(variant: Variant, forms: Variant[]): Variant[] {
  if (variant.type !== "object") return forms;
  const tags = [...tagsOf(variant)];
  return forms.filter((form) =>
    tags.every(([name, value]) => !tagsOf(form).has(name) || tagsOf(form).get(name) === value),
  );
}
