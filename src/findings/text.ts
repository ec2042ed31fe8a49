/** Control, bidirectional and invisible characters, which can drive a terminal or hide words from a reader. */
const UNPRINTABLE = /[^\n\t -~\u200d](?<=[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/gu;

/** Makes a stranger's text safe for a terminal by spelling out what would not be shown. */
export function printable(text: string): string {
  // Compiling `UNPRINTABLE` takes a millisecond of a command's start.
  if (!/[^\n\t -~]/.test(text)) return text;
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNPRINTABLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** For JSON or JavaScript. A text that is all ASCII is decoded faster, and takes half the memory. */
export const escapeNonAscii = (code: string): string =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const oneLine = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ").trim();

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A stranger's value, short and on one line, for use inside a sentence. */
export const quoted = (value: unknown): string => truncate(JSON.stringify(value) ?? "nothing", 200);

/** `toLocaleString` would load the locale data, which takes longer than most commands. */
export const withCommas = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${withCommas(count)} ${count === 1 ? one : many}`;

/** "a, b and c" */
export function listed(words: readonly string[], last: "and" | "or" = "and"): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} ${last} ${words.at(-1)}`;
}

/** Orders text the same way on every machine, whatever its locale. */
export const byCodeUnit = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export function firstSentence(text: string): string {
  const paragraph = oneLine(text.trim().split(/\n\s*\n|\n[^\S\n]*(?:[-*#]|\d+\.)\s/, 1)[0] ?? "");
  return truncate(/^.+?(?:(?<!\b(?:e\.g|i\.e|vs|etc))[.!?](?=\s|$)|[。！？])/.exec(paragraph)?.[0] ?? paragraph, 300);
}
