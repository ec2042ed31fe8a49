const NON_ASCII = /[^\0-\x7f]/;
const ASCII_WORD = /[a-z0-9]+/g;
/** Chinese, Japanese and Korean need no spaces, so a run of them is not one word. */
const UNSPACED = "\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`);
const ANY_WORD = new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const HUMPED_WORD = /\b\w*?(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9]*/g;
/** Without its signs, the language would be one letter. */
const SIGNED_NAME = /\b(?:[Cc]\+\+|[CcFf]#)/g;
const NEEDS_NORMALISING = /[^\0-\x7f]|[+#]/;
const HUMP = /[a-z][A-Z]|[A-Z]{2}[a-z]{2}/;

export const isUnspaced = (word: string): boolean => UNSPACED_START.test(word);

const pairsOf = (run: string): string[] =>
  Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2));

/** Lower-case words without accents. Unspaced text gives each pair of neighbouring characters. */
export function wordsOf(written: string): string[] {
  const text = written.replace(SIGNED_NAME, (name) => name.replace("++", "pp").replace("#", "sharp"));
  if (!NON_ASCII.test(text)) return text.toLowerCase().match(ASCII_WORD) ?? [];
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize()
    .toLowerCase();
  const words = plain.match(ANY_WORD) ?? [];
  return words.some(isUnspaced) ? words.flatMap((word) => (isUnspaced(word) ? pairsOf(word) : word)) : words;
}

/** `searchNotes` becomes `search Notes`, and `PDFReader` `PDF Reader`. */
export const splitHumps = (text: string): string =>
  text.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ");

/** The text under which a field is found: `YouTube` under itself, and under its two halves. Its case is not settled. */
export function indexedTextOf(written: string): string {
  const humped = HUMP.test(written) && written.match(HUMPED_WORD);
  const text = humped ? `${written} ${splitHumps(humped.join(" "))}` : written;
  return NEEDS_NORMALISING.test(text) ? wordsOf(text).join(" ") : text;
}
