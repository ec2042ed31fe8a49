import { error, FindingError } from "../findings/finding.ts";
import { stringifyExactly } from "../formats/exact-numbers.ts";
import { isObject } from "../formats/json-value.ts";
import type { Tool } from "../formats/types.ts";
import type { Call } from "./call.ts";
import type { Params, Result } from "./protocol/messages.ts";

const FITS = {
  string: (value: unknown) => typeof value === "string",
  integer: (value: unknown) => Number.isInteger(value) && (value as number) >= 0,
  object: isObject,
};

/** A tool that the hub answers itself. */
export interface OwnTool {
  name: string;
  description: string;
  parameters: Record<string, { type: keyof typeof FITS; description?: string }>;
  required?: string[];
  readOnly?: true;
  /** `input` fits the parameters. */
  run(input: never, call: Call, params: Params): Promise<Result>;
}

export const describeOwnTools = (tools: OwnTool[]): Tool[] =>
  tools.map(({ name, description, parameters, required, readOnly }) => ({
    name,
    description,
    inputSchema: { type: "object", properties: parameters, ...(required && { required }) },
    ...(readOnly && { annotations: { readOnlyHint: true } }),
  }));

export const jsonResult = (value: object): Result => ({
  content: [{ type: "text", text: stringifyExactly(value) }],
  structuredContent: value,
});

export async function runOwnTool(tools: OwnTool[], params: Params, call: Call): Promise<Result> {
  const tool = tools.find(({ name }) => name === params.name) as OwnTool;
  const given = Object.entries(isObject(params.arguments) ? params.arguments : {});
  // Models write null for an argument that they mean to leave out.
  const input = Object.fromEntries(given.filter(([, value]) => value !== null));
  const findings = Object.entries(tool.parameters)
    .filter(([name, { type }]) => (name in input ? !FITS[type](input[name]) : tool.required?.includes(name)))
    .map(([name, { type }]) =>
      error("HUB_BAD_ARGUMENTS", {
        what: `${tool.name} needs "${name}" as ${type === "integer" ? "a whole number" : `a JSON ${type}`}`,
        why: "The call does not fit the tool's schema.",
        fix: `Correct "${name}" and call it again.`,
      }),
    );
  if (findings.length > 0) throw new FindingError(findings);
  return tool.run(input as never, call, params);
}
