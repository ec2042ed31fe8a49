import { isObject } from "../../formats/json-value.ts";
import { canonicalJson } from "../canonical.ts";
import { isTypeName, type JsonType, type Keywords, remembered } from "./variant.ts";

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const WORDING = words(`
  description title default examples example deprecated readOnly writeOnly $comment contentMediaType contentEncoding
  contentSchema discriminator externalDocs xml markdownDescription enumNames enumTitles enumDescriptions
  markdownEnumDescriptions deprecationMessage errorMessage propertyOrdering _meta`);

/** A keyword that tells a reader something and refuses no value. */
export const isWording = (keyword: string): boolean => WORDING.has(keyword) || keyword.startsWith("x-");

const isNumber = (value: unknown): boolean => typeof value === "number";
const isFlag = (value: unknown): boolean => typeof value === "boolean";

/** The keywords that are read elsewhere, each with the test of a value that can be read. */
const UNDERSTOOD = new Map(
  (
    [
      [
        "$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $defs definitions $ref $dynamicRef",
        () => true,
      ],
      ["$recursiveRef const items additionalItems additionalProperties propertyNames then else", () => true],
      ["minimum maximum minLength maxLength minItems maxItems minProperties maxProperties multipleOf", isNumber],
      ["minContains maxContains", isNumber],
      ["exclusiveMinimum exclusiveMaximum", (value) => isNumber(value) || isFlag(value)],
      ["allOf anyOf oneOf enum required prefixItems", Array.isArray],
      ["nullable uniqueItems", isFlag],
      ["properties", isObject],
      ["type", (value) => [value].flat().every(isTypeName)],
    ] satisfies [string, (value: unknown) => boolean][]
  ).flatMap(([keywords, isReadable]) => [...words(keywords)].map((keyword) => [keyword, isReadable] as const)),
);

const ONLY_FOR = new Map<string, JsonType>([
  ["pattern", "string"],
  ["contains", "array"],
  ["unevaluatedItems", "array"],
  ...[...words("patternProperties dependencies dependentRequired dependentSchemas unevaluatedProperties")].map(
    (keyword) => [keyword, "object"] as const,
  ),
]);

/** A demand that can be seen to be the same as another, but not to be wider or narrower. */
export interface Rule {
  keyword: string;
  /** All of it that is not a schema, as canonical JSON. */
  data: string;
  schemas: unknown[];
}

function rulesFrom(part: Keywords, keyword: string, type: JsonType): Rule[] {
  const value = part[keyword];
  const rule = (data: unknown, schemas: unknown[] = [], name = keyword): Rule => ({
    keyword: name,
    data: canonicalJson(data),
    schemas,
  });
  if (isWording(keyword) || UNDERSTOOD.get(keyword)?.(value) || (ONLY_FOR.get(keyword) ?? type) !== type) return [];
  switch (keyword) {
    case "format":
      return type === "string" || (type === "number" && value === "int32") ? [rule(value)] : [];
    case "not":
    case "unevaluatedItems":
    case "unevaluatedProperties":
      return [rule(null, [value])];
    case "if":
      return [rule(null, [value, part.then ?? true, part.else ?? true])];
    case "contains":
      return [rule([part.minContains ?? 1, part.maxContains], [value])];
    case "patternProperties":
    case "dependencies":
    case "dependentRequired":
    case "dependentSchemas":
      if (!isObject(value)) return [rule(value)];
      return Object.entries(value).flatMap(([key, demand]) => {
        if (Array.isArray(demand)) return demand.map((name) => rule([key, name], [], "dependentRequired"));
        return rule(key, [demand], keyword === "dependencies" ? "dependentSchemas" : keyword);
      });
    default:
      return [rule(value)];
  }
}

export const rulesOf = remembered(({ parts, type }) =>
  parts.flatMap((part) => Object.keys(part).flatMap((keyword) => rulesFrom(part, keyword, type))),
);
