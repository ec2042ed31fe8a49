import type { ErrorObject } from "ajv";
import type { Finding } from "../findings/finding.ts";
import { isLongInteger } from "../formats/exact-numbers.ts";
import { getOwnProperty, isObject } from "../formats/json-value.ts";
import { schemaFindings } from "../formats/schema-findings.ts";
import type { SkillDefinition, SkillInput } from "../formats/types.ts";

type FieldSchema = {
  type: SkillInput["type"] | [SkillInput["type"], "null"];
  enum?: unknown[];
  [keyword: string]: unknown;
};

/** The JSON Schema of a skill's inputs or of its outputs. */
export type FieldsSchema = {
  type: "object";
  properties: Record<string, FieldSchema>;
  required: string[];
  additionalProperties?: false;
};

const IS = {
  string: (value: unknown) => typeof value === "string",
  number: (value: unknown) => Number.isFinite(value) || isLongInteger(value),
  integer: (value: unknown) => Number.isInteger(value) || isLongInteger(value),
  boolean: (value: unknown) => typeof value === "boolean",
  array: Array.isArray,
  object: (value: unknown) => isObject(value) && !isLongInteger(value),
  null: (value: unknown) => value === null,
};

/** Model APIs refuse a list that says nothing of its items. */
const schemaOf = ({ type, description }: Pick<SkillInput, "type" | "description">): FieldSchema => ({
  type,
  description,
  ...(type === "array" && { items: {} }),
});

const inputFieldSchema = (input: SkillInput): FieldSchema => ({
  ...schemaOf(input),
  enum: input.enum,
  default: input.default ?? undefined,
});

export const inputSchemaOf = ({ inputs = [] }: SkillDefinition): FieldsSchema => ({
  type: "object",
  properties: Object.fromEntries(inputs.map((input) => [input.name, inputFieldSchema(input)])),
  required: inputs.filter((input) => input.required && input.default == null).map(({ name }) => name),
  additionalProperties: false,
});

export const outputSchemaOf = ({ outputs = [] }: SkillDefinition): FieldsSchema => ({
  type: "object",
  properties: Object.fromEntries(
    outputs.map((output) => [
      output.name,
      { ...schemaOf(output), ...(output.required === false && { type: [output.type, "null"] }) } as FieldSchema,
    ]),
  ),
  required: outputs.filter(({ required = true }) => required).map(({ name }) => name),
});

type Fault = Pick<ErrorObject, "keyword" | "instancePath" | "params" | "parentSchema" | "data">;

function valueFaults(parentSchema: FieldSchema, data: unknown, instancePath: string): Fault[] {
  const { type, enum: allowedValues } = parentSchema;
  const place = { instancePath, parentSchema, data: isLongInteger(data) ? Number(data) : data };
  if (![type].flat().some((name) => IS[name](data))) return [{ ...place, keyword: "type", params: { type } }];
  const isData = (one: unknown) =>
    one === data || (isLongInteger(one) && isLongInteger(data) && `${one}` === `${data}`);
  return allowedValues?.some(isData) === false ? [{ ...place, keyword: "enum", params: { allowedValues } }] : [];
}

/** Fields are flat, so their faults are listed as Ajv would list them: compiling a schema takes longer than a call. */
function worded(faults: Fault[], value: unknown): Finding[] {
  const errors = faults.map((fault) => ({ ...fault, schemaPath: "#" }));
  return schemaFindings(
    Object.assign(() => errors.length === 0, { errors }),
    value,
  );
}

export function fieldFindings(parentSchema: FieldsSchema, data: Record<string, unknown>): Finding[] {
  const whole = { instancePath: "", parentSchema, data };
  const missing = parentSchema.required
    .filter((name) => !Object.hasOwn(data, name))
    .map((missingProperty) => ({ ...whole, keyword: "required", params: { missingProperty } }));
  const misfits = Object.entries(data).flatMap(([name, value]): Fault[] => {
    const schema = getOwnProperty(parentSchema.properties, name);
    if (schema) return valueFaults(schema, value, `/${name}`);
    if (parentSchema.additionalProperties !== false) return [];
    return [{ ...whole, keyword: "additionalProperties", params: { additionalProperty: name } }];
  });
  return worded([...missing, ...misfits], data);
}

/** Whether an input's own default and choices fit it. The paths start at the input. */
export function declaredValueFindings(input: SkillInput): Finding[] {
  const ofDefault = input.default == null ? [] : valueFaults(inputFieldSchema(input), input.default, "/default");
  const ofChoices = (input.enum ?? []).flatMap((value, index) => valueFaults(schemaOf(input), value, `/enum/${index}`));
  return worded([...ofDefault, ...ofChoices], input);
}
