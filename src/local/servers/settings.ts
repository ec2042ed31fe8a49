import { existsSync } from "node:fs";
import { nearest } from "../../findings/did-you-mean.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { mapValues, own } from "../../formats/json-value.ts";
import type { Credential } from "../../formats/types.ts";
import { missingCredentials } from "../../launch/credentials.ts";
import { commandLine } from "../../launch/shell.ts";
import { absolutePath } from "../state/home.ts";
import type { LocalManifest, Overrides } from "../state/installed.ts";
import { type InstalledServer, withHeaders } from "./servers.ts";

/** The overrides with these settings added. A folder is made absolute, since the server starts somewhere else. */
export function withSettings(overrides: Overrides, { env, headers }: Overrides, manifest: LocalManifest): Overrides {
  const isPath = (name: string) => manifest.credentials?.some((one) => one.env_var === name && one.kind === "path");
  return {
    ...overrides,
    env: {
      ...overrides.env,
      ...mapValues(env, (value, name) => (value && isPath(name) ? absolutePath(value) : value)),
    },
    headers: withHeaders(overrides.headers, headers),
  };
}

/** Any variable may be set, but one that is nearly a credential's name is probably a slip. */
export function misspeltSettings({ name, credentials = [] }: LocalManifest, { env }: Overrides): Finding[] {
  const declared = credentials.map(({ env_var }) => env_var);
  return Object.keys(env).flatMap((given) => {
    const meant = declared.includes(given) ? undefined : nearest(given, declared, 0.2);
    if (!meant) return [];
    return warning("SERVER_UNKNOWN_SETTING", {
      what: `${quoted(name)} declares ${meant}, not ${given}`,
      why: "The variable is passed on, but the server may not read it.",
      fix: setCommand(["config", name, "--unset", given], [meant]),
    });
  });
}

export function setCommand(words: string[], variables: string[]): string {
  const settings = variables.map((variable) => `${variable}=…`).filter((setting) => !words.includes(setting));
  return commandLine(...words, ...settings.flatMap((setting) => ["--set", setting]));
}

/** `retry` is the command that takes the value, without its `--set`. */
export const missingCredential = (name: string, credential: Credential, retry: string[]): Finding =>
  error("MCP_AUTH_MISSING", {
    what: `${quoted(name)} needs ${credential.env_var}`,
    why: [credential.description?.replace(/\.?$/, "."), credential.help_url && `Get it at ${credential.help_url}`]
      .filter(Boolean)
      .join(" "),
    fix: setCommand(retry, [credential.env_var]),
  });

export const unsetCredentials = (
  { name, manifest, values }: InstalledServer,
  severity: Finding["severity"] = "warning",
): Finding[] =>
  missingCredentials(manifest, values).map((one) => ({ ...missingCredential(name, one, ["config", name]), severity }));

/** Many a server starts without its folder, and fails only at its first call. */
export function absentFolders({ name, manifest, values }: InstalledServer): Finding[] {
  return (manifest.credentials ?? []).flatMap(({ kind, env_var }) => {
    const path = own(values, env_var);
    if (kind !== "path" || !path || existsSync(path)) return [];
    return warning("SERVER_RUNTIME_MISSING", {
      what: `${env_var} names a folder that does not exist`,
      why: `${quoted(name)} works in it.`,
      fix: `Make the folder, or name another: ${setCommand(["config", name], [env_var])}`,
    });
  });
}

/** Removes each variable or header, and warns of one that was not there. */
export function unset(name: string, { env, headers }: Overrides, keys: string[]): Finding[] {
  return keys.flatMap((key) => {
    const header = Object.keys(headers).find((one) => one.toLowerCase() === key.toLowerCase());
    if (Object.hasOwn(env, key)) delete env[key];
    else if (header) delete headers[header];
    else {
      const what = `${quoted(name)} has no setting ${quoted(key.replace(/[=:].*/s, "=…"))}`;
      const fix = `See its settings with: ${commandLine("config", name)}`;
      return warning("SERVER_UNKNOWN_SETTING", { what, why: "There was nothing to remove.", fix });
    }
    return [];
  });
}
