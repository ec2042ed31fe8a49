/**
 * The forms in which well-known services issue their secrets.
 * A look-behind skips a prefix that repeats within one word, which would be scanned again from each repeat.
 */
const TOKEN_FORMS = [
  /gh[pousr]_[A-Za-z0-9]{30,}/,
  /github_pat_\w{40,}/,
  /glpat-[\w-]{20,}/,
  /npm_[A-Za-z0-9]{36}/,
  /pypi-AgE[\w-]{40,}/,
  /sk-(?<!\bsk-[\w-]*?sk-)(?=[\w-]*[A-Z0-9])[\w-]{32,}/,
  /[sr]k_(?:live|test)_[A-Za-z0-9]{20,}/,
  /xox[abeprs]-\d[\w-]{20,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /AIza[\w-]{35}/,
  /(?:hf|ntn|sbp|lin_api|secret|dop_v1|shpat)_[A-Za-z0-9]{32,}/,
  /SG\.[\w-]{20,}\.[\w-]{20,}/,
  /PRIVATE KEY-----(?:\\[rn]|\s)+[A-Za-z0-9+/]{20}(?:[A-Za-z0-9+/=\r\n]|\\[rn])*/,
  /eyJ(?<!\beyJ[\w-]*?eyJ)[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
];
const TOKEN = new RegExp(`\\b(?:${TOKEN_FORMS.map(({ source }) => source).join("|")})`, "g");

/** Stars of the same length, so that columns stay where they were. */
const stars = (secret: string): string => "*".repeat(secret.length);

export const tokensIn = (text: string): string[] => text.match(TOKEN) ?? [];
export const redactTokens = (text: string): string => text.replace(TOKEN, stars);

/** Hides the given secret values wherever they stand in a text. */
export function redactValues(text: string, secrets: readonly string[]): string {
  return [...secrets]
    .sort((a, b) => b.length - a.length)
    .reduce((hidden, secret) => (secret ? hidden.replaceAll(secret, stars(secret)) : hidden), text);
}
