import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parse, TomlError } from "smol-toml";
import { error, FindingError } from "../findings/finding.ts";
import { placesIn } from "../findings/place.ts";
import { describeFault } from "../formats/json-syntax.ts";
import { isObject } from "../formats/json-value.ts";
import type { ConfigClient } from "./clients.ts";

export type Config = Record<string, unknown>;

/** It quotes nothing of the file, which may hold secrets. */
export const unusableConfig = (file: string, what: string, place: { line?: number; column?: number } = {}) =>
  new FindingError(
    error("CLIENT_CONFIG_INVALID", {
      file,
      line: place.line,
      column: place.column,
      what,
      why: "The file is left as it is.",
      fix: "Correct it in an editor, then run the command again.",
    }),
  );

/** TOML's integers have 64 bits. One that is too large for a number becomes a `bigint`. */
export const parseToml = (text: string): Config => parse(text, { integersAsBigInt: "asNeeded" });

/** Reads a client's config. JSON may have comments and trailing commas, and an empty file is an empty config. */
export function parseConfig(text: string, format: ConfigClient["format"], file: string): Config {
  if (format === "toml") {
    try {
      return parseToml(text);
    } catch (cause) {
      if (!(cause instanceof TomlError)) throw cause;
      throw unusableConfig(file, cause.message.split("\n")[0] ?? "", cause);
    }
  }
  const faults: ParseError[] = [];
  const value: unknown = parseJsonc(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
  if (faults[0]) {
    const { what, offset } = describeFault(text, faults[0]);
    throw unusableConfig(file, `The file is not valid JSON. ${what}`, placesIn(text)(offset));
  }
  if (value !== undefined && !isObject(value)) throw unusableConfig(file, "The file does not hold a JSON object");
  return value ?? {};
}

export const lineEndOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? "\n";
