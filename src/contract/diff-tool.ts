import { quoted } from "../findings/text.ts";
import { getOwnProperty, isObject } from "../formats/json-value.ts";
import type { Bump, ToolChange } from "../formats/types.ts";
import { canonicalJson } from "./canonical.ts";
import { compareSchemas } from "./schema/compare.ts";
import { breaks, CANNOT_PROVE, type Difference, type Side } from "./schema/difference.ts";
import { proseIn } from "./schema/wording.ts";

export type Change = Omit<ToolChange, "tool" | "kind">;
type Fields = Record<string, unknown>;

export const asText = (value: unknown): string =>
  typeof (value ?? "") === "string" ? String(value ?? "") : canonicalJson(value);

/** A change to text that a model reads. */
export function reworded(subject: string, old: unknown, now: unknown): Change[] {
  const [before, after] = [asText(old), asText(now)];
  if (before === after) return [];
  return [{ bump: "patch", text: `${subject} ${before ? (after ? "changed" : "removed") : "added"}`, before, after }];
}

function bumpOf(difference: Difference, side: Side): Bump {
  if (breaks(difference, side)) return "major";
  return ["reworded", "tidied"].includes(difference.fact.effect) ? "patch" : "minor";
}

function toChange(difference: Difference, side: Side): Change {
  const { effect: _, text, ...wording } = difference.fact;
  const path = difference.path.replace(/^\./, "");
  const subject = difference.path ? `${side === "output" ? "output " : ""}\`${path}\`` : `the ${side}`;
  return { bump: bumpOf(difference, side), text: `${subject} ${text}`, ...wording };
}

/** Text that is new and that no other change shows, as inside a new parameter or in an unused definition. */
function otherNewProse(before: unknown, after: unknown, shown: Change[], side: Side): Change[] {
  const known = new Set([...proseIn(before), ...shown.flatMap((change) => change.after?.split("\n") ?? [])]);
  const fresh = [...new Set(proseIn(after))].filter(
    (text) => !known.has(text) && !text.split("\n").every((line) => known.has(line)),
  );
  return fresh.length
    ? [{ bump: "patch", text: `the ${side} schema has other new wording`, after: fresh.sort().join("\n") }]
    : [];
}

function schemaChanges(before: unknown, after: unknown, side: Side): Change[] {
  if (canonicalJson(before) === canonicalJson(after)) return [];
  if (side === "output" && (before ?? undefined) === undefined) return [{ bump: "minor", text: "output schema added" }];
  if (side === "output" && (after ?? undefined) === undefined)
    return [{ bump: "major", text: "output schema removed" }];
  if (!isObject(before) || !isObject(after))
    return [
      {
        bump: "major",
        text: `the ${isObject(after) ? "old" : "new"} ${side} schema is missing or malformed (${CANNOT_PROVE})`,
      },
    ];
  const changes = compareSchemas(before, after, side).map((difference) => toChange(difference, side));
  return [...changes, ...otherNewProse(before, after, changes, side)];
}

const changedKeys = (before: Fields, after: Fields): string[] =>
  Object.keys({ ...before, ...after })
    .sort()
    .filter((key) => canonicalJson(getOwnProperty(before, key)) !== canonicalJson(getOwnProperty(after, key)));

/** Changes to `annotations`, `execution` or `_meta`, key by key. */
function settingChanges(field: string, old: unknown, now: unknown): Change[] {
  const [before, after] = [old ?? {}, now ?? {}];
  if (!isObject(before) || !isObject(after)) return reworded(field, old, now);
  return changedKeys(before, after).flatMap((key): Change[] => {
    const [was, is] = [getOwnProperty(before, key), getOwnProperty(after, key)];
    const subject = `\`${field}.${key}\``;
    const isPlain =
      field === "execution" || [was, is].every((value) => value === undefined || typeof value === "boolean");
    if (!isPlain)
      return reworded(subject, was === undefined ? "" : canonicalJson(was), is === undefined ? "" : canonicalJson(is));
    const needsTasks = field === "execution" && key === "taskSupport" && is === "required";
    const words = (value: unknown): string => (value === undefined ? "unset" : quoted(value));
    return [{ bump: needsTasks ? "major" : "patch", text: `${subject} is now ${words(is)} (was ${words(was)})` }];
  });
}

/** Every change between two tools of one name. */
export function diffTool(before: Fields, after: Fields): Change[] {
  return changedKeys(before, after).flatMap((field) => {
    const [old, now] = [getOwnProperty(before, field), getOwnProperty(after, field)];
    if (field === "inputSchema") return schemaChanges(old, now, "input");
    if (field === "outputSchema") return schemaChanges(old, now, "output");
    return ["annotations", "execution", "_meta"].includes(field)
      ? settingChanges(field, old, now)
      : reworded(field, old, now);
  });
}
