// A stored value may refer to another: `${project}` is the project's folder, and `${env:NAME}` is a variable.
// `${keychain:ACCOUNT}` and `${cmd:COMMAND}` are secrets, which stay as they are written until a server starts.
// Only the user's own values and a project's agreed ones are read this way, and never an entry's launch.

const REFERENCE = /\$\{(?:project|env:([A-Za-z_]\w*))\}/g;

const SECRET_REFERENCE = /\$\{(keychain|cmd):([^}]*)\}/g;
const ANY_REFERENCE = new RegExp(`${SECRET_REFERENCE.source}|${REFERENCE.source}`, "g");

/** The text that stands for the project's folder. */
export const PROJECT_REFERENCE = `\${project}`;

export const hasReference = (text: string): boolean => text.search(ANY_REFERENCE) >= 0;

export const startsWithReference = (text: string): boolean => text.search(ANY_REFERENCE) === 0;

export const withoutReferences = (text: string): string => text.replace(ANY_REFERENCE, "");

/** The names of the variables that a stored value reads. */
export const variablesIn = (text: string): string[] => [...text.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);

const referredTo = (variable: string | undefined, project: string | undefined): string | undefined => {
  const value = variable === undefined ? project : process.env[variable];
  return typeof value === "string" && value !== "" ? value : undefined;
};

/** The references in a stored value that have no value now, as they are written. */
export const unsetReferences = (text: string, project: string | undefined): string[] =>
  [...text.matchAll(REFERENCE)].flatMap(([written, variable]) => (referredTo(variable, project) ? [] : written));

/**
 * What a server gets for a stored value, or undefined if it refers to something that is not set. What is filled in is
 * never read for references again.
 */
export function resolveValue(text: string, project: string | undefined): string | undefined {
  if (unsetReferences(text, project).length > 0) return undefined;
  return text.replace(REFERENCE, (_, variable) => referredTo(variable, project) ?? "");
}

/** The values that can be resolved now. */
export const resolveValues = (values: Record<string, string>, project: string | undefined): Record<string, string> =>
  Object.fromEntries(
    Object.entries(values).flatMap(([name, text]) => {
      const value = resolveValue(String(text), project);
      return value === undefined ? [] : [[name, value]];
    }),
  );

export interface SecretReference {
  /** As it is written. */
  text: string;
  /** The account in the keychain, or the command. */
  target: string;
}

export const keychainReference = (account: string): string => `\${keychain:${account}}`;

export const secretReferencesIn = (stored: string, kind?: "keychain" | "cmd"): SecretReference[] =>
  [...stored.matchAll(SECRET_REFERENCE)].flatMap(([text, itsKind, target = ""]) =>
    !kind || kind === itsKind ? { text, target } : [],
  );

/** Puts each secret that was read in the place of its reference. Any other text stays as it is. */
export const fillSecrets = (text: string, secrets: ReadonlyMap<string, string>): string =>
  text.replace(SECRET_REFERENCE, (reference) => secrets.get(reference) ?? reference);
