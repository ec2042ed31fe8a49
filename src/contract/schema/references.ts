import { getOwnProperty } from "../../formats/json-value.ts";
import type { Keywords } from "./variant.ts";

function anchorsIn(value: unknown, anchors = new Map<string, unknown>()): Map<string, unknown> {
  if (typeof value !== "object" || value === null) return anchors;
  const { $id, $anchor, $dynamicAnchor } = value as Keywords;
  if (typeof $id === "string") anchors.set($id, value);
  for (const name of [$anchor, $dynamicAnchor]) if (typeof name === "string") anchors.set(`#${name}`, value);
  for (const child of Object.values(value)) anchorsIn(child, anchors);
  return anchors;
}

function decoded(step: string): string {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}

function follow(start: unknown, pointer: string): unknown {
  const keys = pointer.split("/").map((step) => decoded(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys
    .slice(1)
    .reduce((value, key) => (typeof value === "object" ? getOwnProperty(value as Keywords, key) : undefined), start);
}

/** Finds what a `$ref` names within its own document, by pointer, anchor or `$id`. Nothing is fetched. */
export function resolverFor(root: unknown): (reference: string) => unknown {
  let anchors: Map<string, unknown> | undefined;
  return (reference) => {
    const [, base, pointer = ""] = /^([^#]*)(?:#(\/.*)?)?$/s.exec(reference) ?? [];
    if (base === "") return follow(root, pointer);
    anchors ??= anchorsIn(root);
    return follow(anchors.get(base ?? reference), pointer);
  };
}
