// JSON.parse rounds an integer past 2^53, and a database's 64-bit id that is rounded on its way names another row.

const MAY_HAVE_ONE = /[:,[]\s*-?\d{16}/;
const QUOTE_ESCAPE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;
const MARK = `exact${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

/** Set while `stringifyExactly` runs. */
let writing: { hasMarks: boolean } | undefined;

class LongInteger {
  readonly #digits: string;

  constructor(digits: string) {
    this.#digits = digits;
  }

  toJSON(): string | number {
    if (!writing) return Number(this.#digits);
    writing.hasMarks = true;
    return MARK + this.#digits;
  }

  toString(): string {
    return this.#digits;
  }
}

export const isLongInteger = (value: unknown): boolean => value instanceof LongInteger;

/** Parses valid JSON again so that `stringifyExactly` gives back its long integers. Undefined when it has none. */
export function reparseExactly<T>(text: string): T | undefined {
  if (!MAY_HAVE_ONE.test(text)) return undefined;
  let isInString = false;
  const marked = text.replace(QUOTE_ESCAPE_OR_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || !/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token)) ? token : `"${MARK}${token}"`;
  });
  if (marked.length === text.length) return undefined;
  return JSON.parse(marked, (_key, value) =>
    typeof value === "string" && value.startsWith(MARK) ? new LongInteger(value.slice(MARK.length)) : value,
  );
}

/** Throws as `JSON.parse` does. */
export function parseExactly(text: string): unknown {
  const rounded = JSON.parse(text);
  return reparseExactly(text) ?? rounded;
}

export function stringifyExactly(value: unknown, indent?: number): string {
  writing = { hasMarks: false };
  try {
    const text = JSON.stringify(value, null, indent);
    return writing.hasMarks ? text.replace(MARKED, "$1") : text;
  } finally {
    writing = undefined;
  }
}
