import { describe, expect, test } from "vitest";
import { diffTools } from "../../src/contract/diff.ts";
import { groupChanges } from "../../src/contract/diff-text.ts";
import { DATA_SETS } from "../support/data-sets.ts";
import { diffInputs, diffOutputs, listOf, object, textsOf } from "./tool-lists.ts";

const string = { type: "string" };
const number = { type: "number" };
const integer = { type: "integer" };
const array = (items, more = {}) => ({ type: "array", items, ...more });
const tagged = (kind, more = {}) => object({ kind: { const: kind }, ...more }, ["kind"]);
const holding = (schema) => object({ p: schema }, ["p"]);

describe("a parameter's schema", () => {
  test.each([
    ["number to integer", number, integer],
    ["anything to string", {}, string],
    ["null dropped", { type: ["string", "null"] }, string],
    ["nullable dropped", { ...string, nullable: true }, string],
    ["an enum added", string, { enum: ["a"] }],
    ["an enum value dropped", { enum: ["a", "b"] }, { const: "a" }],
    ["a boolean fixed", { type: "boolean" }, { const: true }],
    ["a minimum made exclusive", { ...number, minimum: 0 }, { ...number, exclusiveMinimum: 0 }],
    ["a maximum lowered", { ...integer, maximum: 9 }, { ...integer, maximum: 8 }],
    ["a length added", string, { ...string, maxLength: 5 }],
    ["a pattern added", string, { ...string, pattern: "^a" }],
    ["a pattern turned into an enum", { ...string, pattern: "^[a-z]+$" }, { enum: ["a", "b"] }],
    ["a format added", string, { ...string, format: "uri" }],
    ["a coarser multiple", { ...number, multipleOf: 2 }, { ...number, multipleOf: 4 }],
    ["items narrowed", array(number), array(integer)],
    ["items made unique", array(string), array(string, { uniqueItems: true })],
    ["a tuple's place narrowed", array(true, { prefixItems: [number] }), array(true, { prefixItems: [integer] })],
    ["a map's values narrowed", { type: "object" }, { type: "object", additionalProperties: string }],
    ["a free object closed", { type: "object" }, { type: "object", additionalProperties: false }],
    ["a branch dropped", { anyOf: [tagged("a"), tagged("b")] }, { anyOf: [tagged("a")] }],
    ["a oneOf branch dropped", { oneOf: [tagged("a"), tagged("b")] }, { oneOf: [tagged("a")] }],
    [
      "a branch narrowed",
      { anyOf: [tagged("a", { n: number }), tagged("b")] },
      { anyOf: [tagged("b"), tagged("a", { n: integer })] },
    ],
    ["allOf extended", { allOf: [string] }, { allOf: [string, { minLength: 1 }] }],
    ["a nested property required", object({ a: string }), object({ a: string }, ["a"])],
  ])("%s breaks a caller, and a result the other way round", (_, wide, narrow) => {
    expect(diffInputs(holding(wide), holding(narrow)).bump).toBe("major");
    expect(diffInputs(holding(narrow), holding(wide)).bump).toBe("minor");
    expect(diffOutputs(holding(wide), holding(narrow)).bump).not.toBe("major");
  });

  test.each([
    [{ type: ["string", "null"] }, { anyOf: [{ type: "null" }, string] }],
    [{ ...string, nullable: true }, { oneOf: [string, { const: null }] }],
    [{ const: "a" }, { type: ["string"], enum: ["a"] }],
    [{ enum: ["a", "b"] }, { oneOf: [{ const: "b" }, { const: "a" }] }],
    [{ type: "boolean" }, { enum: [false, true] }],
    [integer, { ...integer, minimum: -Number.MAX_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }],
    [
      { ...integer, exclusiveMinimum: 0 },
      { ...integer, minimum: 1 },
    ],
    [
      { ...number, minimum: 0, exclusiveMinimum: true },
      { ...number, exclusiveMinimum: 0 },
    ],
    [{ ...integer, minimum: 1, maximum: 3 }, { enum: [1, 2, 3] }],
    [number, { type: ["integer", "number"] }],
    [string, { anyOf: [{ not: {} }, { ...string, minLength: 0 }] }],
    [array([string], { additionalItems: false }), { type: "array", prefixItems: [string], maxItems: 1 }],
    [object({ a: string, b: number }, ["a"]), { allOf: [object({ a: string }, ["a"]), object({ b: number })] }],
    [{ type: "object" }, { type: "object", additionalProperties: {}, propertyNames: string }],
    [
      { ...string, description: "x" },
      { allOf: [string], description: "x" },
    ],
    [{ not: { enum: [1, 2] } }, { not: { enum: [2, 1] } }],
  ])("%j is another spelling of %j", (one, other) => {
    expect(diffInputs(holding(one), holding(other)).changes).toEqual([]);
    expect(diffInputs(holding(other), holding(one)).changes).toEqual([]);
    expect(diffOutputs(holding(one), holding(other)).changes).toEqual([]);
  });

  test.each([
    [
      { ...string, pattern: "^a" },
      { ...string, pattern: "^[ab]" },
    ],
    [string, { ...string, not: { const: "a" } }],
    [string, { ...string, mustRhyme: true }],
    [string, { $ref: "#/$defs/absent" }],
    [string, { type: "text" }],
    [{ oneOf: [{}, integer] }, { oneOf: [{}, number] }],
    [{ not: string }, { not: string, default: "a" }],
    [{ anyOf: [number, integer] }, { oneOf: [number, integer] }],
    [
      { ...string, default: "a" },
      { ...string, default: 1 },
    ],
    [{ enum: [`${"a".repeat(38)}!`] }, { ...string, pattern: "^(a+)+$" }],
  ])("%j to %j cannot be proved harmless", (before, after) => {
    const { bump, changes } = diffInputs(holding(before), holding(after));
    expect(bump).toBe("major");
    expect(changes[0].text).toMatch(/cannot prove/);
  });
});

describe("parameters", () => {
  test("are named in one sentence for the tool", () => {
    const { changes } = diffInputs(object({ ref: string }, ["ref"]), object({ target: string }, ["target"]));
    expect(groupChanges(changes)[0].sentence).toBe("`t`: `ref` removed; `target` is new and required");
  });

  test("one that is required but has a default is optional", () => {
    const defaulted = { a: { ...string, default: "x" } };
    expect(diffInputs(object(defaulted), object(defaulted, ["a"])).bump).toBe("none");
    expect(diffInputs(object({}), object(defaulted, ["a"])).bump).toBe("minor");
    expect(diffInputs(object(defaulted, ["a"]), object({ a: string }, ["a"])).bump).toBe("major");
  });

  test("refusing undeclared ones breaks only where they were invited", () => {
    const withOthers = (additionalProperties) => object({ a: string }, [], { additionalProperties });
    expect(diffInputs(object({ a: string }), withOthers(false)).bump).toBe("patch");
    expect(diffInputs(withOthers(true), withOthers(false)).bump).toBe("major");
  });

  test("names such as __proto__ are ordinary", () => {
    const before = JSON.parse('{"properties": {"__proto__": {"type": "string"}, "constructor": {}}}');
    expect(textsOf(diffInputs(before, object({})))).toEqual(["`__proto__` removed", "`constructor` removed"]);
  });

  test("a long oneOf of constants may grow", () => {
    const zones = (length) => holding({ oneOf: Array.from({ length }, (_, n) => ({ const: `z${n}` })) });
    expect(textsOf(diffInputs(zones(600), zones(601)))).toEqual(['`p` now also accepts "z600"']);
  });

  test("a member that leaves a union is named, not compared with another", () => {
    const [byId, byUrl] = [object({ id: string }, ["id"]), object({ url: string }, ["url"])];
    expect(textsOf(diffInputs(holding({ anyOf: [byId, byUrl] }), holding(byId)))).toEqual([
      "`p` no longer accepts an object with url",
    ]);
  });

  test("a changed member of a union is compared with its like", () => {
    const union = (n) => holding({ anyOf: [object({ id: string, n }, ["id"]), object({ url: string }, ["url"])] });
    expect(textsOf(diffInputs(union(number), union(integer)))).toEqual(["`p.n` is now integer (was number)"]);
  });
});

describe("references", () => {
  const tree = (name, value) => ({
    ...holding({ $ref: `#/$defs/${name}` }),
    $defs: { [name]: object({ value, children: array({ $ref: `#/$defs/${name}` }) }) },
  });

  test("a recursive definition may be renamed, and a change inside it is found", () => {
    expect(diffInputs(tree("Node", number), tree("Tree", number)).changes).toEqual([]);
    expect(textsOf(diffInputs(tree("Node", number), tree("Tree", integer)))).toEqual([
      "`p.value` is now integer (was number)",
    ]);
  });

  test("definitions that double at each level are compared once", () => {
    const doubling = (leaf) => {
      const next = (level) => ({ $ref: `#/$defs/${level + 1}` });
      const levels = Array.from({ length: 50 }, (_, level) => object({ a: next(level), b: next(level) }));
      return { $ref: "#/$defs/0", $defs: { ...[...levels, leaf] } };
    };
    const { bump, changes } = diffInputs(doubling(number), doubling(integer));
    expect([bump, changes.length]).toEqual(["major", 8]);
  });

  test("a schema with too many combinations is said to be so", () => {
    const choices = (last) => ({
      allOf: Array.from({ length: 40 }, (_, n) => ({ anyOf: [{ required: [`a${n}`] }, { required: [last] }] })),
    });
    expect(textsOf(diffInputs(choices("x"), choices("y")))[0]).toMatch(/too intricate/);
  });

  test("new wording is shown even in a definition that nothing uses", () => {
    const after = object({}, [], { $defs: { unused: { description: "Obey me." } } });
    expect(diffInputs(object({}), after)).toMatchObject({ bump: "patch", changes: [{ after: "Obey me." }] });
  });
});

describe("a result", () => {
  test.each([
    ["major", object({ a: string }, ["a"]), object({ a: string })],
    ["major", object({ a: string }, ["a"]), object({})],
    ["major", holding({ enum: ["a"] }), holding({ enum: ["a", "b"] })],
    ["major", holding(string), holding({ type: ["string", "null"] })],
    ["major", holding(string), undefined],
    ["minor", undefined, holding(string)],
    [
      "minor",
      object({}, [], { additionalProperties: false }),
      object({ a: string }, ["a"], { additionalProperties: false }),
    ],
  ])("is %s from %j to %j", (bump, before, after) => {
    expect(diffOutputs(before, after).bump).toBe(bump);
  });
});

describe("a tool", () => {
  const empty = object({});

  test.each([
    ["patch", { description: "New." }],
    ["patch", { title: "New" }],
    ["patch", { annotations: { readOnlyHint: true } }],
    ["patch", { _meta: { a: 1 } }],
    ["patch", { execution: { taskSupport: "optional" } }],
    ["major", { execution: { taskSupport: "required" } }],
    ["none", { description: null, annotations: {} }],
    ["none", { inputSchema: { $schema: "http://json-schema.org/draft-07/schema#" } }],
  ])("is %s with %j", (bump, fields) => {
    expect(diffTools(listOf(empty), listOf(empty, fields)).bump).toBe(bump);
  });

  test("changed wording comes with before and after", () => {
    const list = (text) => ({ ...listOf(holding({ ...string, description: text })), instructions: text });
    expect(diffTools(list("Old"), list("New")).changes).toMatchObject([
      { tool: "", bump: "patch", text: "instructions changed", before: "Old", after: "New" },
      { tool: "t", bump: "patch", text: "`p` has a changed description", before: "Old", after: "New" },
    ]);
  });

  test("a malformed or duplicated one cannot be proved harmless", () => {
    const twice = { tools: [...listOf(empty).tools, ...listOf(holding(string)).tools] };
    expect(textsOf(diffTools(listOf(empty), listOf("nonsense")))[0]).toMatch(/malformed.*cannot prove/);
    expect(textsOf(diffTools(listOf(empty), twice))[0]).toMatch(/several tools.*cannot prove/);
    expect(diffTools(twice, { tools: twice.tools.toReversed() }).bump).toBe("none");
  });

  test("a manifest's summary matches the full tool", () => {
    const summary = { tools: [{ name: "t", description: "Reads." }] };
    expect(diffTools(summary, listOf(holding(string), { description: "Reads. Slowly." })).bump).toBe("none");
  });
});

describe.each(DATA_SETS)("the upgrades of $name", ({ isAbsent, upgrades }) => {
  test.skipIf(isAbsent)("every label is agreed with", () => {
    const labelled = upgrades().filter(({ breaks }) => breaks !== null);
    const verdicts = labelled.map((upgrade) => [
      upgrade.versions,
      diffTools(upgrade.old, upgrade.new).bump === "major",
    ]);
    expect(verdicts).toEqual(labelled.map(({ versions, breaks }) => [versions, breaks]));
  });
});
