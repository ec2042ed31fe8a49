import type { ErrorObject } from "ajv";
import { nearest, sameWord } from "../findings/did-you-mean.ts";
import { error, type Finding, type JsonPath } from "../findings/finding.ts";
import { counted, firstSentence, listed, quoted, withCommas } from "../findings/text.ts";
import { isObject, pathText } from "./json-value.ts";
import { ucs2length } from "./validator-runtime.ts";

/** A validator from `generated/`, or one that Ajv compiled with `allErrors` and `verbose`. */
export type Validator = ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };

const MAX_FINDINGS = 200;

/** Checks a value against a schema, and says each fault once in plain words. */
export function schemaFindings(validate: Validator, value: unknown): Finding[] {
  if (validate(value)) return [];
  const findings = (validate.errors ?? [])
    .filter(({ keyword, schemaPath }) => keyword !== "propertyNames" && !/\/anyOf\/\d+\/required$/.test(schemaPath))
    .slice(0, MAX_FINDINGS)
    .map((fault) => toFinding(fault, pathOf(fault, value)));
  // A misspelt field is one mistake, not an unknown field and a missing one.
  const renamed = new Set(
    findings.flatMap(({ at = [], autofix }) =>
      autofix && "rename" in autofix ? pathText([...at.slice(0, -1), autofix.rename]) : [],
    ),
  );
  return findings.filter(({ code, at = [] }) => code !== "SCHEMA_MISSING_FIELD" || !renamed.has(pathText(at)));
}

function pathOf({ instancePath }: ErrorObject, root: unknown): JsonPath {
  let parent = root;
  return instancePath
    .split("/")
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
      const step = Array.isArray(parent) ? Number(key) : key;
      parent = (parent as Record<string, unknown>)[key];
      return step;
    });
}

const nameOf = (path: JsonPath): string => (path.length ? quoted(pathText(path)) : "The top level");

function toFinding(fault: ErrorObject, at: JsonPath): Finding {
  if (fault.keyword === "additionalProperties") return unknownField(fault, at);
  if (fault.keyword === "required") return missingField(fault, at, [fault.params.missingProperty]);
  const choices: { required?: string[] }[] = fault.keyword === "anyOf" ? fault.parentSchema?.anyOf : [];
  const fields = choices.flatMap(({ required = [] }) => required);
  if (fields.length > 0) return missingField(fault, at, fields);

  const why = fault.parentSchema?.description ?? "The schema does not allow it.";
  if (fault.propertyName !== undefined) {
    return error("SCHEMA_INVALID_VALUE", {
      at: [...at, fault.propertyName],
      at_key: true,
      what: `${quoted(fault.propertyName)} is not a valid name in ${nameOf(at)}`,
      why,
      fix: `Use a name that fits ${fault.parentSchema?.pattern}.`,
    });
  }
  return error("SCHEMA_INVALID_VALUE", { at, why, ...invalidValue(fault, nameOf(at)) });
}

function missingField({ parentSchema }: ErrorObject, at: JsonPath, fields: string[]): Finding {
  const [field = ""] = fields;
  const schema = parentSchema?.properties?.[field];
  const example = schema?.examples?.[0] ?? schema?.enum?.at(-1);
  return error("SCHEMA_MISSING_FIELD", {
    at: [...at, field],
    what: `${listed(
      fields.map((name) => nameOf([...at, name])),
      "or",
    )} is missing`,
    why: `It is required. ${firstSentence(schema?.description ?? "")}`.trimEnd(),
    fix: example === undefined ? `Add "${field}".` : `Add it, such as "${field}": ${quoted(example)}.`,
  });
}

function unknownField({ params, parentSchema, data }: ErrorObject, at: JsonPath): Finding {
  const field: string = params.additionalProperty;
  const known = Object.keys(parentSchema?.properties ?? {});
  const unused = known.filter((name) => !(isObject(data) && name in data));
  const meant = nearest(field, unused);
  const isSlip =
    meant && (sameWord(field, [meant]) || (Math.abs(meant.length - field.length) < 2 && nearest(field, [meant], 0.25)));
  return error("SCHEMA_UNKNOWN_FIELD", {
    at: [...at, field],
    at_key: true,
    what: `${nameOf([...at, field])} is not a known field`,
    why: "Nothing would read it.",
    fix: meant ? `Did you mean "${meant}"?` : `Remove it. The fields here are ${listed(known)}.`,
    ...(meant && { suggestion: meant }),
    ...(isSlip && { autofix: { rename: meant } }),
  });
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

type Wording = Pick<Finding, "what" | "fix" | "autofix">;

function invalidValue(fault: ErrorObject, name: string): Wording {
  const { keyword, params, data, parentSchema } = fault;
  const example = parentSchema?.examples?.[0] ?? exampleObject(fault);
  const suchAs = example === undefined ? "" : `, such as ${quoted(example)}`;
  switch (keyword) {
    case "type": {
      const wanted = listed(
        [params.type].flat().map((type) => TYPE_NAMES[type] ?? type),
        "or",
      );
      const found = isObject(data) ? "an object" : Array.isArray(data) ? "a list" : quoted(data);
      return { what: `${name} must be ${wanted}, and is ${found}`, ...retyped(fault, `Write ${wanted}${suchAs}.`) };
    }
    case "enum": {
      const allowed: string[] = params.allowedValues.map(String);
      const same = sameWord(String(data), allowed);
      const meant = nearest(String(data), allowed);
      const fix = `${meant ? `Did you mean "${meant}"? ` : ""}Use ${listed(allowed.map(quoted), "or")}.`;
      return { what: `${name} cannot be ${quoted(data)}`, fix, ...(same && { autofix: { set: same } }) };
    }
    case "const":
      return {
        what: `${name} is ${quoted(data)}, not ${quoted(params.allowedValue)}`,
        fix: "Update hive-mcp, or correct the value.",
      };
    case "maxLength":
    case "maxItems": {
      const size = Array.isArray(data) ? counted(data.length, "item") : counted(ucs2length(String(data)), "character");
      return { what: `${name} has ${size}, and the limit is ${withCommas(params.limit)}`, fix: "Shorten it." };
    }
    case "minLength":
    case "minItems":
      return { what: `${name} is ${params.limit === 1 ? "empty" : "too short"}`, fix: `Fill it in${suchAs}.` };
    case "uniqueItems":
      return {
        what: `${name} lists a value twice`,
        fix: "Keep one of the two.",
        autofix: { set: [...new Set(data as unknown[])] },
      };
    case "pattern":
    case "format": {
      const form = params.format ?? (params.pattern.startsWith("^https?") ? "link that starts with https://" : "value");
      return { what: `${name} cannot be ${quoted(data)}`, fix: `Write a valid ${form}${suchAs}.` };
    }
    default:
      return { what: `${name} ${fault.message}, and is ${quoted(data)}`, fix: "Correct the value." };
  }
}

/** The smallest object that a schema takes. Text that was written in its place fills its first field. */
function exampleObject({ parentSchema, data }: ErrorObject): Record<string, unknown> | undefined {
  if (parentSchema?.type !== "object") return undefined;
  const {
    properties = {},
    anyOf = [],
    required = anyOf[0]?.required ?? Object.keys(properties).slice(0, 1),
  } = parentSchema;
  if (required.length === 0) return undefined;
  return Object.fromEntries(
    required.map((field: string, index: number) => {
      const { type, examples = [], enum: allowed = [] } = properties[field] ?? {};
      const isGiven = index === 0 && typeof data === "string" && type === "string" && allowed.length === 0;
      return [field, isGiven ? data : (examples[0] ?? allowed[0] ?? (type === "array" ? ["…"] : "…"))];
    }),
  );
}

/** A quoted number or truth value, and a lone word where a list of words belongs, can mean only one thing. */
function retyped({ params, data, parentSchema }: ErrorObject, fix: string): Omit<Wording, "what"> {
  const types = [params.type].flat();
  const set = (value: unknown) => ({ fix: `Write ${quoted(value)}.`, autofix: { set: value } });
  if (typeof data === "number" && types.includes("string") && Number.isInteger(data) && !parentSchema?.pattern)
    return set(String(data));
  if (typeof data !== "string") return { fix };
  if (types.includes("boolean") && /^(true|false)$/i.test(data)) return set(data.toLowerCase() === "true");
  if (types.includes("integer") && /^\d+$/.test(data)) return set(Number(data));
  if (parentSchema?.items?.type === "string" && /^[\w-]+$/.test(data)) return set([data]);
  return { fix };
}
