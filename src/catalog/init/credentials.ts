import { containerVariables, packageCommandOf } from "../../ecosystems/package-command.ts";
import { usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { eachString } from "../../formats/json-value.ts";
import type { Credential } from "../../formats/types.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import type { Draft } from "./draft.ts";

export interface CredentialFlags {
  /** Each as `NAME` or `NAME: description`. */
  credential?: string[];
  setting?: string[];
  folder?: string[];
  /** Each as `NAME=VALUE`. */
  example?: string[];
}

export const newCredential = (variable: string, fields: Partial<Credential> = {}): Credential => ({
  id: variable.toLowerCase(),
  env_var: variable,
  description: `The value of ${variable}`,
  required: true,
  ...fields,
});

/** A flag's text is not repeated in the error, since it may be a key that was typed in the wrong place. */
function split(flag: string, text: string, form: RegExp, fix: string): [variable: string, rest: string | undefined] {
  const [, variable, rest] = form.exec(text) ?? [];
  if (!variable) throw usageError(`A value of --${flag} does not have the right form`, fix);
  return [variable, rest];
}

const KINDS = { credential: {}, setting: { secret: false }, folder: { secret: false, kind: "path" } } as const;

/** The variables that a launch uses by itself: in placeholders, or by passing them into a container. */
function variablesIn({ block }: Draft): string[] {
  const command = packageCommandOf(block);
  const names = (command ? containerVariables(command) : []).flatMap(({ value = "" }) =>
    value.includes("=") ? [] : value,
  );
  eachString(block, (text) => names.push(...placeholdersIn(text).filter((name) => /^[A-Z][A-Z0-9_]*$/.test(name))));
  return names.filter((name) => !block.env?.[name] || block.env[name] === `{${name}}`);
}

/** The draft with a credential for each flag, each real value and each variable that its launch uses. */
export function withCredentials(draft: Draft, flags: CredentialFlags, withValues: string[] = []): Draft {
  const declared = new Map(draft.credentials.map((credential) => [credential.env_var, credential]));
  const declare = (variable: string, fields: Partial<Credential> = {}) =>
    declared.set(variable, newCredential(variable, { ...declared.get(variable), ...fields }));

  for (const flag of ["credential", "setting", "folder"] as const) {
    for (const text of flags[flag] ?? []) {
      const fix = `Write --${flag} NAME or --${flag} "NAME: what it is". A real value goes in --env.`;
      const [variable, description] = split(flag, text, /^([A-Za-z_]\w*)(?::\s*(.*))?$/s, fix);
      declare(variable, { required: true, ...(description && { description }), ...KINDS[flag] });
    }
  }
  for (const variable of [...variablesIn(draft), ...withValues]) declare(variable);
  for (const text of flags.example ?? []) {
    const [variable, example] = split("example", text, /^([A-Za-z_]\w*)=(.*)$/s, "Write --example NAME=VALUE.");
    if (!declared.has(variable))
      throw usageError(`--example names ${quoted(variable)}, which is not declared`, `Add --credential ${variable}.`);
    declare(variable, { example });
  }
  return { ...draft, credentials: [...declared.values()] };
}

const VARIABLE = /\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b/g;
const COMPLAINT = /required|missing|not (set|found|provided|defined|configured)|must|please|needs?\b|\bset\b|keyerror/i;
const NOT_A_SETTING = /^(ERR|E|EAI|NODE|NPM|UV|LD|DYLD)_|_NOT_FOUND$/;

/** The undeclared variables that a server's error output mentions. */
export function variablesAskedFor(output: string, declared: Credential[]): string[] {
  const named = output.split("\n").flatMap((line) => (COMPLAINT.test(line) && line.match(VARIABLE)) || []);
  return [...new Set(named)]
    .filter((name) => !NOT_A_SETTING.test(name) && !declared.some(({ env_var }) => env_var === name))
    .slice(0, 5);
}
