import manifestSchema from "../../schema/manifest.schema.json";
import { withCommas } from "../../src/findings/text.ts";
import { table } from "./table.ts";

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  description?: string;
  type?: string | string[];
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  maxLength?: number;
  maxItems?: number;
}

const definitions: Record<string, Schema> = manifestSchema.definitions;

function resolved(schema: Schema): Schema {
  const reference = schema.$ref ?? schema.allOf?.[0]?.$ref;
  return { ...definitions[reference?.split("/").at(-1) ?? ""], ...schema };
}

function typeOf({ enum: values, type = [], items, maxLength, maxItems }: Schema): string {
  if (values) return values.map((value) => `\`${value}\``).join(", ");
  const limit = maxLength ?? maxItems;
  const name = items ? `list of ${typeOf({ ...resolved(items), maxLength: undefined })}` : [type].flat().join(" or ");
  return limit ? `${name}, at most ${withCommas(limit)}` : name;
}

function rows({ properties = {}, required = [] }: Schema, prefix: string): string[][] {
  return Object.entries(properties).flatMap(([key, property]) => {
    const field = resolved(property);
    const name = `\`${prefix}${key}\`${required.includes(key) ? " (required)" : ""}`;
    const row = [name, typeOf(field), field.description ?? ""];
    if (key === "sse") return [[name, "object", `${field.description} It has the fields of \`http\`.`]];
    return [
      row,
      ...(field.items ? rows(resolved(field.items), `${prefix}${key}[].`) : rows(field, `${prefix}${key}.`)),
    ];
  });
}

export const fieldsPage = (): string => `# Manifest reference

Every field of \`manifest.json\`, from [the schema](../schema/manifest.schema.json). [The cookbook](manifest.md) has
examples, and the rules that a schema cannot state. A limit counts characters for a string and items for a list.

${table(["Field", "Type", "Meaning"], rows(manifestSchema, ""))}
`;
