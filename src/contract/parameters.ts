import { canonicalJson } from "./canonical.ts";
import { isRequired } from "./schema/compare-contents.ts";
import { defaultOf, rootShape, type Shape, TooIntricate } from "./schema/reader.ts";
import { typeWords } from "./schema/type-words.ts";
import { declaredNames, itemShape, listedValues, propertyShape, tupleLength, type Variant } from "./schema/variant.ts";
import { wordingOf } from "./schema/wording.ts";

export interface Parameter {
  /** With the way to it: `filters[].name`. */
  name: string;
  /** "string", "integer or null", "array of object" */
  type: string;
  /** Within the object that holds it. */
  required: boolean;
  /** As JSON. */
  default?: string;
  /** An enum's values, each as JSON. */
  values?: string[];
  description?: string;
}

const MAX_LEVELS = 4;
const MAX_ROWS = 500;

function describe(name: string, shape: Shape, required: boolean): Parameter {
  const values = [...new Set(shape.variants.flatMap((variant) => [...(listedValues(variant)?.keys() ?? [])]))];
  const description = wordingOf(shape).get("description");
  return {
    name,
    type: typeWords(shape),
    required,
    ...(defaultOf(shape) !== undefined && { default: canonicalJson(defaultOf(shape)) }),
    ...(values.length > 0 && { values }),
    ...(description && { description }),
  };
}

const merged = (shapes: Shape[]): Shape => ({
  variants: shapes.flatMap(({ variants }) => variants),
  parts: shapes.flatMap(({ parts }) => parts),
});

/** A tool's parameters as rows of a table: required ones first, each followed by those nested in it. */
export function toolParameters({ inputSchema }: { inputSchema?: unknown }): Parameter[] {
  const rows: Parameter[] = [];

  function addRows({ variants }: Shape, path: string, above: Variant["parts"][number][], level: number): void {
    // A recursive definition is listed once.
    const isFresh = ({ parts }: Variant): boolean => !parts.some((part) => part.properties && above.includes(part));
    const objects = variants.filter((variant) => variant.type === "object" && isFresh(variant));
    const isNeeded = (name: string): boolean => objects.every((object) => isRequired(object, name, "input"));
    const names = [...new Set(objects.flatMap((object) => [...declaredNames(object)]))];
    for (const name of [...names.filter(isNeeded), ...names.filter((each) => !isNeeded(each))]) {
      if (level > 1 && rows.length >= MAX_ROWS) return;
      const shape = merged(
        objects.filter((object) => declaredNames(object).has(name)).map((object) => propertyShape(object, name)),
      );
      rows.push(describe(path + name, shape, isNeeded(name)));
      if (level === MAX_LEVELS) continue;
      const inside = [...above, ...objects.flatMap(({ parts }) => parts)];
      const lists = shape.variants.filter((variant) => variant.type === "array" && tupleLength(variant) === 0);
      addRows(shape, `${path}${name}.`, inside, level + 1);
      addRows(merged(lists.map((list) => itemShape(list, 0))), `${path}${name}[].`, inside, level + 1);
    }
  }

  try {
    addRows(rootShape(inputSchema), "", [], 1);
  } catch (cause) {
    if (!(cause instanceof TooIntricate)) throw cause;
  }
  return rows;
}
