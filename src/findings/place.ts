import type { Finding } from "./finding.ts";
import { redactTokens } from "./tokens.ts";

const CONTEXT = 80;

export type Place = Required<Pick<Finding, "line" | "column" | "excerpt">>;

/** Gives a function from a span of the text to its line, column and excerpt. */
export function placesIn(text: string): (offset: number, length?: number) => Place {
  const redacted = new Map<number, string>();

  return (offset, length = 1) => {
    let [index, lineStart, lineEnd] = [0, 0, text.indexOf("\n")];
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = text.indexOf("\n", lineStart)) {
      lineStart = lineEnd + 1;
      index++;
    }
    const column = offset - lineStart;
    // The whole line is redacted before it is cut, or the end of a token would show.
    const line = redacted.get(index) ?? redactTokens(text.slice(lineStart, lineEnd < 0 ? undefined : lineEnd));
    redacted.set(index, line);
    const start = Math.min(column, CONTEXT);
    const shown = line
      .slice(column - start, column + CONTEXT)
      .trimEnd()
      .replaceAll("\t", " ");
    return {
      line: index + 1,
      column: column + 1,
      excerpt: { text: shown, start, length: Math.max(1, Math.min(length, shown.length - start)) },
    };
  };
}
