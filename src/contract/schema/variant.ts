import { getOwnProperty, isObject } from "../../formats/json-value.ts";
import { canonicalJson } from "../canonical.ts";
import type { SchemaReader, Shape } from "./reader.ts";

export type Keywords = Record<string, unknown>;

export const JSON_TYPES = ["string", "number", "boolean", "array", "object", "null"] as const;
export type JsonType = (typeof JSON_TYPES)[number];

/** Values of one type that fit the plain keywords of every part. No `$ref`, `allOf`, `anyOf` or `oneOf` is left to follow. */
export interface Variant {
  type: JsonType;
  parts: Keywords[];
  /** The branch taken at each `oneOf`. */
  choices: { oneOf: unknown[]; branch: number }[];
  reader: SchemaReader;
}

export const typeOf = (value: unknown): JsonType =>
  value === null ? "null" : Array.isArray(value) ? "array" : (typeof value as JsonType);

export const isTypeName = (name: unknown): boolean => name === "integer" || JSON_TYPES.includes(name as JsonType);

const typeNames = ({ type, nullable }: Keywords): unknown[] | undefined =>
  type !== undefined && [type].flat().every(isTypeName) ? [type, nullable === true ? "null" : []].flat() : undefined;

const valueLists = (parts: Keywords[]): unknown[][] =>
  parts.flatMap((part) => [
    ...(Array.isArray(part.enum) ? [part.enum] : []),
    ...("const" in part ? [[part.const]] : []),
  ]);

export function typesAllowedBy(parts: Keywords[]): JsonType[] {
  const allowed = [...parts.map(typeNames), ...valueLists(parts).map((values) => values.map(typeOf))];
  return JSON_TYPES.filter((type) =>
    allowed.every((names) => !names || names.includes(type) || (type === "number" && names.includes("integer"))),
  );
}

/** Works a fact out once for each variant. */
export function remembered<Fact>(work: (variant: Variant) => Fact): (variant: Variant) => Fact {
  const known = new WeakMap<Variant, Fact>();
  return (variant) => {
    if (!known.has(variant)) known.set(variant, work(variant));
    return known.get(variant) as Fact;
  };
}

/** Every value that the parts give to a keyword. */
export const given = ({ parts }: Pick<Variant, "parts">, keyword: string): unknown[] =>
  parts.map((part) => part[keyword]).filter((value) => value !== undefined);

export const isInteger = remembered(
  (variant) =>
    variant.type === "number" &&
    (given(variant, "multipleOf").some(Number.isInteger) ||
      variant.parts.some((part) => typeNames(part)?.includes("number") === false)),
);

/** What `enum` and `const` leave, by canonical JSON; undefined when there is neither. */
export const listedValues = remembered(({ parts, type }): Map<string, unknown> | undefined => {
  const [first, ...others] = valueLists(parts).map(
    (values) => new Map(values.filter((value) => typeOf(value) === type).map((value) => [canonicalJson(value), value])),
  );
  return first && new Map([...first].filter(([json]) => others.every((list) => list.has(json))));
});

const propertiesOf = ({ properties }: Keywords): Keywords => (isObject(properties) ? properties : {});

export const declaredNames = remembered(
  ({ parts }) => new Set(parts.flatMap((part) => Object.keys(propertiesOf(part)))),
);

export const requiredNames = remembered(
  (variant) => new Set(given(variant, "required").filter(Array.isArray).flat().map(String)),
);

export function propertyShape({ parts, reader }: Variant, name: string): Shape {
  const schemaIn = (part: Keywords): unknown =>
    getOwnProperty(propertiesOf(part), name) ?? (part.patternProperties ? undefined : part.additionalProperties);
  return reader.shapeOf(...parts.map(schemaIn).filter((schema) => schema !== undefined));
}

export const otherPropertiesShape = (variant: Variant): Shape =>
  variant.reader.shapeOf(...given(variant, "additionalProperties"));

const A_STRING = { type: "string" };
export const keyShape = (variant: Variant): Shape =>
  variant.reader.shapeOf(A_STRING, ...given(variant, "propertyNames"));

/** A tuple is `items: […]` up to draft 2019-09, and `prefixItems` after it. */
function itemsOf({ items, prefixItems, additionalItems }: Keywords): { first: unknown[]; rest: unknown } {
  if (Array.isArray(items)) return { first: items, rest: additionalItems };
  return { first: Array.isArray(prefixItems) ? prefixItems : [], rest: items };
}

export const tupleLength = ({ parts }: Variant): number =>
  parts.reduce((longest, part) => Math.max(longest, itemsOf(part).first.length), 0);

export function itemShape({ parts, reader }: Variant, index: number): Shape {
  const schemas = parts.map(itemsOf).map(({ first, rest }) => first[index] ?? rest);
  return reader.shapeOf(...schemas.filter((schema) => schema !== undefined));
}
