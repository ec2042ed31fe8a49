import { isObject } from "../formats/json-value.ts";
import { canonicalJson } from "./canonical.ts";
import { isRequired } from "./schema/compare-contents.ts";
import { defaultOf, MAX_DEPTH, rootShape, type Shape, TooIntricate } from "./schema/reader.ts";
import { typeWords } from "./schema/type-words.ts";
import {
  declaredNames,
  given,
  itemShape,
  keyShape,
  listedValues,
  otherPropertiesShape,
  propertyShape,
  requiredNames,
  tupleLength,
  type Variant,
} from "./schema/variant.ts";
import { wordingOf } from "./schema/wording.ts";

export interface Parameter {
  name: string;
  /** Set when `name` is our label and not the schema's: "any key", "item 1", "option 2". */
  isLabel?: true;
  /** "string", "integer or null", "array of object". Empty for a row that only groups others. */
  type: string;
  /** Within the object that holds it. */
  required?: true;
  /** As JSON. */
  default?: string;
  /** The allowed values, each as JSON. */
  values?: string[];
  /** For an array: the allowed values of its items. */
  itemValues?: string[];
  description?: string;
  /** What it holds. For an array, what each item holds. */
  fields?: Parameter[];
  /** In place of `fields`: the path of the parameter that lists them. Empty for the top level. */
  sameAs?: string;
}

/** Fields that were listed before are listed again only up to this many rows, so a page grows no faster than its schema. */
const MAX_REPEATED_ROWS = 8;

const ofType = ({ variants }: Shape, type: Variant["type"]) => variants.filter((variant) => variant.type === type);

const merged = (shapes: Shape[]): Shape => ({
  variants: shapes.flatMap(({ variants }) => variants),
  parts: shapes.flatMap(({ parts }) => parts),
});

const valuesOf = ({ variants }: Shape): string[] => [
  ...new Set(variants.flatMap((variant) => [...(listedValues(variant)?.keys() ?? [])])),
];

/** What an array holds after its fixed first items, if it has any. */
const itemsOf = (shape: Shape): Shape =>
  merged(ofType(shape, "array").map((array) => itemShape(array, tupleLength(array))));

const namesOf = (object: Variant): Set<string> => new Set([...declaredNames(object), ...requiredNames(object)]);

const countRows = (rows: Parameter[] = []): number => rows.reduce((sum, { fields }) => sum + 1 + countRows(fields), 0);

/** Schemas that apply only when a condition holds. */
const conditionalSchemas = (object: Variant): unknown[] =>
  [
    ...["then", "else"].flatMap((keyword) => given(object, keyword)),
    ...["dependentSchemas", "dependencies"]
      .flatMap((keyword) => given(object, keyword).filter(isObject))
      .flatMap((schemas) => Object.values(schemas)),
  ].filter(isObject);

/** Walks one schema, and remembers what it has listed, since a definition can be used often or contain itself. */
class ParameterLister {
  readonly #ids = new Map<object, number>();
  readonly #listed = new Map<string, { path: string; fields?: Parameter[] }>();
  #depth = 0;

  contents(shape: Shape, path: string): Pick<Parameter, "fields" | "sameAs"> {
    const key = this.#keyOf(shape);
    if (!key) return {};
    const earlier = this.#listed.get(key);
    if (earlier && (!earlier.fields || countRows(earlier.fields) > MAX_REPEATED_ROWS)) return { sameAs: earlier.path };
    let fields = earlier?.fields;
    if (!fields) {
      if (++this.#depth > MAX_DEPTH) throw new TooIntricate();
      this.#listed.set(key, { path });
      fields = [...this.#objectRows(ofType(shape, "object"), path), ...this.#arrayRows(shape, path)];
      this.#listed.set(key, { path, fields });
      this.#depth--;
    }
    return fields.length > 0 ? { fields } : {};
  }

  /** The same for every use of a definition, whatever description stands beside the reference. */
  #keyOf({ variants }: Shape): string {
    const keywords = /^(properties|required|(additional|pattern)Properties|items|prefixItems|then|else|dependen.+)$/;
    const parts = variants
      .filter(({ type }) => type === "object" || type === "array")
      .flatMap(({ parts }) => parts.filter((part) => Object.keys(part).some((keyword) => keywords.test(keyword))));
    for (const part of parts) if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    return [...new Set(parts)].map((part) => this.#ids.get(part)).join();
  }

  #row(name: string, shape: Shape, path: string): Parameter {
    const items = itemsOf(shape);
    const [values, itemValues] = [valuesOf(shape), valuesOf(items)];
    const texts = [shape, items].map((each) => wordingOf(each).get("description"));
    const description = [...new Set(texts)].filter(Boolean).join("\n");
    return {
      name,
      type: typeWords(shape),
      ...(defaultOf(shape) !== undefined && { default: canonicalJson(defaultOf(shape)) }),
      ...(values.length > 0 && { values }),
      ...(itemValues.length > 0 && { itemValues }),
      ...(description && { description }),
      ...this.contents(shape, path),
    };
  }

  #labelledRow(label: string, shape: Shape, path: string): Parameter {
    return { ...this.#row(label, shape, path), isLabel: true };
  }

  #namedRows(object: Variant, names: string[], path: string): Parameter[] {
    const required = names.filter((name) => isRequired(object, name, "input"));
    const row = (name: string) => this.#row(name, propertyShape(object, name), path ? `${path}.${name}` : name);
    return [
      ...required.map((name): Parameter => ({ ...row(name), required: true })),
      ...names.filter((name) => !required.includes(name)).map(row),
    ];
  }

  /** The keys that the caller chooses, and the fields that depend on a condition. */
  #unnamedRows(object: Variant, path: string): Parameter[] {
    const { shapeOf } = object.reader;
    const rows = given(object, "patternProperties")
      .filter(isObject)
      .flatMap((patterns) => Object.entries(patterns))
      .map(([pattern, schema]) => this.#labelledRow(`any key that matches ${pattern}`, shapeOf(schema), `${path}.*`));
    const keys = valuesOf(keyShape(object));
    const isTyped = given(object, "additionalProperties").some((it) => isObject(it) && Object.keys(it).length > 0);
    if (isTyped || keys.length > 0) {
      const label = keys.length > 0 ? `any key of ${keys.join(", ")}` : "any key";
      rows.push(this.#labelledRow(label, otherPropertiesShape(object), `${path}.*`));
    }
    for (const schema of conditionalSchemas(object)) {
      const contents = this.contents(shapeOf(schema), path);
      if (contents.fields) rows.push({ name: "in some cases", isLabel: true, type: "", ...contents });
    }
    return rows;
  }

  /** With several variants: the fields that all of them share, then each variant's own as an option. */
  #objectRows(objects: Variant[], path: string): Parameter[] {
    const [first, ...others] = objects;
    if (!first) return [];
    const isShared = (name: string) =>
      others.every(
        (other) =>
          namesOf(other).has(name) &&
          propertyShape(other, name) === propertyShape(first, name) &&
          isRequired(other, name, "input") === isRequired(first, name, "input"),
      );
    const shared = new Set([...namesOf(first)].filter(isShared));
    const rows = this.#namedRows(first, [...shared], path);
    const options = objects.map((object) => {
      const names = [...namesOf(object)].filter((name) => !shared.has(name));
      return [...this.#namedRows(object, names, path), ...this.#unnamedRows(object, path)];
    });
    const distinct = [...new Map(options.map((fields) => [JSON.stringify(fields), fields])).values()];
    if (distinct.length === 1) return [...rows, ...distinct.flat()];
    const filled = distinct.filter((fields) => fields.length > 0);
    const optionRow = (fields: Parameter[], index: number): Parameter => ({
      name: `option ${index + 1}`,
      isLabel: true,
      type: "",
      fields,
    });
    return [...rows, ...filled.map(optionRow)];
  }

  #arrayRows(shape: Shape, path: string): Parameter[] {
    const fixedItems = ofType(shape, "array").flatMap((array) =>
      Array.from({ length: tupleLength(array) }, (_, index) =>
        this.#labelledRow(`item ${index + 1}`, itemShape(array, index), `${path}[${index}]`),
      ),
    );
    const items = itemsOf(shape);
    const item = this.#labelledRow("each item", items, `${path}[]`);
    if (!item.fields && !item.itemValues && item.sameAs === undefined) return fixedItems;
    const isPlainList = fixedItems.length === 0 && ofType(shape, "object").length === 0 && !item.itemValues;
    // The array's own row already has its items' description.
    const { description: _description, ...undescribed } = item;
    return isPlainList && item.fields ? item.fields : [...fixedItems, undescribed];
  }
}

/** Every parameter of a schema as a tree, the required ones first. Undefined when the schema is too complex to read. */
export function parametersOf(schema: unknown): Parameter[] | undefined {
  try {
    return new ParameterLister().contents(rootShape(schema), "").fields ?? [];
  } catch (cause) {
    if (cause instanceof TooIntricate) return undefined;
    throw cause;
  }
}
