import { redactTokens, redactValues } from "../../findings/tokens.ts";
import { eachString, getOwnProperty } from "../../formats/json-value.ts";
import { isSecret } from "../../launch/credentials.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { encodeForUrl } from "../../launch/resolve.ts";
import { holdsSecret } from "./plain-secrets.ts";
import { hasReference, resolveValues, secretReferencesIn, variablesIn } from "./references.ts";
import { type InstalledServer, storedTexts } from "./servers.ts";

/** Hiding `1` or `true` wherever it stands would garble a message and protect nothing. */
const SHORTEST_SECRET = 6;
const SECRET_NAME = /key|token|secret|passw|credential|auth/i;

/** The password and the query's values, or `--token=x`'s value, or what follows `--token`. */
function secretsInWords(words: string[]): string[] {
  return words.flatMap((word, position) => {
    const [, flag = "", value = ""] = /^([\w-]+)[=:]\s*(?!\/\/)(.+)$/s.exec(word) ?? [];
    const before = words[position - 1] ?? "";
    return [
      ...(SECRET_NAME.test(flag) ? [value] : []),
      ...(/^-[^=]*$/.test(before) && SECRET_NAME.test(before) && !word.startsWith("-") ? [word] : []),
      ...(/:\/\/[^/@:]*:([^/]+)@/.exec(word)?.slice(1) ?? []),
      ...(word.includes("://") ? [...word.matchAll(/[?&][^=&?]+=([^&#]+)/g)].map(([, found = ""]) => found) : []),
    ];
  });
}

/** Whether a value might be a secret, or have one in it. It errs towards yes, so use it only to hide a value, not to refuse one. */
export const looksSecret = (words: string[]): boolean =>
  secretsInWords(words).some((secret) => !hasReference(secret)) || holdsSecret(words);

/** Whether a variable's value is hidden: every one is, unless the entry declares it as no secret or a project's file shows it. */
export function isSecretVariable({ manifest, overrides, agreement }: InstalledServer, name: string): boolean {
  const declared = manifest.credentials?.find(({ env_var }) => env_var === name);
  if (declared) return isSecret(declared);
  const inFile = getOwnProperty(agreement?.definition.set, name);
  return inFile === undefined || inFile !== overrides.env[name] || variablesIn(inFile).length > 0;
}

/** The values that this process has seen for each reference. A command may print a new one at each start. */
const seenSecrets = new Map<string, Set<string>>();

/** From now on, the secret is hidden in all output about a server that has this reference. */
export function rememberSecret(reference: string, value: string): void {
  seenSecrets.set(reference, (seenSecrets.get(reference) ?? new Set<string>()).add(value));
}

/** Every value that no output may show, in the spellings in which a server or a URL may repeat it. */
export function secretsOf(server: InstalledServer): string[] {
  const { manifest, transport, values, overrides, kind, args = [], project, agreement } = server;
  const found = Object.entries(values).flatMap(([name, value]) => (isSecretVariable(server, name) ? value : []));
  // A user's own server may have its secrets written straight into its launch.
  const block = kind === "registry" ? undefined : manifest[transport];
  const usersHeaders = Object.entries(overrides.headers).filter(
    ([name, value]) => getOwnProperty(agreement?.definition.headers, name) !== value,
  );
  const plainTexts = Object.entries(overrides.env).flatMap(([name, text]) =>
    isSecretVariable(server, name) ? [] : text,
  );
  const referredTo = storedTexts(server).flatMap((text) => (plainTexts.includes(text) ? [] : variablesIn(text)));
  found.push(...referredTo.flatMap((name) => process.env[name] ?? []));
  const references = storedTexts(server).flatMap((text) => secretReferencesIn(text).map(({ text }) => text));
  const read = references.flatMap((reference) => [...(seenSecrets.get(reference) ?? [])]);
  found.push(...read);
  eachString([resolveValues(Object.fromEntries(usersHeaders), project), block?.env, block?.headers], (value) => {
    if (placeholdersIn(value).length === 0) found.push(value);
  });
  found.push(
    ...secretsInWords([...(block?.args ?? []), ...args, block?.url ?? "", ...found].map(String)).filter(
      (secret) => !hasReference(secret),
    ),
  );
  const spellings = found.map(String).flatMap((secret) => {
    if (references.some((reference) => secret.includes(reference))) return [];
    const bare = secret.replace(/^(Bearer|Basic|Token) /i, "");
    return [secret, bare, encodeURIComponent(secret), encodeForUrl(secret), JSON.stringify(secret).slice(1, -1)];
  });
  const declared = manifest.credentials?.filter(isSecret).map(({ env_var }) => values[env_var]) ?? [];
  // A secret that is part of the server's name is not hidden: that would break each suggested command, and reveal it.
  return [...new Set(spellings)]
    .filter(
      (secret) => secret.length >= SHORTEST_SECRET || (secret.length > 2 && [...declared, ...read].includes(secret)),
    )
    .filter((secret) => !server.name.includes(secret));
}

/** The fields that hold one of our own fixed words, which a program reads. */
const FIXED_WORDS = new Set(["code", "severity", "status", "health", "source", "tier", "kind", "bump"]);

/** A copy of a text, a finding or any JSON value with the server's secrets hidden. */
export function withoutSecrets<T>(server: InstalledServer, value: T): T {
  const secrets = secretsOf(server);
  const hide = (key: string, part: unknown) =>
    typeof part !== "string" || (FIXED_WORDS.has(key) && /^\w+$/.test(part))
      ? part
      : redactTokens(redactValues(part, secrets));
  return JSON.parse(JSON.stringify(value, hide));
}
