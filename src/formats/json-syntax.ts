import { type ParseError, printParseErrorCode, visit } from "jsonc-parser";
import { error, type Finding } from "../findings/finding.ts";
import { placesIn } from "../findings/place.ts";
import { quoted } from "../findings/text.ts";

interface Fault {
  offset: number;
  length: number;
  what: string;
  fix: string;
  /** The text that fixes it, when there is one right answer. */
  replacement?: string;
}

const EXPECTED: Record<string, [what: string, fix: string]> = {
  CommaExpected: ["A comma is missing before this", "Add a comma after the previous value."],
  ColonExpected: ["A colon is missing before this", "Add a colon after the key."],
  CloseBraceExpected: ["An object is not closed", "Add the missing }."],
  CloseBracketExpected: ["A list is not closed", "Add the missing ]."],
  EndOfFileExpected: ["There is more text after the JSON value", "Remove it, or check the brackets above."],
  UnexpectedEndOfString: ["A string is not closed on its line", 'Close it with ", and write a line break as \\n.'],
  InvalidEscapeCharacter: ["A backslash starts no known escape", "Write a backslash as \\\\."],
  InvalidCharacter: ["A string holds a control character", "Write a tab as \\t, and remove any other."],
  ValueExpected: ["A value is missing", "Write a value here."],
};

/** Recognizes common mistakes, such as a trailing comma. The parser only says what it expected. */
export function describeFault(text: string, { error, offset, length }: ParseError): Fault {
  const code = printParseErrorCode(error);
  const rest = text.slice(offset);
  const fault = (what: string, fix: string, more?: Partial<Fault>) => ({ offset, length, what, fix, ...more });
  const comma = text.slice(0, offset).trimEnd().length - 1;
  const curly = /^[“”„]([^“”"\n]*)[“”"]/.exec(rest);

  if (!text.trim()) return fault("The file is empty", "Write a JSON object in it.");
  if (code === "InvalidCommentToken") return fault("This is a comment", "Remove the comment.", { replacement: "" });
  if (/^[}\]]/.test(rest) && text[comma] === ",") {
    return fault("This is a trailing comma", "Remove the comma.", { offset: comma, length: 1, replacement: "" });
  }
  if (/^[“”„‘’]/.test(rest)) {
    const autofix = curly ? { length: curly[0].length, replacement: `"${curly[1]}"` } : {};
    return fault("These are curly quotes", 'Use straight quotes: ".', autofix);
  }
  if (rest.startsWith("'")) return fault("These are single quotes", 'Use double quotes: ".');
  if (/^[^\S \t\r\n]|^\u200b/.test(rest)) {
    return fault("This is a no-break or invisible space", "Use an ordinary space.", { length: 1, replacement: " " });
  }
  if (rest.startsWith("```")) return fault("This is a Markdown code fence", "Remove the lines with ``` on them.");
  if (/^-?(NaN|Infinity)\b|^(True|False|None|undefined)\b/.test(rest))
    return fault(`JSON has no ${/^-?\w+/.exec(rest)?.[0]}`, "Write a number, true, false or null.");
  if (rest.startsWith("<<<<<<<")) return fault("This is a merge conflict", "Resolve it and remove its markers.");
  return fault(...(EXPECTED[code] ?? ["This is not JSON", "Put keys and text in double quotes."]));
}

function firstFault(text: string): Fault | undefined {
  let fault: Fault | undefined;
  const onError = (error: number, offset: number, length: number) => {
    fault ??= describeFault(text, { error, offset, length });
  };
  visit(text, { onError }, { disallowComments: true });
  return fault;
}

const MAX_FAULTS = 100;

/**
 * Finds the syntax errors, reading on past each one that has a single right answer.
 * `blanked` is the text with those fixed and every offset unchanged. `fixed` is the tidy version, for saving.
 */
export function readFaultyJson(text: string): { findings: Finding[]; blanked: string; fixed: string } {
  const placeAt = placesIn(text);
  const faults: Fault[] = [];
  let blanked = text;
  for (let fault = firstFault(blanked); fault && faults.length < MAX_FAULTS; fault = firstFault(blanked)) {
    faults.push(fault);
    if (fault.replacement === undefined) break;
    blanked = splice(blanked, fault, fault.replacement.padEnd(fault.length));
  }
  const fixed = faults
    .toSorted((a, b) => b.offset - a.offset)
    .reduce(
      (result, fault) => (fault.replacement === undefined ? result : splice(result, fault, fault.replacement)),
      text,
    )
    .replace(/^[ \t]+\r?\n|(?<![ \t])[ \t]+(?=\r?$)/gm, "");
  const findings = faults.map(({ offset, length, what, fix }) =>
    error("JSON_SYNTAX", { what, why: "Clients read strict JSON.", fix, ...placeAt(offset, length) }),
  );
  return { findings, blanked, fixed };
}

const splice = (text: string, { offset, length }: Fault, replacement: string): string =>
  text.slice(0, offset) + replacement + text.slice(offset + length);

export function duplicateKeys(text: string): Finding[] {
  const repeats: { key: string; offset: number; length: number; firstLine: number }[] = [];
  const open: Map<string, number>[] = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Map()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, offset, length, line) {
      const firstLine = open.at(-1)?.get(key);
      if (firstLine) repeats.push({ key, offset, length, firstLine });
      else open.at(-1)?.set(key, line + 1);
    },
  });
  if (repeats.length === 0) return [];
  const placeAt = placesIn(text);
  return repeats.slice(0, MAX_FAULTS).map(({ key, offset, length, firstLine }) =>
    error("JSON_DUPLICATE_KEY", {
      what: `The key ${quoted(key)} is written twice, first on line ${firstLine}`,
      why: "A reviewer may read one value while a program uses the other.",
      fix: "Keep one of the two.",
      ...placeAt(offset, length),
    }),
  );
}
