import { getOwnProperty, isObject } from "../../formats/json-value.ts";

const ENCODED = /^=\?base64\?(.*)\?=$/;
const PLAIN = /^[!-~]([ -~]*[!-~])?$/;

export function decodeHeader(value: string): string {
  const encoded = ENCODED.exec(value)?.[1];
  return encoded === undefined ? value : Buffer.from(encoded, "base64").toString();
}

const encodeHeader = (value: string): string =>
  PLAIN.test(value) && !ENCODED.test(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;

/** A modern HTTP server refuses a call unless each argument marked `x-mcp-header` is repeated in a header. */
export function argumentHeaders(schema: unknown, value: unknown): [name: string, value: string][] {
  if (!isObject(schema) || value === undefined || value === null) return [];
  const header = schema["x-mcp-header"];
  if (typeof header === "string") return [[`Mcp-Param-${header}`, encodeHeader(String(value))]];
  if (!isObject(schema.properties) || !isObject(value)) return [];
  return Object.entries(schema.properties).flatMap(([key, property]) =>
    argumentHeaders(property, getOwnProperty(value, key)),
  );
}
