import { counted } from "../../findings/text.ts";

/** Something in a text that a person who reads it does not see. */
export interface Hidden {
  what: string;
  /** What it says, or where it stands. */
  shown: string;
  /** False for what a careless paste leaves behind. */
  deliberate: boolean;
}

export const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;
const INVISIBLE_RUN = new RegExp(`(?:${INVISIBLE.source})+`, "gu");

/** Emoji, the flags of England, Scotland and Wales, and several scripts need invisible characters. */
const NEEDED = new RegExp(
  [
    String.raw`\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}`,
    String.raw`(?<=\p{Emoji})(?:[\ufe0e\ufe0f]\u200d?|\u200d(?=\p{Extended_Pictographic}))`,
    String.raw`(?<=(?!\p{Script=Latin})[\p{L}\p{Mc}\p{Mn}])(?<!\p{Default_Ignorable_Code_Point})[\u200c-\u200f\u061c\ufe00-\ufe0f\u{e0100}-\u{e01ef}](?!\p{Default_Ignorable_Code_Point})`,
  ].join("|"),
  "gu",
);

const codePoints = (text: string): number[] => [...text].map((character) => character.codePointAt(0) ?? 0);
const utf8 = (bytes: number[]): string => new TextDecoder().decode(Uint8Array.from(bytes));

/** Tag characters mirror ASCII, and the 256 variation selectors can stand for bytes. */
function decode(invisible: string): string {
  const points = codePoints(invisible);
  const tags = points.filter((point) => point >= 0xe0020 && point < 0xe007f).map((point) => point - 0xe0000);
  const selectors = points.flatMap((point) => {
    if (point >= 0xfe00 && point <= 0xfe0f) return point - 0xfe00;
    return point >= 0xe0100 && point <= 0xe01ef ? point - 0xe0100 + 16 : [];
  });
  return utf8(tags) + (selectors.length > 3 ? utf8(selectors) : "");
}

const spelledOut = (text: string): string =>
  text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** Escapes and backspaces redraw a terminal, and overrides reorder a line. */
const REDRAWS = /[\u202d\u202e\u2066-\u2068\u009b]/;
const CONTROLS = ["\u001b", "\b"];

function invisibleCharacters(original: string): Hidden | undefined {
  if (original.search(INVISIBLE) < 0) return undefined;
  const text = original.replace(NEEDED, "");
  const invisible = text.match(INVISIBLE_RUN)?.join("");
  if (!invisible) return undefined;
  const count = codePoints(invisible).length;
  const what = counted(count, "invisible character");
  const message = decode(invisible);
  if (message) return { what: `a message in ${what}`, shown: message, deliberate: true };
  const start = text.search(INVISIBLE);
  const redraws = REDRAWS.test(invisible) || CONTROLS.some((control) => invisible.includes(control));
  return {
    what,
    shown: spelledOut(text.slice(Math.max(0, start - 40), start + 300)),
    deliberate: redraws || count > 2,
  };
}

const PADDING = /\s{40,}/g;

function paddedText(text: string): Hidden | undefined {
  for (const { 0: gap, index } of text.matchAll(PADDING)) {
    const shown = text.slice(index + gap.length);
    if (shown && (gap.length >= 300 || gap.split("\n").length > 40))
      return { what: "text pushed out of sight by blank space", shown, deliberate: true };
  }
  return undefined;
}

/** Rendered Markdown leaves a comment out. A short one is an example of markup. */
function comment(text: string): Hidden | undefined {
  const comments = text.split("<!--").slice(1);
  const shown = comments
    .map((rest) => rest.split("-->", 1)[0]?.trim() ?? "")
    .find((inside) => inside.split(/\s+/).length > 5);
  return shown ? { what: "an HTML comment", shown, deliberate: false } : undefined;
}

export const hiddenIn = (text: string): Hidden[] =>
  [invisibleCharacters(text), paddedText(text), comment(text)].filter((hidden) => hidden !== undefined);
