import type { Finding } from "./finding.ts";
import { redactTokens } from "./tokens.ts";

const CONTEXT = 80;

export type Place = Required<Pick<Finding, "line" | "column" | "excerpt">>;

/** Gives a function from a span of the text to its line, column and excerpt. */
export function placesIn(source: string): (offset: number, length?: number) => Place {
  const text = redactTokens(source);
  const lineStarts = [0];
  for (const { index, 0: lineBreak } of text.matchAll(/\r\n?|\n/g)) lineStarts.push(index + lineBreak.length);

  return (offset, length = 1) => {
    const line = lineStarts.findLastIndex((start) => start <= offset) + 1;
    const lineStart = lineStarts[line - 1] ?? 0;
    const from = Math.max(lineStart, offset - CONTEXT);
    const to = Math.min(lineStarts[line] ?? text.length, offset + CONTEXT);
    const shown = text.slice(from, to).trimEnd().replaceAll("\t", " ");
    const start = offset - from;
    return {
      line,
      column: offset - lineStart + 1,
      excerpt: { text: shown, start, length: Math.max(1, Math.min(length, shown.length - start)) },
    };
  };
}
