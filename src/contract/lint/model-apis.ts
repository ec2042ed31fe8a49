import { type Finding, type JsonPath, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { isObject } from "../../formats/json-value.ts";
import { resolverFor } from "../schema/references.ts";

const NAME_RULES = [
  { api: "OpenAI", form: /^[\w-]{1,64}$/ },
  { api: "Anthropic", form: /^[\w-]{1,128}$/ },
  { api: "Gemini", form: /^[A-Za-z_][\w.:-]{0,127}$/ },
];

const WHY = "A model API refuses the whole request when one of its tools breaks its rules.";

export function nameFindings(name: string, at: JsonPath): Finding[] {
  const refusing = NAME_RULES.filter(({ form }) => !form.test(name)).map(({ api }) => api);
  if (refusing.length === 0) return [];
  const accepted = name
    .replace(/[^\w-]+/g, "_")
    .replace(/^(?![A-Za-z_])/, "_")
    .slice(0, 64);
  return [
    warning("CONTRACT_TOOL_NAME", {
      at: [...at, "name"],
      what: `${listed(refusing)} will refuse the tool name ${quoted(name)}${name.length > 64 ? ` (${name.length} characters)` : ""}`,
      why: WHY,
      fix: `In the server, use at most 64 letters, digits, _ and -, with a letter first, such as ${quoted(accepted)}.`,
    }),
  ];
}

interface Fault {
  at: JsonPath;
  who: string;
  has: string;
  fix: string;
}

function rootFaults(schema: Record<string, unknown>): Fault[] {
  const faults = ["anyOf", "oneOf", "allOf", "enum", "not"]
    .filter((keyword) => keyword in schema)
    .map((keyword) => ({
      at: [keyword],
      who: keyword.endsWith("Of") ? "OpenAI and Anthropic" : "OpenAI",
      has: `has ${keyword} at its root`,
      fix: "make the input one object, and move the choice into a property",
    }));
  if (schema.type !== "object")
    faults.push({
      at: ["type"],
      who: "OpenAI, Anthropic and Gemini",
      has: "is not of type object",
      fix: 'give it "type": "object"',
    });
  for (const key of Object.keys(isObject(schema.properties) ? schema.properties : {})) {
    if (/^[\w.-]{1,64}$/.test(key)) continue;
    const fix = "name it with at most 64 letters, digits, _, . and -";
    faults.push({ at: ["properties", key], who: "Anthropic", has: `has a parameter named ${quoted(key)}`, fix });
  }
  return faults;
}

const HOLDS_SCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];
const NAMES_SCHEMAS = ["properties", "$defs", "definitions"];

function nestedFaults(root: unknown): Fault[] {
  const faults: Fault[] = [];
  const resolve = resolverFor(root);
  const at: JsonPath = [];
  function visitAt(step: string | number, value: unknown, isNamed = false): void {
    at.push(step);
    if (Array.isArray(value)) for (const [index, child] of value.entries()) visitAt(index, child);
    else if (isNamed && isObject(value)) for (const name in value) visitAt(name, value[name]);
    else visit(value);
    at.pop();
  }
  function visit(schema: unknown): void {
    if (!isObject(schema)) return;
    if (schema.type === "array" && schema.items === undefined)
      faults.push({
        at: [...at],
        who: "OpenAI and Gemini",
        has: "has an array with no items",
        fix: 'give the array its "items"',
      });
    if (typeof schema.$ref === "string" && resolve(schema.$ref) === undefined) {
      const has = `refers to ${quoted(schema.$ref)}, which it does not hold`;
      faults.push({
        at: [...at, "$ref"],
        who: "Clients that check schemas",
        has,
        fix: "put the definition in the tool's own $defs",
      });
    }
    for (const keyword of HOLDS_SCHEMAS) if (schema[keyword]) visitAt(keyword, schema[keyword]);
    for (const keyword of NAMES_SCHEMAS) if (schema[keyword]) visitAt(keyword, schema[keyword], true);
  }
  visit(root);
  return faults;
}

/** One warning for each kind of fault in a tool's input schema, at its first place. */
export function inputSchemaFindings(name: string, schema: unknown, at: JsonPath): Finding[] {
  if (!isObject(schema)) return [];
  const faults = [...rootFaults(schema), ...nestedFaults(schema)];
  return faults
    .filter((fault, index) => faults.findIndex(({ fix }) => fix === fault.fix) === index)
    .map((fault) =>
      warning("CONTRACT_TOOL_SCHEMA", {
        at: [...at, "inputSchema", ...fault.at],
        what: `${fault.who} will refuse ${quoted(name)}: its input schema ${fault.has}`,
        why: WHY,
        fix: `In the server, ${fault.fix}.`,
      }),
    );
}
