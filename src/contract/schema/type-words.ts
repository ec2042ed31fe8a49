import { listed } from "../../findings/text.ts";
import type { Shape } from "./reader.ts";
import { isInteger, itemShape, JSON_TYPES, tupleLength, type Variant } from "./variant.ts";

function variantWords(variant: Variant, nested: boolean): string {
  if (isInteger(variant)) return "integer";
  if (variant.type !== "array" || nested || tupleLength(variant) > 0) return variant.type;
  const items = typeWords(itemShape(variant, 0), true);
  return items === "anything" ? "array" : `array of ${items.includes(" ") ? `(${items})` : items}`;
}

/** "string", "integer or null", "array of object" */
export function typeWords({ variants }: Pick<Shape, "variants">, nested = false): string {
  const byType = JSON_TYPES.map((type) => variants.filter((variant) => variant.type === type));
  if (byType.every(({ length }) => length > 0) && !variants.some(isInteger)) return "anything";
  return listed([...new Set(byType.flat().map((variant) => variantWords(variant, nested)))], "or") || "nothing";
}
