import { error, type JsonPath } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { tokensIn } from "../../findings/tokens.ts";
import { eachString, isObject, pathText } from "../../formats/json-value.ts";
import { TRANSPORTS } from "../../launch/blocks.ts";
import { isSecret } from "../../launch/credentials.ts";
import type { Rule } from "./rule.ts";

export interface WrittenSecret {
  value: string;
  at: JsonPath;
}

const SECRET_NAME = /token|secret|passw|api[_-]?key|(^|[_-])(key|pat|auth)$|authorization|cookie/i;
const OBVIOUSLY_FAKE = /fake|example|dummy|placeholder|your|changeme|x{6}|0{8}/i;

/** Finds a long run of mixed letters and digits, which is unlikely to be a word, a path or an address. */
const randomPartOf = (text: string): string | undefined =>
  text.match(/[A-Za-z0-9_+=-]{20,}/g)?.find((run) => (run.match(/\d[A-Za-z]|[A-Za-z]\d/g)?.length ?? 0) >= 3);

/** Unlike `TOKEN_FILE` or `--max-tokens`, these name the secret itself, so even a weak value is one. */
const NAMES_THE_VALUE = /(passw(or)?d|secret|token|api[_-]?key)$/i;
/** One word that is no placeholder, blank, flag, path or address. */
const LITERAL = /^(?![-/.~$])(?!.*:\/\/)[^\s{}<>]{8,}$/;

function secretUnder(name: string, value: string): string | undefined {
  if (!SECRET_NAME.test(name)) return undefined;
  // After a switch such as `--no-token`, a plain word is the next argument.
  const isNextArgument = name.startsWith("-") && /^[a-z-]+$/.test(value);
  const isLiteral = NAMES_THE_VALUE.test(name) && LITERAL.test(value) && !isNextArgument;
  return (
    randomPartOf(value) ?? (isLiteral && !/^(dis|en)abled$|^(required|optional)$/i.test(value) ? value : undefined)
  );
}

/** Finds secrets by the name of their flag, variable or header. */
function namedSecretsIn(text: string, name: string): string[] {
  const found = [/:\/\/[^/:@\s]*:([^/@\s{}]+)@/.exec(text)?.[1], secretUnder(name, text)];
  if (text.includes("="))
    for (const [, key = "", value = ""] of text.matchAll(/(?<![\w-])([\w-]+)=([^&\s]+)/g))
      found.push(secretUnder(key.replace(/^-+/, ""), value));
  return found.filter((value) => value !== undefined);
}

/** Takes any JSON, so that secrets are found and hidden even in a manifest that does not fit the schema. */
export function writtenSecrets(manifest: unknown): WrittenSecret[] {
  if (!isObject(manifest)) return [];
  const found: WrittenSecret[] = [];
  const note = (text: string, name: string | undefined, at: JsonPath) => {
    if (text.length < 8) return;
    const values = tokensIn(text).concat(name === undefined ? [] : namedSecretsIn(text, name));
    for (const value of values) if (!OBVIOUSLY_FAKE.test(value)) found.push({ value, at: [...at] });
  };
  for (const transport of TRANSPORTS) {
    if (!manifest[transport]) continue;
    let previous = "";
    const inspect = (text: string, at: JsonPath) => {
      note(text, at[1] === "args" ? previous : String(at.at(-1)), at);
      previous = text.startsWith("-") ? text : "";
    };
    eachString(manifest[transport], inspect, [transport]);
  }
  for (const [index, credential] of (Array.isArray(manifest.credentials) ? manifest.credentials : []).entries()) {
    const inspect = (text: string, at: JsonPath) =>
      note(text, at[2] === "default" ? String(credential.env_var) : undefined, at);
    eachString(credential, inspect, ["credentials", index]);
  }
  return found;
}

export const noSecretIsWritten: Rule = (manifest) =>
  [...new Map(writtenSecrets(manifest).map(({ at }) => [pathText(at), at]))].map(([path, at]) =>
    error("MANIFEST_SECRET", {
      at,
      what: `${quoted(path)} holds what looks like a real secret`,
      why: "Everything in a manifest is public.",
      fix:
        at.at(-1) === "example"
          ? 'Revoke it if it is real. Put the word "fake" into an example.'
          : "Revoke it. Then declare a credential, and write its {ENV_VAR} where the value is needed.",
    }),
  );

export const secretsHaveNoDefault: Rule = ({ credentials = [] }) =>
  credentials.flatMap((credential, index) => {
    if (credential.default === undefined || !isSecret(credential)) return [];
    return error("MANIFEST_SECRET_DEFAULT", {
      at: ["credentials", index, "default"],
      at_key: true,
      what: `${credential.env_var} is a secret, and has a default`,
      why: "A default is published for all to read.",
      fix: 'Remove the default, or set "secret": false if the value is not a secret.',
    });
  });
