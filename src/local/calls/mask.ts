import { truncate } from "../../findings/text.ts";
import { redactTokens, redactValues } from "../../findings/tokens.ts";
import { isLongInteger, stringifyExactly } from "../../formats/exact-numbers.ts";
import { isObject } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";

const MASK = "***";
const MAX_TEXT_LENGTH = 2000;
const MAX_ARGUMENTS_LENGTH = 8000;
/** A text is masked this far past where it is cut, so that no secret is cut in half and missed. */
const LONGEST_SECRET = 8000;

const SECRET_WORD =
  "passw(?:or)?d|pass(?:phrase|code)|pwd|secret|token|credentials?|authorization|cookie|(?:api|access|private|secret|signing)[_-]?key";
const SECRET_SUFFIX = "(?:[_-]?(?:value|string|confirm(?:ation)?|\\d))?";
/** It must end with the word, so `max_tokens` and `author` stay readable. */
const SECRET_NAME = new RegExp(
  `(?:${SECRET_WORD}|secrets|cookies|passwords|(?:^|[_-])(?:auth|pass|pin|otp|cvv|jwt))${SECRET_SUFFIX}$`,
  "i",
);

/** In each, the first group leads up to a secret and the rest is the secret. */
const SECRETS_IN_TEXT = [
  /(:\/\/[^\s/@:]*:)[^\s/]+(?=@)/g,
  // These headers' values have several words, and end with their line or their quotes.
  /((?:authorization|cookie): {0,4})[^\s"'][^\r\n"']*/gi,
  /(\s(?:-u|--user)[ =]["']?[^\s:]{1,200}:)[^\s"']+/g,
  /([?&](?:key|sig|signature|x-amz-signature)=)[^\s&"']+/gi,
  /\b((?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  new RegExp(
    `((?:${SECRET_WORD}|_pass)${SECRET_SUFFIX}\\\\?["']?\\s{0,4}[=:]\\s{0,4})(?:\\\\?"[^"]*"|'[^']*'|[^\\s&;,"']+)`,
    "gi",
  ),
  new RegExp(`(--[\\w-]{0,40}(?:${SECRET_WORD}) )\\S+`, "gi"),
  /\b((?:password|identified by) )(?:'[^']*')+/gi,
];

function maskText(text: string, secrets: readonly string[]): string {
  const start = redactTokens(redactValues(text.slice(0, MAX_TEXT_LENGTH + LONGEST_SECRET), secrets));
  const masked = SECRETS_IN_TEXT.reduce((result, pattern) => result.replace(pattern, `$1${MASK}`), start);
  return truncate(masked, MAX_TEXT_LENGTH);
}

const isSecretName = (name: unknown): boolean => typeof name === "string" && SECRET_NAME.test(name.slice(-40));

function mask(value: unknown, secrets: readonly string[], levels: number): unknown {
  if (typeof value === "string") return maskText(value, secrets);
  if (typeof value === "number" || isLongInteger(value)) return secrets.includes(String(value)) ? MASK : value;
  if (levels === 0) return "…";
  if (Array.isArray(value)) {
    // As in `["--token", "x"]` and `["Authorization", "x"]`.
    return value.map((item, index) => (isSecretName(value[index - 1]) ? MASK : mask(item, secrets, levels - 1)));
  }
  if (!isObject(value)) return value;
  // As in a header or a form's field: `{"name": "Password", "value": "x"}`.
  const hasSecretValue = isSecretName(value.name) || isSecretName(value.key);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      const isSecret = isSecretName(key) || (hasSecretValue && key === "value");
      return [maskText(key, secrets), isSecret ? MASK : mask(item, secrets, levels - 1)];
    }),
  );
}

/** A call's arguments as the log keeps them. If they are too long even with each text cut, it keeps the start of their JSON. */
export function maskArguments(given: unknown, secrets: readonly string[]): unknown {
  const masked = mask(given ?? {}, secrets, LIMITS.nesting);
  const json = stringifyExactly(masked);
  return json.length > MAX_ARGUMENTS_LENGTH ? truncate(json, MAX_ARGUMENTS_LENGTH) : masked;
}
