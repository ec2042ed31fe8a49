import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parametersOf } from "../../src/contract/parameters.ts";

const object = (properties, required = [], more = {}) => ({ type: "object", properties, required, ...more });
const text = { type: "string" };
const paths = (rows = [], above = "") =>
  rows.flatMap(({ name, fields }) => [above + name, ...paths(fields, `${above}${name}/`)]);

test("parameters are listed through references, and a recursive one points back", () => {
  const node = { $ref: "#/$defs/Node" };
  const schema = object(
    { mode: { enum: ["a", "b"], default: "a" }, tree: { ...node, description: "The root." } },
    ["mode", "tree"],
    {
      $defs: { Node: object({ id: { type: ["integer", "null"] }, children: { type: "array", items: node } }, ["id"]) },
    },
  );
  const eachItem = { name: "each item", isLabel: true, type: "object", sameAs: "tree" };
  expect(parametersOf(schema)).toEqual([
    {
      name: "tree",
      type: "object",
      required: true,
      description: "The root.",
      fields: [
        { name: "id", type: "integer or null", required: true },
        { name: "children", type: "array of object", fields: [eachItem] },
      ],
    },
    { name: "mode", type: "string", default: '"a"', values: ['"a"', '"b"'] },
  ]);
});

test.each([
  ["a map", { additionalProperties: object({ url: text }), type: "object" }, ["any key", "any key/url"]],
  ["patterned keys", { type: "object", patternProperties: { "^x": text } }, ["any key that matches ^x"]],
  ["a tuple", { type: "array", prefixItems: [text, object({ x: text })] }, ["item 1", "item 2", "item 2/x"]],
  ["a list of lists", { type: "array", items: { type: "array", items: object({ x: text }) } }, ["x"]],
  [
    "variants",
    object({ id: text }, [], { oneOf: [object({ url: text }), object({ file: text })] }),
    ["id", "option 1", "option 1/url", "option 2", "option 2/file"],
  ],
  [
    "a dependent field",
    object({}, [], { dependentSchemas: { a: object({ b: text }) } }),
    ["in some cases", "in some cases/b"],
  ],
])("the fields of %s are listed", (_, schema, expected) => {
  expect(paths(parametersOf(object({ value: schema }))[0].fields)).toEqual(expected);
});

test("an array has its items' allowed values and description", () => {
  const schema = object({ days: { type: "array", items: { enum: ["mon", "tue"], description: "A day." } } });
  expect(parametersOf(schema)).toMatchObject([{ itemValues: ['"mon"', '"tue"'], description: "A day." }]);
});

test("a definition that doubles at each level is listed in a size like its schema's", () => {
  const next = (level) => ({ $ref: `#/$defs/${level + 1}` });
  const levels = Array.from({ length: 40 }, (_, level) => object({ left: next(level), right: next(level) }));
  const rows = paths(parametersOf({ ...next(-1), $defs: { ...levels, 40: object({ leaf: text }) } }));
  expect(rows.length).toBeLessThan(120);
  expect(rows).toContain(`${"left/".repeat(40)}leaf`);
});

test("every property of every recorded tool can be reached", () => {
  const namesIn = (value) =>
    value && typeof value === "object"
      ? Object.entries(value).flatMap(([key, child]) => {
          if (["$defs", "definitions", "default", "examples", "not"].includes(key)) return [];
          if (key !== "properties") return namesIn(child);
          return Object.entries(child).flatMap(([name, schema]) => [name, ...namesIn(schema)]);
        })
      : [];
  const allNames = (rows = []) => rows.flatMap(({ name, fields }) => [name, ...allNames(fields)]);
  const tools = readdirSync("registry/servers", { recursive: true })
    .filter((path) => path.endsWith("contract.json"))
    .flatMap((path) => JSON.parse(readFileSync(`registry/servers/${path}`, "utf8")).tools);
  expect(tools.length).toBeGreaterThan(500);
  const missing = tools.flatMap(({ name, inputSchema }) => {
    const listed = new Set(allNames(parametersOf(inputSchema)));
    return namesIn(inputSchema).flatMap((property) => (listed.has(property) ? [] : `${name}: ${property}`));
  });
  expect(missing).toEqual([]);
});
