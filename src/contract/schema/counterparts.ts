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

/** How the variants on one side fare on the other. */
interface Crossing {
  /** Values and forms that the other side has no place for. */
  missing: string[];
  /** For each remaining variant, how it differs from its nearest counterpart. */
  matches: { variant: Variant; counterpart: Variant; differences: Difference[] }[];
}

/** Finds a place on the other side for each variant. `hurts` marks the differences that make a poor match. */
export function cross(
  from: Variant[],
  to: Variant[],
  pair: (from: Variant, to: Variant) => Difference[],
  hurts: (each: Difference) => boolean,
): Crossing {
  const crossing: Crossing = { missing: [], matches: [] };
  const refused: unknown[] = [];
  const forms = to.filter((variant) => !valuesOf(variant));
  function match(variant: Variant, candidates: Variant[]): void {
    let best: (Crossing["matches"][number] & { cost: number }) | undefined;
    for (const counterpart of candidates) {
      const differences = pair(variant, counterpart);
      const cost =
        differences.filter(hurts).length * 1e6 + differences.filter(isStructural).length * 1e3 + differences.length;
      if (!best || cost < best.cost) best = { variant, counterpart, differences, cost };
      if (cost === 0) break;
    }
    if (best) crossing.matches.push(best);
    else
      crossing.missing.push(
        to.length > forms.length && forms.length === 0
          ? `values other than ${valueWords(to.flatMap((each) => valuesOf(each) ?? []))}`
          : formWords(variant),
      );
  }
  for (const variant of from) {
    const values = valuesOf(variant) ?? (forms.length < to.length ? integersOf(variant) : undefined);
    if (!values) match(variant, from.length > 1 || to.length > 1 ? likeliest(variant, forms) : forms);
    for (const value of values ?? []) {
      const answer = accepts({ variants: to }, value);
      if (answer === false) refused.push(value);
      if (answer === undefined)
        match(
          variant,
          to.filter((each) => fits(each, value) === undefined),
        );
    }
  }
  if (refused.length > 0) crossing.missing.push(valueWords(refused));
  return crossing;
}

/** Leaves out the objects whose tag says that they are another member of the union. */
function likeliest(variant: Variant, forms: Variant[]): Variant[] {
  if (variant.type !== "object") return forms;
  const tags = [...tagsOf(variant)];
  return forms.filter((form) =>
    tags.every(([name, value]) => !tagsOf(form).has(name) || tagsOf(form).get(name) === value),
  );
}
