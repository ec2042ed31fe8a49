import { isObject } from "../../formats/json-value.ts";
import { isWording } from "./keywords.ts";
import { resolverFor } from "./references.ts";
import { type Keywords, typesAllowedBy, type Variant } from "./variant.ts";

/** What some schemas allow together, in one spelling: a value fits when it fits any variant. */
export interface Shape {
  variants: Variant[];
  /** Every schema object that has a say, for its wording. */
  parts: Keywords[];
}

/** Gives the shape of schemas of one document that all apply to a value. The same schemas give the same object. */
export interface SchemaReader {
  shapeOf(...schemas: unknown[]): Shape;
  /** Counts work against the document's allowance. Throws `TooIntricate` past it. */
  spend(steps?: number): void;
}

export class TooIntricate extends Error {}

export const MAX_DEPTH = 200;
/** The cost of a look-up, where a step is the comparison of two variants. */
export const QUICK_STEP = 0.05;
/** The cost of trying one member of a union against another. It is high because such pairs grow with the square. */
export const SEARCH_STEP = 20;
const STEPS_FOR_ANY_SCHEMA = 20_000;
const STEPS_PER_CHARACTER = 30;
const REFERENCES = ["$ref", "$dynamicRef", "$recursiveRef"];

/** One way through a schema's `anyOf` and `oneOf`. */
type Way = Pick<Variant, "parts" | "choices">;
const ANYTHING: Way = { parts: [], choices: [] };
const NOTHING: Way = { parts: [{ enum: [] }], choices: [] };

const POINTS_ELSEWHERE = [...REFERENCES, "allOf", "anyOf"];
const allowsAll = ({ parts }: Way): boolean =>
  parts.flatMap(Object.keys).every((keyword) => POINTS_ELSEWHERE.includes(keyword) || isWording(keyword));

function schemaReader(root: unknown): SchemaReader {
  let allowance = STEPS_FOR_ANY_SCHEMA + STEPS_PER_CHARACTER * (JSON.stringify(root)?.length ?? 0);
  const resolve = resolverFor(root);
  const ids = new Map<unknown, number>();
  const shapes = new Map<string, Shape>();
  const open = new Set<unknown>();

  function spend(steps = 1): void {
    allowance -= steps;
    if (allowance < 0 || open.size > MAX_DEPTH) throw new TooIntricate();
  }

  function both(some: Way[], others: Way[]): Way[] {
    return some.flatMap((one) =>
      others.map((other) => {
        spend(1 + one.parts.length + other.parts.length);
        return { parts: [...new Set([...one.parts, ...other.parts])], choices: [...one.choices, ...other.choices] };
      }),
    );
  }

  function waysThrough(schema: unknown): Way[] {
    if (schema === true) return [ANYTHING];
    if (schema === false) return [NOTHING];
    // A schema that leads back to itself, with no value in between, allows nothing more that way.
    if (open.has(schema)) return [];
    if (!isObject(schema)) return [{ parts: [{ "malformed schema": schema }], choices: [] }];
    open.add(schema);
    spend();
    const demands: Way[][] = Array.isArray(schema.allOf) ? schema.allOf.map(waysThrough) : [];
    if (schema.not !== undefined && waysThrough(schema.not).some(allowsAll)) demands.push([NOTHING]);
    for (const keyword of REFERENCES) {
      const reference = schema[keyword];
      if (reference === undefined) continue;
      const target = typeof reference === "string" ? resolve(reference) : undefined;
      demands.push(waysThrough(target ?? { "unresolved $ref": reference }));
    }
    const { anyOf, oneOf } = schema;
    if (Array.isArray(anyOf)) demands.push(anyOf.flatMap(waysThrough));
    if (Array.isArray(oneOf)) {
      const chosen = (branch: number): Way => ({ parts: [], choices: [{ oneOf, branch }] });
      demands.push(oneOf.flatMap((each, branch) => both([chosen(branch)], waysThrough(each))));
    }
    open.delete(schema);
    return demands.reduce(both, [{ parts: [schema], choices: [] }]);
  }

  /** A bare reference is its target, so that a definition has one shape wherever it is used. */
  function targetOf(schema: unknown): unknown {
    if (!isObject(schema) || typeof schema.$ref !== "string" || Object.keys(schema).length > 1) return schema;
    return resolve(schema.$ref) ?? schema;
  }

  function shapeOf(...written: unknown[]): Shape {
    const schemas = written.map(targetOf);
    for (const schema of schemas) if (!ids.has(schema)) ids.set(schema, ids.size);
    const distinct = [...new Set(schemas)];
    const key = String(distinct.map((schema) => ids.get(schema)).sort());
    let shape = shapes.get(key);
    if (!shape) {
      const ways = distinct.map(waysThrough).reduce(both, [ANYTHING]);
      const variants = ways.flatMap((way) => typesAllowedBy(way.parts).map((type) => ({ ...way, type, reader })));
      shape = { variants, parts: [...new Set(ways.flatMap(({ parts }) => parts))] };
      shapes.set(key, shape);
    }
    return shape;
  }

  const reader = { shapeOf, spend };
  return reader;
}

/** Marks the variants of a root. */
export const AN_OBJECT = { type: "object" };

/** A tool's arguments and its structured result are objects, whether or not the schema says so. */
export const rootShape = (schema: unknown): Shape => schemaReader(schema).shapeOf(schema, AN_OBJECT);

/** The value that stands in for a parameter that is left out. */
export const defaultOf = ({ parts }: Shape): unknown => parts.find((part) => part.default !== undefined)?.default;
