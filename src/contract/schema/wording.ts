import { truncate } from "../../findings/text.ts";
import { isObject } from "../../formats/json-value.ts";
import { canonicalJson } from "../canonical.ts";
import { type Difference, difference } from "./difference.ts";
import { isWording } from "./keywords.ts";
import type { Shape } from "./reader.ts";

const PROSE = ["description", "title", "$comment"];

/** The text of each keyword that only informs, wherever among the shape's parts it stands. */
export function wordingOf({ parts }: Shape): Map<string, string> {
  const texts = new Map<string, Set<string>>();
  for (const [keyword, value] of parts.flatMap(Object.entries)) {
    const isNumberFormat = keyword === "format" && /^(u?int\d*|float|double)$/.test(canonicalJson(value).slice(1, -1));
    if (!isWording(keyword) && !isNumberFormat) continue;
    const text = PROSE.includes(keyword) && typeof (value ?? "") === "string" ? (value ?? "") : canonicalJson(value);
    if (text) texts.set(keyword, (texts.get(keyword) ?? new Set()).add(text));
  }
  return new Map([...texts].map(([keyword, all]) => [keyword, [...all].sort().join("\n")]));
}

function rewording(keyword: string, before = "", after = ""): Difference {
  if (!after) return difference("reworded", `no longer has its ${keyword}`, { before, after });
  const text =
    keyword === "default"
      ? `now defaults to ${truncate(after, 80)}${before && ` (was ${truncate(before, 80)})`}`
      : `has a ${before ? "changed" : "new"} ${keyword}`;
  return difference("reworded", text, { before, after });
}

export function compareWording(before: Shape, after: Shape): Difference[] {
  const [old, now] = [wordingOf(before), wordingOf(after)];
  return [...new Set([...old.keys(), ...now.keys()])]
    .sort()
    .filter((keyword) => old.get(keyword) !== now.get(keyword))
    .map((keyword) => rewording(keyword, old.get(keyword), now.get(keyword)));
}

/** Every description, title and comment in a schema, also in definitions that nothing refers to. */
export function proseIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(proseIn);
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    typeof child === "string" && child && PROSE.includes(key) ? child : proseIn(child),
  );
}
