import { usageError } from "../findings/finding.ts";
import type { Settings } from "../local/servers/settings.ts";
import { readSecret } from "./dialogue.ts";

/** The flags that give a server its values. */
export interface SettingOptions {
  set?: string[];
  secret?: string[];
  header?: string[];
  secretHeader?: string[];
  allowEnv?: string[];
}

const KINDS = {
  variable: { name: /^[A-Za-z_]\w*$/, pair: /^([^=]*)=(.*)$/s, value: /^[^\0]*$/, example: "NAME=value" },
  header: { name: /^[\w-]+$/, pair: /^([^:=]*)[:=] *(.*)$/s, value: /^[\t -~\xa0-\xff]*$/, example: "'Name: value'" },
};

/** No message repeats what was given, since the user may have typed the secret in place of its name. */
async function valuesOf(kind: keyof typeof KINDS, pairs: string[] = [], secrets: string[] = []) {
  const { name: nameForm, pair: pairForm, value: valueForm, example } = KINDS[kind];
  const values = new Map<string, string>();
  for (const pair of pairs) {
    const [, name = "", value = ""] = pairForm.exec(pair) ?? [];
    if (!nameForm.test(name)) throw usageError(`A ${kind} is not given as a name and a value`, `Write ${example}.`);
    values.set(name, value);
  }
  for (const name of secrets) {
    if (!nameForm.test(name))
      throw usageError(`A secret ${kind} is given by its name alone`, "Give the name, then type or pipe in the value.");
    values.set(name, await readSecret(name));
  }
  for (const [name, value] of values)
    if (!valueForm.test(value))
      throw usageError(`The value of ${name} has a character that a ${kind} cannot hold`, "Copy the value again.");
  return Object.fromEntries(values);
}

export const settingsFrom = async (options: SettingOptions): Promise<Settings> => ({
  env: await valuesOf("variable", options.set, options.secret),
  headers: await valuesOf("header", options.header, options.secretHeader),
  secrets: options.secret,
  allowedEnv: options.allowEnv,
});

export const hasSettings = ({ env, headers, allowedEnv = [] }: Settings): boolean =>
  Object.keys({ ...env, ...headers }).length + allowedEnv.length > 0;
