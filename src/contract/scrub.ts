import type { Finding } from "../findings/finding.ts";
import { isObject } from "../formats/json-value.ts";

export type Scrub = (text: string) => string;

/** A shorter value could be part of any word, so it is replaced only where it stands alone. */
const DISTINCTIVE_LENGTH = 8;

/** `true`, `false` or a small number is no secret, and appears in many ordinary sentences. */
const COMMONPLACE = /^(.{0,3}|true|false)$/is;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Replaces each path or secret with its placeholder, also where it is written into a URL or into JSON. */
export function scrubber(placeholders: [text: string, placeholder: string][]): Scrub {
  const spellings = placeholders
    .filter(([text]) => !COMMONPLACE.test(text))
    .flatMap(([text, placeholder]) =>
      [text, encodeURI(text), encodeURIComponent(text), JSON.stringify(text).slice(1, -1)].map(
        (spelling) => [spelling, placeholder] as const,
      ),
    );
  const bySpelling = new Map(spellings.sort(([a], [b]) => b.length - a.length));
  if (bySpelling.size === 0) return (text) => text;
  const forms = [...bySpelling.keys()].map((text) =>
    text.length < DISTINCTIVE_LENGTH ? `(?<!\\w)${escaped(text)}(?!\\w)` : escaped(text),
  );
  const pattern = new RegExp(forms.join("|"), "g");
  return (text) => text.replace(pattern, (found) => bySpelling.get(found) ?? "");
}

export function scrubJson<Value>(value: Value, scrub: Scrub): Value {
  if (typeof value === "string") return scrub(value) as Value;
  if (Array.isArray(value)) return value.map((item) => scrubJson(item, scrub)) as Value;
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, item]) => [
    key.length < DISTINCTIVE_LENGTH ? key : scrub(key),
    scrubJson(item, scrub),
  ]);
  return Object.fromEntries(members);
}

export const scrubFinding = (finding: Finding, scrub: Scrub): Finding => ({
  ...finding,
  what: scrub(finding.what),
  ...(finding.server_text && { server_text: scrub(finding.server_text) }),
  ...(finding.detail && { detail: scrub(finding.detail) }),
});
