import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { _, Ajv } from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import addFormats from "ajv-formats";
import { compile } from "json-schema-to-typescript";

const SCHEMAS = "schema";
const OUT = "src/formats/generated";

/** Writes the types and the validators that derive from `schema/`. */
export async function generateFormats(): Promise<void> {
  const files = readdirSync(SCHEMAS).filter((file) => file.endsWith(".schema.json"));
  mkdirSync(OUT, { recursive: true });
  writeValidators(files);
  await writeTypes(files);
}

/** Validators are compiled here so that a command starts quickly and a page needs no `eval`. */
function writeValidators(files: string[]): void {
  const ajv = new Ajv({
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    code: { source: true, esm: true, formats: _`formats` },
  });
  addFormats(ajv);
  for (const file of files) ajv.addSchema(JSON.parse(readFileSync(`${SCHEMAS}/${file}`, "utf8")), file);
  for (const file of files) {
    const code = standaloneCode(ajv, { validate: file }).replace(
      /require\("ajv\/dist\/runtime\/(\w+)"\)\.default/g,
      "$1",
    );
    const runtime = 'import { equal, formats, ucs2length } from "../validator-runtime.ts";';
    writeFileSync(`${OUT}/${file.replace(".schema.json", ".ts")}`, `// @ts-nocheck\n${runtime}\n${code}\n`);
  }
}

async function writeTypes(files: string[]): Promise<void> {
  const properties = Object.fromEntries(files.map((file) => [file, { $ref: file }]));
  const types = await compile({ type: "object", properties }, "Formats", {
    cwd: SCHEMAS,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    format: false,
    $refOptions: { resolve: { typeSource } },
  });
  writeFileSync(`${OUT}/types.ts`, types);
}

function forTypes(key: string, value: { pattern?: unknown } | null): unknown {
  // "One of these fields is required" would become a union that hides the fields.
  if (key === "anyOf" || key === "$id") return undefined;
  // The generator reads no pattern, and would allow any text where only "any" is valid.
  return value?.pattern === "^any$" ? { ...value, tsType: '"any" | string[]' } : value;
}

const typeSource = {
  order: 1,
  canRead: true,
  read: ({ url }: { url: string }) => JSON.parse(readFileSync(`${SCHEMAS}/${url.split("/").at(-1)}`, "utf8"), forTypes),
};
