import { visit } from "jsonc-parser";
import type { JsonPath } from "../findings/finding.ts";

interface Span {
  offset: number;
  length: number;
}

/** One step of the wanted paths, with where it was found. */
interface Step {
  next: Map<string | number, Step>;
  key?: Span;
  value?: Span;
  isLiteral?: boolean;
}

const ALL_FOUND = Symbol("the rest of the text need not be read");

/**
 * Finds where these paths are in a JSON text, reading no further than the last of them.
 * An object or a list is shown by its key, and an absent field by the nearest thing around it.
 */
export function spansIn(text: string, paths: JsonPath[]): (path: JsonPath, wantsKey?: boolean) => Span | undefined {
  const root: Step = { next: new Map() };
  let unfound = 1;
  for (const path of paths) {
    path.reduce((step, name) => {
      if (!step.next.has(name)) unfound++;
      const next = step.next.get(name) ?? { next: new Map() };
      step.next.set(name, next);
      return next;
    }, root);
  }
  const stepAt = (path: JsonPath) => path.reduce<Step | undefined>((step, name) => step?.next.get(name), root);

  let key: Span | undefined;
  function note(path: JsonPath, value: Span, isLiteral: boolean): void {
    const step = stepAt(path);
    if (!step || step.value) return;
    Object.assign(step, { value, isLiteral, key: typeof path.at(-1) === "string" ? key : undefined });
    if (--unfound === 0) throw ALL_FOUND;
  }
  const onBegin = (offset: number, length: number, _line: number, _column: number, path: () => JsonPath) =>
    note(path(), { offset, length }, false);
  try {
    visit(text, {
      onObjectProperty(_name, offset, length) {
        key = { offset, length };
      },
      onLiteralValue: (_value, offset, length, _line, _column, path) => note(path(), { offset, length }, true),
      onObjectBegin: onBegin,
      onArrayBegin: onBegin,
    });
  } catch (cause) {
    if (cause !== ALL_FOUND) throw cause;
  }

  return (path, wantsKey) => {
    let depth = path.length;
    while (depth > 0 && !stepAt(path.slice(0, depth))?.value) depth--;
    const step = stepAt(path.slice(0, depth));
    return (wantsKey || !step?.isLiteral ? step?.key : undefined) ?? step?.value;
  };
}
