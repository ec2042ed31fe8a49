import { HUB_INFO } from "../protocol/eras.ts";
import { PAGE } from "./rest-list.ts";

export interface Operation {
  operationId: string;
  summary: string;
  parameters?: { name: string; in: "query" | "path"; description: string; required?: true; schema: object }[];
  requestBody?: { description: string; required: true; content: object };
  responses: Record<string, { description: string; content?: object }>;
}

const [text, count, object] = [{ type: "string" }, { type: "integer", minimum: 0 }, { type: "object" }];
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const listOf = (items: object) => ({ type: "array", items });
const objectOf = (always: object, maybe: object = {}) => ({
  type: "object",
  required: Object.keys(always),
  properties: { ...always, ...maybe },
});
const json = (description: string, schema: object) => ({ description, content: { "application/json": { schema } } });
const refusal = (description: string) => json(description, ref("Refusal"));
const query = (name: string, description: string, schema: object) => ({
  name,
  in: "query" as const,
  description,
  schema,
});
const skillAnd = (always: object, maybe?: object) => ({ allOf: [ref("Skill"), objectOf(always, maybe)] });

const NAME = { name: "name", in: "path", description: "The skill's name.", required: true, schema: text } as const;
const FINDINGS = listOf(ref("Finding"));
const UNKNOWN = refusal("There is no such skill.");
const UPLOADED = skillAnd({ replaced: { type: "boolean" }, digest: text, findings: FINDINGS });

const SCHEMAS = {
  Skill: objectOf(
    { name: text, description: text, kind: { enum: ["tool", "prompt"] } },
    { version: text, runtime: { enum: ["python-script", "node-script"] }, category: text, tags: listOf(text) },
  ),
  Finding: objectOf(
    { code: text, severity: { enum: ["error", "warning"] }, what: text, why: text, fix: text },
    { file: text, line: count, column: count, detail: text },
  ),
  Refusal: objectOf({ status: { const: "error" }, error: text, findings: FINDINGS }),
  Result: objectOf(
    { status: { enum: ["success", "error", "timeout"] }, duration_ms: count },
    { output: object, error: text, findings: FINDINGS },
  ),
};

export const PATHS: Record<string, { get: Operation } | { post: Operation }> = {
  "/api/v1/skills": {
    get: {
      operationId: "listSkills",
      summary: "List the skills by name, or search them.",
      parameters: [
        query("q", "Words to search for. The best match comes first.", text),
        query("category", "Only the skills of this category.", text),
        query("limit", `How many to give: ${PAGE.usual} unless set.`, {
          ...count,
          maximum: PAGE.most,
          default: PAGE.usual,
        }),
        query("offset", "How many to skip.", count),
      ],
      responses: {
        200: json(
          "A page of skills, and the total that match.",
          objectOf({ skills: listOf(ref("Skill")), total: count, limit: count, offset: count }),
        ),
        400: refusal("The limit or the offset is out of range."),
      },
    },
  },
  "/api/v1/skills/{name}": {
    get: {
      operationId: "getSkill",
      summary: "Describe a skill.",
      parameters: [NAME],
      responses: {
        200: json(
          "Its whole front matter, its instructions and references, and the JSON Schemas of a tool.",
          skillAnd({ instructions: text, references: listOf(text) }, { input_schema: object, output_schema: object }),
        ),
        404: UNKNOWN,
      },
    },
  },
  "/api/v1/skills/{name}/execute": {
    post: {
      operationId: "executeSkill",
      summary: "Run a skill's script.",
      parameters: [NAME],
      requestBody: { ...json('JSON: {"inputs": {…}}', objectOf({}, { inputs: object })), required: true },
      responses: {
        200: json("The script ran. The status says whether it succeeded.", ref("Result")),
        400: refusal("The inputs do not fit, or the skill cannot be run."),
        404: UNKNOWN,
        413: refusal("The request is too large."),
        503: refusal("Too many calls are waiting."),
      },
    },
  },
  "/api/v1/skills/upload": {
    post: {
      operationId: "uploadSkill",
      summary: "Add a skill. If this fails, the skill that was there stays.",
      parameters: [
        query("overwrite", "Whether to replace a skill of the same name.", { type: "boolean", default: false }),
      ],
      requestBody: {
        description: 'A form with a ZIP of the skill in the field "file".',
        required: true,
        content: { "multipart/form-data": { schema: objectOf({ file: { ...text, format: "binary" } }) } },
      },
      responses: {
        200: json("It has replaced the old one.", UPLOADED),
        201: json("It is added.", UPLOADED),
        400: refusal("The archive or the skill in it is refused."),
        403: refusal("The hub was started without --allow-upload."),
        409: refusal("There is already a skill of that name."),
        413: refusal("The files are too many or too large."),
      },
    },
  },
  "/api/v1/admin/reload": {
    post: {
      operationId: "reloadSkills",
      summary: "Read every skill again now. Changes are also picked up without this.",
      responses: {
        200: json(
          "How many are served, and what is wrong with the rest.",
          objectOf({ loaded: count, failed: listOf(objectOf({ folder: text, findings: FINDINGS })) }),
        ),
      },
    },
  },
};

export const OPENAPI_DOCUMENT = {
  openapi: "3.1.0",
  info: { title: "hive-mcp skills", version: HUB_INFO.version },
  security: [{ token: [] }],
  paths: PATHS,
  components: {
    schemas: SCHEMAS,
    securitySchemes: { token: { type: "http", scheme: "bearer", description: "What `hive-mcp token` prints." } },
  },
};
