import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "../support/property.ts";
import { diffInputs, diffOutputs } from "./tool-lists.ts";

/** `PROPERTY_RUNS=20000 PROPERTY_SEED=7` searches longer, and elsewhere. */
const settings = { numRuns: Number(process.env.PROPERTY_RUNS ?? 400), seed: Number(process.env.PROPERTY_SEED ?? 1) };

const NAMES = ["a", "b"];
const SCALARS = [null, true, false, "", "a", "ab", "abc", -1, 0, 0.5, 1, 2, 3, 4];
const small = fc.integer({ min: 0, max: 3 });
const typed = (type, keywords) =>
  fc.record({ type: fc.constant(type), ...keywords }, { requiredKeys: ["type"], noNullPrototype: true });

/** Every object declares the same names, so that any value made of them holds declared arguments only. */
const objectOf = (schema) =>
  fc.record(
    {
      type: fc.constant("object"),
      properties: fc.record({ a: schema, b: schema }, { noNullPrototype: true }),
      required: fc.subarray(NAMES),
      additionalProperties: fc.constant(false),
    },
    { requiredKeys: ["type", "properties", "required"], noNullPrototype: true },
  );

const { schema } = fc.letrec((tie) => {
  const some = fc.array(tie("schema"), { minLength: 1, maxLength: 3 });
  return {
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(
        fc.constantFrom({}, { type: "boolean" }, { type: "null" }, { type: ["string", "null"] }),
        fc.subarray(SCALARS, { minLength: 1 }).map((values) => ({ enum: values })),
        typed("string", { minLength: small, maxLength: small, pattern: fc.constantFrom("^a", "b$") }),
        typed("number", { minimum: small, exclusiveMaximum: small, multipleOf: fc.constantFrom(0.5, 1, 2) }),
        typed("integer", { exclusiveMinimum: small, maximum: small }),
      ),
      // No `uniqueItems`: Ajv misjudges it beside `prefixItems`.
      typed("array", {
        items: tie("schema"),
        prefixItems: some,
        minItems: small,
        maxItems: small,
      }),
      objectOf(tie("schema")),
      fc
        .tuple(fc.constantFrom("anyOf", "oneOf", "allOf"), some)
        .map(([keyword, branches]) => ({ [keyword]: branches })),
      tie("schema").map((not) => ({ not })),
    ),
  };
});

const withDefault = fc
  .tuple(schema, fc.constantFrom("a", 1, true))
  .map(([each, value]) => ({ ...each, default: value }));
const input = objectOf(schema);
const inputWithDefaults = objectOf(fc.oneof(schema, withDefault));

function childrenOf(node) {
  const lists = ["anyOf", "oneOf", "allOf", "prefixItems", "properties"].flatMap((key) =>
    Object.values(node[key] ?? {}),
  );
  return [...lists, node.items, node.not].filter(Boolean);
}
const nodesOf = (node) => [node, ...childrenOf(node).flatMap(nodesOf)];
const copy = (value) => JSON.parse(JSON.stringify(value));

function rewrite(node, replacement) {
  for (const key of Object.keys(node)) delete node[key];
  Object.assign(node, replacement);
}

/** A small edit at one place, since two unrelated schemas nearly always break. */
function edited(root, [place, how, other]) {
  const result = copy(root);
  const nodes = nodesOf(result);
  const node = nodes[place % nodes.length];
  const droppable = Object.keys(node).filter((key) => key !== "properties" && !(key === "type" && node === result));
  if (how === "drop" || node === result) delete node[droppable[(place >> 4) % droppable.length]];
  else if (how === "replace") rewrite(node, copy(other));
  else if (how === "merge") Object.assign(node, copy(other));
  else rewrite(node, { [how]: [{ ...node, default: undefined }, copy(other)] });
  return copy(result);
}
const edit = fc.tuple(fc.nat(), fc.constantFrom("drop", "drop", "replace", "merge", "anyOf", "oneOf", "allOf"), schema);

function respelled(root, choices) {
  const result = copy(root);
  const $defs = {};
  for (const [index, node] of nodesOf(result).reverse().entries()) {
    const entries = Object.entries(node).map(([key, value]) => [
      key,
      Array.isArray(value) && key !== "prefixItems" ? value.toReversed() : value,
    ]);
    const same = Object.fromEntries(entries.reverse());
    const { type, enum: values, ...rest } = same;
    const choice = choices[index % choices.length];
    if (choice === 0) $defs[index] = same;
    const spellings = [
      { $ref: `#/$defs/${index}` },
      { allOf: [same, {}] },
      { anyOf: [same] },
      type ? { ...rest, anyOf: [type].flat().map((each) => ({ type: each })) } : same,
      values ? { ...rest, anyOf: values.map((value) => ({ const: value })) } : same,
    ];
    rewrite(node, spellings[choice] ?? same);
  }
  return { ...result, $defs, $schema: "https://json-schema.org/draft/2020-12/schema" };
}

const INNER = [undefined, ...SCALARS];
const VALUES = [
  ...INNER,
  [],
  ...SCALARS.flatMap((value) => [[value], [value, value], ["a", value], [value, 1, "a"], [[value]], [{ a: value }]]),
  ...INNER.flatMap((a) => [{ a }, { b: a }, { a, b: a }, { a, b: 1 }, { a: "a", b: a }, { a: [a ?? null] }]),
];
const CALLS = VALUES.flatMap((value) =>
  [undefined, null, "a", 1, value].flatMap((other) => [
    { a: value, b: other },
    { a: other, b: value },
  ]),
).map((call) => JSON.stringify(call));

function lostValue(before, after) {
  const ajv = new Ajv({
    strict: false,
    useDefaults: true,
    validateSchema: false,
    meta: false,
    code: { optimize: false },
  });
  const [old, now] = [ajv.compile(before), ajv.compile(after)];
  return CALLS.find((call) => old(JSON.parse(call)) && !now(JSON.parse(call)));
}

test("a schema equals itself under any reordering or respelling", () => {
  const choices = fc.array(fc.nat(5), { minLength: 1, maxLength: 12 });
  assertProperty(
    fc.property(inputWithDefaults, choices, (before, ways) => {
      expect(diffInputs(before, respelled(before, ways)).changes).toEqual([]);
      expect(diffOutputs(respelled(before, ways), before).changes).toEqual([]);
    }),
    settings,
  );
});

test("where no break is found, arguments that Ajv accepted are still accepted", () => {
  assertProperty(
    fc.property(inputWithDefaults, edit, fc.boolean(), (one, change, backwards) => {
      const [before, after] = backwards ? [edited(one, change), one] : [one, edited(one, change)];
      if (diffInputs(before, after).bump === "major") return;
      expect(lostValue(before, after), JSON.stringify({ before, after })).toBeUndefined();
    }),
    { ...settings, reachedShare: 0.2 },
  );
});

test("where no break is found, every new result fits the old output schema", () => {
  assertProperty(
    fc.property(input, edit, fc.boolean(), (one, change, backwards) => {
      const [before, after] = backwards ? [edited(one, change), one] : [one, edited(one, change)];
      if (diffOutputs(before, after).bump !== "major")
        expect(lostValue(after, before), JSON.stringify({ before, after })).toBeUndefined();
    }),
    { ...settings, reachedShare: 0.2 },
  );
});
