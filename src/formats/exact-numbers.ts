// JSON.parse rounds an integer past 2^53, and a database's 64-bit id that is rounded on its way names another row.

const MAY_HAVE_ONE = /[:,[]\s*-?\d{16}/;
const QUOTE_ESCAPE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;
const MARK = `exact${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** A string that stands for an integer while other code writes the JSON around it. */
export const markedDigits = (digits: string | bigint): string => MARK + digits;

export const withoutMarks = (json: string): string => json.replace(MARKED, "$1");

/** Set while a value is written with marks. */
let writing: { hasMarks: boolean } | undefined;

class LongInteger {
  readonly #digits: string;

  constructor(digits: string) {
    this.#digits = digits;
  }

  toJSON(): string | number {
    if (!writing) return Number(this.#digits);
    writing.hasMarks = true;
    return markedDigits(this.#digits);
  }

  toString(): string {
    return this.#digits;
  }
}

export const longInteger = (digits: string): object => new LongInteger(digits);

export const isLongInteger = (value: unknown): boolean => value instanceof LongInteger;

/** Parses JSON again so that `stringifyExactly` gives back its long integers. Undefined when it has none. */
export function reparseExactly<T>(text: string, read: (digits: string) => unknown = longInteger): T | undefined {
  if (!MAY_HAVE_ONE.test(text)) return undefined;
  let isInString = false;
  const marked = text.replace(QUOTE_ESCAPE_OR_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || !/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token)) ? token : `"${MARK}${token}"`;
  });
  if (marked.length === text.length) return undefined;
  try {
    return JSON.parse(marked, (_key, value) =>
      typeof value === "string" && value.startsWith(MARK) ? read(value.slice(MARK.length)) : value,
    );
  } catch {
    // It is not JSON, or is too deep to revive.
    return undefined;
  }
}

/** Throws as `JSON.parse` does. */
export function parseExactly(text: string): unknown {
  const rounded = JSON.parse(text);
  return reparseExactly(text) ?? rounded;
}

function writeMarked(value: unknown, indent?: number): { text: string; hasMarks: boolean } {
  writing = { hasMarks: false };
  try {
    const text = JSON.stringify(value, null, indent);
    return { text, hasMarks: writing.hasMarks };
  } finally {
    writing = undefined;
  }
}

export function stringifyExactly(value: unknown, indent?: number): string {
  const { text, hasMarks } = writeMarked(value, indent);
  return hasMarks ? withoutMarks(text) : text;
}

/** For a value that a library will write: pass its text through `withoutMarks`. */
export function withMarks<T>(value: T): T {
  const { text, hasMarks } = writeMarked(value);
  return hasMarks ? JSON.parse(text) : value;
}
