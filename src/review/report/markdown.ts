import { oneLine, printable, truncate, withCommas } from "../../findings/text.ts";
import { redactTokens } from "../../findings/tokens.ts";

// GitHub does not render mentions, links or markup inside code, so untrusted text goes there.

const SPAN_LENGTH = 600;
const BLOCK_LENGTH = 3000;

const shown = (text: string): string => printable(redactTokens(text));

/** More backticks than any run in the text, which therefore cannot close it. GitHub stops counting at 80. */
function fenced(text: string, least: number): [fence: string, text: string] {
  const escaped = text.replace(/`{8}(?=`)/g, "$& ");
  const longest = Math.max(least - 1, ...(escaped.match(/`+/g) ?? []).map(({ length }) => length));
  return ["`".repeat(longest + 1), escaped];
}

/** Any text, inside a line. Not for a table, where `|` would end the cell. */
export function code(text: string): string {
  const [fence, inside] = fenced(truncate(oneLine(shown(text)), SPAN_LENGTH) || " ", 1);
  return fence.length > 1 ? `${fence} ${inside} ${fence}` : fence + inside + fence;
}

/** Any text, as lines of its own. What is cut off is counted. */
export function codeBlock(text: string, language = "text"): string {
  const whole = shown(text).trimEnd();
  const [fence, inside] = fenced(truncate(whole, BLOCK_LENGTH), 3);
  const rest =
    whole.length > BLOCK_LENGTH
      ? `\n\n**${withCommas(whole.length - BLOCK_LENGTH)} more characters are not shown.**`
      : "";
  return `${fence}${language}\n${inside}\n${fence}${rest}`;
}

/** Letters, or a short number, with a sentence's punctuation. Seven hexadecimal letters could be a commit. */
const PLAIN_WORD = /^(?!.*\b[a-f]{7,}\b)[("]*(?:[a-z]+(?:['-][a-z]+)*'?|\d{1,3}(?:[.,]\d{1,3}){0,2})[)",.:;?]*$/i;

/** A sentence that may hold a stranger's text: plain words stay words, and the rest becomes code. Never start a line with it. */
export function prose(text: string): string {
  const words = truncate(oneLine(shown(text)), 2 * SPAN_LENGTH).matchAll(/(\(?)`([^`]+)`([),.:;]*)(?= |$)|\S+/g);
  return [...words]
    .map(([word, open, marked, close]) => {
      if (marked) return `${open}${code(marked)}${close}`;
      if (PLAIN_WORD.test(word) && !/www\./i.test(word)) return word;
      const [, inside = word, punctuation = ""] = /^(.+?)([,.;]?)$/.exec(word) ?? [];
      return code(inside) + punctuation;
    })
    .join(" ");
}

/** The first `maxItems` items, and a count of the rest. */
export function firstOf<T>(items: readonly T[], maxItems: number, render: (item: T) => string, bullet = ""): string[] {
  const rest = items.length > maxItems ? [`${bullet}**and ${withCommas(items.length - maxItems)} more**`] : [];
  return [...items.slice(0, maxItems).map((item) => bullet + render(item)), ...rest];
}

export const paragraphs = (parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");
