import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { canonicalJson } from "../contract/canonical.ts";
import type { JsonPath } from "../findings/finding.ts";
import { getOwnProperty, isObject } from "../formats/json-value.ts";
import { lineEndOf } from "./config-text.ts";

// jsonc-parser's own `modify` reformats the neighbouring lines, and drops the comments beside what it removes.

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, insert = ""): string =>
  text.slice(0, from) + insert + text.slice(to);

function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return tree && findNodeAtLocation(tree, path);
}

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
const indentStep = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
const isOneLine = (text: string, node: Node): boolean => !text.slice(node.offset, endOf(node)).includes("\n");

const written = (text: string, value: unknown, indent: string): string =>
  JSON.stringify(value, null, indentStep(text)).replaceAll("\n", lineEndOf(text) + indent);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Adds a last member to an object or a list. `label` is an object's `"key": `. */
function append(text: string, container: Node, label: string, value: unknown): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, container.offset);
  const indent = last ? indentAt(text, last.offset) : outer + indentStep(text);
  const isInline = isOneLine(text, container);
  const member =
    last && isInline
      ? ` ${label}${JSON.stringify(value)}`
      : lineEndOf(text) + indent + label + written(text, value, indent);
  if (!last)
    return splice(text, contentEnd, isInline ? close : contentEnd, member + (isInline ? lineEndOf(text) + outer : ""));
  if (commaAfter(text, last) !== undefined) return splice(text, contentEnd, contentEnd, `${member},`);
  return splice(splice(text, contentEnd, contentEnd, member), endOf(last), endOf(last), ",");
}

function remove(text: string, node: Node): string {
  const member = node.parent?.type === "property" ? node.parent : node;
  const container = member.parent ?? member;
  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  // The line break before it may end a comment, so it goes only when another follows.
  const endsLine = /^[ \t]*\r?\n/.test(rest.slice(endOf(member)));
  const before = rest
    .slice(container.offset, member.offset)
    .replace(endsLine ? /(\r?\n)?(?<![ \t])[ \t]*$/ : /(?<![ \t])[ \t]*$/, "");
  const head = rest.slice(0, container.offset) + before;
  const tail = rest.slice(endOf(member));
  if (/^[[{]\s*$/.test(before) && /^\s*[\]}]/.test(tail)) return head.trimEnd() + tail.trimStart();
  const lastComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return (lastComma === undefined ? head : splice(head, lastComma, lastComma + 1)) + tail;
}

function patchList(text: string, path: JsonPath, before: unknown[], after: unknown[]): string {
  const patchItem = (edited: string, index: number, value: unknown) =>
    patchJson(edited, [...path, index], before[index], value);
  if (before.length === after.length)
    return after.reduce<string>((edited, item, index) => patchItem(edited, index, item), text);
  let edited = text;
  let kept = 0;
  for (const item of before) {
    if (kept < after.length && canonicalJson(item) === canonicalJson(after[kept])) kept++;
    else edited = patchJson(edited, [...path, kept], item, undefined);
  }
  return after
    .slice(kept)
    .reduce<string>((grown, item, index) => patchJson(grown, [...path, kept + index], undefined, item), edited);
}

/** Changes the value at a path from `before` to `after`, and touches only the text of what differs. */
export function patchJson(text: string, path: JsonPath, before: unknown, after: unknown): string {
  if (canonicalJson([before]) === canonicalJson([after])) return text;
  if (Array.isArray(before) && Array.isArray(after)) return patchList(text, path, before, after);
  if (isObject(before) && isObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return keys.reduce(
      (edited, key) => patchJson(edited, [...path, key], getOwnProperty(before, key), getOwnProperty(after, key)),
      text,
    );
  }
  const node = nodeAt(text, path);
  if (node && after === undefined) return remove(text, node);
  if (node) return splice(text, node.offset, endOf(node), written(text, after, indentAt(text, node.offset)));

  const container = nodeAt(text, path.slice(0, -1));
  const key = path.at(-1);
  if (container) return append(text, container, typeof key === "string" ? `${JSON.stringify(key)}: ` : "", after);
  // The file is empty, or holds only comments.
  const lead = text === "" || text.endsWith("\n") ? "" : lineEndOf(text);
  return text + lead + written(text, { [String(key)]: after }, "") + lineEndOf(text);
}
