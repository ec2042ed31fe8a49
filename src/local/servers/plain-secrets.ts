// Finds the secrets that are written out in a server's launch.

import type { JsonPath } from "../../findings/finding.ts";
import { tokensIn } from "../../findings/tokens.ts";
import { eachString, valueAt } from "../../formats/json-value.ts";

export interface PlainSecret {
  value: string;
  /** Its place in the entry. */
  at: JsonPath;
}

const SECRET_NAME =
  /token|secret|passw|passphrase|(api|access)_?key|credential|authorization|cookie|(^|_)(key|pat|pass|pwd|auth|sig)$/;
/** `TOKEN_FILE`, `--max-tokens` and `--no-auth` are about a secret, or not even that. */
const ABOUT_A_SECRET =
  /_(file|path|dir|url|uri|endpoint|id|name|type|mode|method|header|var|env|limit|tokens)$|^no_|tokenizer|(public|publishable|project|space)_key$/;

const REFERENCE = /\$\{|^\$\w+$|^%\w+%$|^\{+[^"]*\}$/;
const PLACEHOLDER = /^<.*>$|^(your|insert|replace|enter|paste)[-_ A-Z]|[-_ ]here$|^(changeme|x+|\*+|\.+)$/i;
const SETTING =
  /^(-|~?\.{0,2}[/\\][\w.-]+[/\\.]|[a-z]:[/\\]|\w+:\/\/)|^(true|false|(dis|en)abled|required|optional|default|oauth2?|bearer|basic)$/i;

const isLiteral = (value: string): boolean => !REFERENCE.test(value) && !PLACEHOLDER.test(value);

/** The value, if its variable, flag or header has the name of a secret. */
function secretUnder(name: string, text: string): string[] {
  const words = name
    .replace(/^-+/, "")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();
  const value = text.replace(/^(Bearer|Basic|Token)\s+/i, "");
  const isSecretName = SECRET_NAME.test(words) && !ABOUT_A_SECRET.test(words);
  return isSecretName && value !== "" && isLiteral(value) && !SETTING.test(value) ? [value] : [];
}

/** `--token=x`, `?key=x`, `Password=x;`, `Authorization: Bearer x` and `"apiKey": "x"`. */
const PAIR = /(?<![\w{/@-])([\w-]+)(?=["']?[=:]\s*["']?((?:(?:Bearer|Basic|Token) +)?[^\s&;,"']+))/gi;
/** `--token x` inside a shell's line. */
const FLAG = /(?<!\S)(--[\w-]+)(?= +["']?([^\s"']+))/g;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/\s]+)@/g;
/** Some services give each user an address with a long random part, which is all that it takes to use the account. */
const RANDOM_IN_PATH =
  /^https?:\/\/[^/]+\/(?:[^?#]*\/)?((?=[\w=-]*\d)(?=[\w=-]*[A-Z])(?=[\w=-]*[a-z])[\w=-]{32,})(?:[/?#]|$)/;

function secretsInText(text: string): string[] {
  const named = [...text.matchAll(PAIR), ...text.matchAll(FLAG)];
  return [
    ...tokensIn(text),
    ...named.flatMap(([, name = "", value = ""]) => secretUnder(name, value)),
    ...[...text.matchAll(URL_PASSWORD)].map(([, password = ""]) => password).filter(isLiteral),
    ...(RANDOM_IN_PATH.exec(text)?.slice(1) ?? []),
  ];
}

/** In Codex's config these hold the names of variables. */
const NAMES_ONLY = ["env_vars", "env_http_headers"];
/** No secret is longer, and the patterns are slow on a very long text. */
const LONGEST_TEXT = 10_000;

function secretsIn(entry: object): PlainSecret[] {
  const found: PlainSecret[] = [];
  eachString(entry, (text, path) => {
    const key = path.at(-1) ?? "";
    if (NAMES_ONLY.includes(String(path[0]))) return;
    const before = typeof key === "number" ? String(valueAt(entry, [...path.slice(0, -1), key - 1])) : "";
    const name = typeof key === "string" ? key : /^-[\w-]+$/.test(before) ? before : "";
    const values = [...secretUnder(name, text), ...secretsInText(text.slice(0, LONGEST_TEXT))];
    found.push(...values.map((value) => ({ value, at: [...path] })));
  });
  return found;
}

/** A shorter value is too likely a setting to be worth a warning, unless it is the password in an address. */
const SHORTEST = 6;

export const plainSecretsIn = (entry: object): PlainSecret[] =>
  secretsIn(entry).filter(
    ({ value, at }) => value.length >= SHORTEST || String(valueAt(entry, at)).includes(`:${value}@`),
  );

/** It may be a key or an encoded config, whatever its name. */
const LONG_QUERY_VALUE = /:\/\/[^?]*\?(.*&)?[^=&]+=(?=[\w%=-]*\d)[\w%=-]{20,}/;

/** Whether arguments or addresses must stay out of a committed file. `--max-tokens 100` and `?read_only=true` need not. */
export const holdsSecret = (words: string[]): boolean =>
  secretsIn(words).length > 0 || words.some((word) => LONG_QUERY_VALUE.test(word.slice(0, LONGEST_TEXT)));
