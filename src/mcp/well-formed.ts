import { specTypeSchemas } from "@modelcontextprotocol/client";
import { error, type Finding, warning } from "../findings/finding.ts";
import { counted, quoted, withCommas } from "../findings/text.ts";
import { isObject } from "../formats/json-value.ts";
import type { Listed, Tool } from "../formats/types.ts";

/** The schemas' limits on a manifest's and a contract's tools. */
const MAX_LENGTHS = { name: 256, description: 20_000 };

const ANY_OUTPUT_SINCE = "2026-07-28";

const isAbsentOr = (value: unknown, fits: (value: unknown) => boolean): boolean => value === undefined || fits(value);
const isText = (value: unknown): value is string => typeof value === "string";

function faultOf(tool: unknown, protocolVersion: string): string | undefined {
  if (!isObject(tool)) return "is not an object";
  if (!isText(tool.name) || !tool.name) return "has no name";
  for (const key of ["title", "description"])
    if (!isAbsentOr(tool[key], isText)) return `has ${quoted(tool[key])} as its \`${key}\`, which must be a string`;
  for (const key of ["outputSchema", "annotations"])
    if (!isAbsentOr(tool[key], isObject)) return `has ${quoted(tool[key])} as its \`${key}\`, which must be an object`;
  for (const [key, limit] of Object.entries(MAX_LENGTHS)) {
    const { length } = [...String(tool[key] ?? "")];
    if (length > limit) return `has a ${key} of ${counted(length, "character")}, and the limit is ${withCommas(limit)}`;
  }
  const { inputSchema } = tool;
  if (!isObject(inputSchema)) return "has no `inputSchema` object";
  // A union at the root is the lint's to judge: it is a schema, though not one that every model takes.
  const isUnion = inputSchema.type === undefined && ["anyOf", "oneOf", "allOf"].some((key) => key in inputSchema);
  if (inputSchema.type !== "object" && !isUnion) return 'has an `inputSchema` without `"type": "object"`';
  if (isObject(tool.outputSchema) && tool.outputSchema.type !== "object" && protocolVersion < ANY_OUTPUT_SINCE)
    return 'has an `outputSchema` without `"type": "object"`';
  const checked = specTypeSchemas.Tool["~standard"].validate({
    ...tool,
    inputSchema: { ...inputSchema, type: "object" },
  });
  const issue = checked.issues?.[0];
  return issue && `has a wrong \`${issue.path?.join(".")}\` (${issue.message})`;
}

/** Keeps the good tools, and names each bad one. */
export function wellFormedTools(sent: unknown[], protocolVersion: string): { tools: Tool[]; findings: Finding[] } {
  const tools: Tool[] = [];
  const findings: Finding[] = [];
  for (const [index, tool] of sent.entries()) {
    const fault = faultOf(tool, protocolVersion);
    if (!fault) tools.push(tool as Tool);
    else {
      findings.push(
        error("PROBE_MALFORMED_TOOL", {
          what: `Tool ${isObject(tool) && tool.name ? quoted(tool.name) : `number ${index + 1}`} ${fault}`,
          why: "Clients that check the list refuse all of it for one such tool.",
          fix: "Correct the tool in the server. If many are wrong, a dependency such as zod has probably moved.",
        }),
      );
    }
  }
  return { tools, findings };
}

export function wellFormedItems(sent: unknown[], method: string): { items: Listed[]; findings: Finding[] } {
  const items = sent.filter(
    (item): item is Listed => isObject(item) && isText(item.name) && isAbsentOr(item.description, isText),
  );
  if (items.length === sent.length) return { items, findings: [] };
  const finding = warning("PROBE_MALFORMED_ITEM", {
    what: `${method} gave ${counted(sent.length - items.length, "item")} whose name or description is not a string`,
    why: "They are left out.",
    fix: "Correct them in the server.",
  });
  return { items, findings: [finding] };
}
