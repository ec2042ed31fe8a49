import { homedir } from "node:os";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { Credential } from "../../formats/types.ts";
import { fillTemplate, placeholdersIn } from "../../launch/placeholders.ts";

export const envReference = (variable: string): string => `\${env:${variable}}`;

/**
 * Writes a text's placeholders as the references that a stored value may have. Those have no default, so a variable with
 * one is referred to only if it is set now. `isShared` is for a project's file, which holds no path of this machine.
 */
export function storedText(text: string, credentials: Credential[] = [], isShared = false): string {
  return fillTemplate(text, (name) => {
    const credential = credentials.find(({ env_var }) => env_var === name);
    if (!credential) return `{${name}}`;
    if (name === "HOME" && !isShared) return homedir();
    const fallback = credential.default ?? (credential.required === false ? "" : undefined);
    return fallback === undefined || getOwnProperty(process.env, name) ? envReference(name) : fallback;
  }) as string;
}

/** The same for variables or headers. One that only stands for an optional variable, which is not set, is left out. */
export function storedValues(values: Record<string, string>, credentials?: Credential[], isShared = false) {
  const stored = Object.entries(values).map(([name, text]) => [name, storedText(text, credentials, isShared), text]);
  const kept = stored.filter(([, value, text = ""]) => value !== "" || placeholdersIn(text).length === 0);
  return Object.fromEntries(kept) as Record<string, string>;
}

/** Codex passes the variables in `env_vars` on by name, so they stand in no text. */
export const passedByName = (written: Record<string, unknown>): Record<string, string> =>
  Object.fromEntries(
    (Array.isArray(written.env_vars) ? written.env_vars : [])
      .map((passed) => String(passed?.name ?? passed))
      .map((name) => [name, `{${name}}`]),
  );
