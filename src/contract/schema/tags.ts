import { quoted } from "../../findings/text.ts";
import { valuesOf } from "./accepts.ts";
import { declaredNames, propertyShape, remembered, type Variant } from "./variant.ts";

/** The properties that have one possible value, which is how a union of objects tells its members apart. */
export const tagsOf = remembered((variant) => {
  const tags = new Map<string, string>();
  for (const name of variant.type === "object" ? declaredNames(variant) : []) {
    const [only, ...others] = propertyShape(variant, name).variants;
    const values = only && others.length === 0 ? valuesOf(only) : undefined;
    if (values?.length === 1) tags.set(name, quoted(values[0]));
  }
  return tags;
});

/** The name of the tag that has the most different values in a union. */
export function bestTag(variants: Variant[]): string {
  const valuesByName = new Map<string, Set<string>>();
  for (const [name, value] of variants.flatMap((variant) => [...tagsOf(variant)]))
    valuesByName.set(name, (valuesByName.get(name) ?? new Set<string>()).add(value));
  return [...valuesByName].sort(([, a], [, b]) => b.size - a.size)[0]?.[0] ?? "";
}

/** A variant's value for one tag, as keys for `indexVariants`. */
export function tagKeys(variant: Variant, name: string): string[] | undefined {
  const value = tagsOf(variant).get(name);
  return value === undefined ? undefined : [value];
}
