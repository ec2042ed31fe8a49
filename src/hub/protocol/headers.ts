import { getOwnProperty, isObject } from "../../formats/json-value.ts";

const ENCODED = /^=\?base64\?(.*)\?=$/;
const PLAIN = /^[!-~]([ -~]*[!-~])?$/;

/** Undefined for a header that is missing, or whose Base64 is not valid. */
export function decodeHeader(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  const encoded = ENCODED.exec(value)?.[1];
  if (encoded === undefined) return value;
  const bytes = Buffer.from(encoded, "base64");
  return bytes.toString("base64") === encoded ? bytes.toString() : undefined;
}

const encodeHeader = (value: string): string =>
  PLAIN.test(value) && !ENCODED.test(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;

/** Over HTTP, a modern call repeats in a header each argument that is marked `x-mcp-header`. */
function markedArguments(schema: unknown, value: unknown): [header: string, value: unknown][] {
  if (!isObject(schema) || value === undefined || value === null) return [];
  const header = schema["x-mcp-header"];
  if (typeof header === "string") return [[`Mcp-Param-${header}`, value]];
  if (!isObject(schema.properties) || !isObject(value)) return [];
  return Object.entries(schema.properties).flatMap(([key, property]) =>
    markedArguments(property, getOwnProperty(value, key)),
  );
}

export const argumentHeaders = (schema: unknown, given: unknown): Record<string, string> =>
  Object.fromEntries(markedArguments(schema, given).map(([header, value]) => [header, encodeHeader(String(value))]));

/** The first header that is missing, or that says something else than its argument. */
export function wrongArgumentHeader(schema: unknown, given: unknown, headers: object): string | undefined {
  return markedArguments(schema, given).find(([header, value]) => {
    const sent = decodeHeader(getOwnProperty(headers as Record<string, unknown>, header.toLowerCase()));
    // Only a text, a number or a boolean can be marked, and 42.0 is 42.
    if (typeof value === "number") return !/^-?\d+(\.\d+)?$/.test(sent ?? "") || Number(sent) !== value;
    return typeof value !== "object" && sent !== String(value);
  })?.[0];
}
