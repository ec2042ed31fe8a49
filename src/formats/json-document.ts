import { error, type Finding } from "../findings/finding.ts";
import { placesIn } from "../findings/place.ts";
import { spansIn } from "./json-spans.ts";
import { duplicateKeys, readFaultyJson } from "./json-syntax.ts";
import { countKeys, parseOrUndefined } from "./json-value.ts";
import { LIMITS } from "./limits.ts";

/** A JSON file as it was read. `value` is undefined when it could not be parsed. */
export interface JsonDocument {
  file: string;
  text: string;
  value: unknown;
  /** Errors in the text itself, with their lines and columns. */
  findings: Finding[];
}

const tooDeep = (): Finding =>
  error("LIMIT_EXCEEDED", {
    what: `The JSON is nested more than ${LIMITS.nesting} levels deep, which is the limit`,
    why: "Deeper input is refused before it is read.",
    fix: "Flatten it, or check that it is the right file.",
  });

export function parseJsonDocument(text: string, file: string): JsonDocument {
  const document = (value: unknown, findings: Finding[], source = text): JsonDocument => ({
    file,
    text: source,
    value,
    findings: findings.map((finding) => ({ ...finding, file })),
  });

  const value = parseOrUndefined(text);
  if (value === undefined) {
    if (bracketDepth(text) > LIMITS.nesting) return document(undefined, [tooDeep()]);
    const { findings, blanked } = readFaultyJson(text);
    const recovered = parseOrUndefined(blanked);
    return document(recovered, recovered === undefined ? findings : [...findings, ...duplicateKeys(blanked)], blanked);
  }
  const keys = countKeys(value, LIMITS.nesting);
  if (keys === undefined) return document(undefined, [tooDeep()]);
  // Each key ends in `":`. If that count equals the number of keys, there is no duplicate, and the slow scan is skipped.
  // A quote after a lone backslash is inside a string, such as one that holds JSON itself.
  return document(value, keys === (text.match(/"(?<![^\\]\\")\s*:/g)?.length ?? 0) ? [] : duplicateKeys(text));
}

function bracketDepth(text: string): number {
  let depth = 0;
  let deepest = 0;
  for (const [token] of text.matchAll(/"(?:[^"\\\n]|\\.)*"?|[[\]{}]/g)) {
    if (token === "[" || token === "{") deepest = Math.max(deepest, ++depth);
    else if (token === "]" || token === "}") depth = Math.max(0, depth - 1);
  }
  return deepest;
}

/** Gives findings about a document's value their file, line and column. */
export function locate(findings: Finding[], { file, text }: Pick<JsonDocument, "file" | "text">): Finding[] {
  if (findings.length === 0) return findings;
  const spanOf = spansIn(
    text,
    findings.map(({ at = [] }) => at),
  );
  const placeAt = placesIn(text);
  return findings.map((finding) => {
    const span = spanOf(finding.at ?? [], finding.at_key);
    return Object.assign({}, finding, { file }, span && placeAt(span.offset, span.length));
  });
}
