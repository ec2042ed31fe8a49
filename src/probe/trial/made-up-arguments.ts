import { boundsOf } from "../../contract/schema/bounds.ts";
import { defaultOf, rootShape, type Shape, TooIntricate } from "../../contract/schema/reader.ts";
import {
  given,
  itemShape,
  listedValues,
  propertyShape,
  requiredNames,
  type Variant,
} from "../../contract/schema/variant.ts";
import { getOwnProperty, isObject } from "../../formats/json-value.ts";

/** In every made-up text, so that a host that comes from an argument can be told from the server's own. */
export const MADE_UP = "madeup";
export const MADE_UP_HOST = `${MADE_UP}.invalid`;

const MAX_VALUES = 200;
const MAX_LENGTH = 200;

const BY_FORMAT: Record<string, string> = {
  uri: `https://${MADE_UP_HOST}/`,
  url: `https://${MADE_UP_HOST}/`,
  hostname: MADE_UP_HOST,
  email: `${MADE_UP}@${MADE_UP_HOST}`,
  date: "2025-01-01",
  "date-time": "2025-01-01T00:00:00Z",
  time: "00:00:00Z",
  uuid: "00000000-0000-4000-8000-000000000000",
};

/** A schema's own `default` and `examples` are not used for text, since they can name real hosts. */
function madeUpText(variant: Variant, name: string): string {
  const format = String(given(variant, "format")[0] ?? (/ur[li]s?$/i.test(name) ? "uri" : ""));
  const { lower, upper } = boundsOf(variant);
  const word = MADE_UP.padEnd(Math.min(lower.value, MAX_LENGTH), "x").slice(0, upper.value);
  return getOwnProperty(BY_FORMAT, format) ?? word;
}

function madeUpNumber(variant: Variant): number {
  const { lower, upper } = boundsOf(variant);
  const step = Number(given(variant, "multipleOf")[0] ?? 1);
  const candidates = [step, Math.ceil(lower.value / step) * step, (lower.value + upper.value) / 2, lower.value + step];
  const isInside = (value: number) =>
    (lower.exclusive ? value > lower.value : value >= lower.value) &&
    (upper.exclusive ? value < upper.value : value <= upper.value);
  return candidates.filter(Number.isFinite).find(isInside) ?? upper.value - step;
}

/**
 * The smallest arguments that a schema requires, and always the same ones. A `pattern` is not followed. Undefined when
 * the schema requires too much, as one that contains itself does.
 */
export function madeUpArguments(schema: unknown): Record<string, unknown> | undefined {
  let made = 0;
  function madeUpValue(shape: Shape, name: string): unknown {
    if (++made > MAX_VALUES) throw new TooIntricate();
    const variant = shape.variants.find(({ type }) => type !== "null");
    if (!variant) return null;
    const allowed = listedValues(variant);
    if (allowed) return [...allowed.values()][0];
    switch (variant.type) {
      case "string":
        return madeUpText(variant, name);
      case "number":
        return madeUpNumber(variant);
      case "array": {
        const { lower, upper } = boundsOf(variant);
        const length = Math.min(Math.max(1, lower.value), upper.value, MAX_VALUES);
        return Array.from({ length }, (_, index) => madeUpValue(itemShape(variant, index), name));
      }
      case "object":
        return Object.fromEntries(
          [...requiredNames(variant)].map((key) => [key, madeUpValue(propertyShape(variant, key), key)]),
        );
      default:
        return defaultOf(shape) === true;
    }
  }
  try {
    const input = madeUpValue(rootShape(schema), "");
    return isObject(input) ? input : undefined;
  } catch (cause) {
    if (cause instanceof TooIntricate) return undefined;
    throw cause;
  }
}
