import type { JsonPath } from "../findings/finding.ts";
import { lazyProgram } from "../formats/package-root.node.ts";

export const frontMatterLibraries = lazyProgram<typeof import("./yaml-libraries.entry.ts")>("yaml-libraries");

export interface Span {
  offset: number;
  length: number;
}

/** Gives a function from a path in valid YAML to its value or its key, or else to the nearest thing that holds it. */
export function yamlSpans(source: string): (at: JsonPath, isKey?: boolean) => Span | undefined {
  const { parseEvents, getScalarValue, EVENT_ID } = frontMatterLibraries().yaml;
  const events = parseEvents(source, {}).slice(1).reverse();
  const spans = new Map<string, { key?: Span; value?: Span }>();

  /** Takes one node's events, and gives its text if it is a scalar. A key's own parts have no path. */
  function take(path?: JsonPath, key?: Span): { text?: string; span?: Span } {
    const event = events.pop();
    if (event?.type === EVENT_ID.SCALAR) {
      const length = event.valueEnd - event.valueStart;
      const span = length > 0 ? { offset: event.valueStart, length } : undefined;
      spans.set(JSON.stringify(path), { key, value: span ?? key });
      return { text: getScalarValue(source, event), span };
    }
    const opens = event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE;
    spans.set(JSON.stringify(path), { key, value: key ?? (opens ? { offset: event.start, length: 1 } : undefined) });
    if (!opens) return {};
    for (let index = 0; events.at(-1)?.type !== EVENT_ID.POP; index++) {
      const name = event.type === EVENT_ID.MAPPING ? take() : {};
      take(path && [...path, name.text ?? index], name.span);
    }
    events.pop();
    return {};
  }
  take([]);

  return function spanOf(at: JsonPath, isKey?: boolean): Span | undefined {
    const span = spans.get(JSON.stringify(at))?.[isKey ? "key" : "value"];
    return span ?? (at.length > 0 ? spanOf(at.slice(0, -1)) : undefined);
  };
}
