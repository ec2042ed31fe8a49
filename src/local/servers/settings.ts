import { existsSync } from "node:fs";
import { nearest } from "../../findings/did-you-mean.ts";
import { about, error, type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { getOwnProperty, mapValues } from "../../formats/json-value.ts";
import type { Credential } from "../../formats/types.ts";
import { missingCredentials } from "../../launch/credentials.ts";
import { commandLine } from "../../launch/shell.ts";
import { absolutePath } from "../state/home.ts";
import type { LocalManifest, Overrides } from "../state/installed.ts";
import { hasReference, PROJECT_REFERENCE, startsWithReference, unsetReferences, variablesIn } from "./references.ts";
import { type InstalledServer, type Instance, reconfigured, storedTexts, withHeaders } from "./servers.ts";

/** The values that a command gives a server. */
export interface Settings extends Overrides {
  /** The variables among them that were given with `--secret`. */
  secrets?: string[];
  /** The variables that `--allow-env` lets it read from the environment. */
  allowedEnv?: string[];
}

/** The overrides with these settings added. A path is made absolute, since the server starts in another folder. */
function withSettings(overrides: Overrides, { env, headers }: Overrides, manifest: LocalManifest): Overrides {
  const isPath = (name: string) => manifest.credentials?.some((one) => one.env_var === name && one.kind === "path");
  return {
    ...overrides,
    env: {
      ...overrides.env,
      ...mapValues(env, (value, name) =>
        value && isPath(name) && !startsWithReference(value) ? absolutePath(value) : value,
      ),
    },
    headers: withHeaders(overrides.headers, headers),
  };
}

/** The user's choices once these settings are added to them. */
export function choicesWith(
  { overrides, secrets = [], allowedEnv }: Instance,
  settings: Settings,
  manifest: LocalManifest,
): Pick<Instance, "overrides" | "secrets" | "allowedEnv"> {
  return {
    overrides: withSettings(overrides, settings, manifest),
    secrets: [...new Set([...secrets, ...(settings.secrets ?? [])])],
    allowedEnv: allowedEnv && [...new Set([...allowedEnv, ...(settings.allowedEnv ?? [])])],
  };
}

/** Any variable may be set, but one that is nearly a credential's name is probably a typo. */
export function misspelledSettings({ name, credentials = [] }: LocalManifest, { env }: Overrides): Finding[] {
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
    ...about(quoted(name), `needs ${credential.env_var}`),
    why: [credential.description?.replace(/\.?$/, "."), credential.help_url && `Get it at ${credential.help_url}`]
      .filter(Boolean)
      .join(" "),
    fix: setCommand(retry, [credential.env_var]),
  });

/** A server does not start while one of its values refers to something that is not set. */
export function unsetReferenceFindings(server: InstalledServer): Finding[] {
  const references = new Set(storedTexts(server).flatMap((text) => unsetReferences(text, server.project)));
  return [...references].map((reference) => {
    const [variable] = variablesIn(reference);
    return error("MCP_AUTH_MISSING", {
      ...about(quoted(server.name), `reads ${variable ?? PROJECT_REFERENCE}, which is not set`),
      why: `One of its settings has ${reference} in it.`,
      fix: variable
        ? `export ${variable}=…, in the environment that starts hive-mcp`
        : "Give the path itself, or install the server with --project.",
    });
  });
}

/** The values that a server needs and does not have. */
export function unsetCredentials(server: InstalledServer, severity: Finding["severity"] = "warning"): Finding[] {
  const { name, manifest, values, overrides } = server;
  const missing = missingCredentials(manifest, values).filter(({ env_var }) => !getOwnProperty(overrides.env, env_var));
  const findings = missing.map((one) => missingCredential(name, one, ["config", name]));
  return [...findings, ...unsetReferenceFindings(server)].map((finding) => ({ ...finding, severity }));
}

/** Many servers start without their folder, and fail only at its first call. */
export function absentFolders({ name, manifest, values }: InstalledServer): Finding[] {
  return (manifest.credentials ?? []).flatMap(({ kind, env_var }) => {
    const path = getOwnProperty(values, env_var);
    if (kind !== "path" || !path || hasReference(path) || existsSync(path)) return [];
    return warning("SERVER_RUNTIME_MISSING", {
      what: `${env_var} names a folder that does not exist`,
      why: `${quoted(name)} works in it.`,
      fix: `Make the folder, or name another: ${setCommand(["config", name], [env_var])}`,
    });
  });
}

/** The server without these variables and headers. */
export function withoutSettings(
  server: InstalledServer,
  keys: string[],
): { server: InstalledServer; findings: Finding[] } {
  const { name, overrides } = server;
  const isKeptHeader = (header: string) => !keys.some((key) => key.toLowerCase() === header.toLowerCase());
  const env = Object.fromEntries(Object.entries(overrides.env).filter(([variable]) => !keys.includes(variable)));
  const headers = Object.fromEntries(Object.entries(overrides.headers).filter(([header]) => isKeptHeader(header)));
  // A new value for a variable whose secret has been removed need not be a secret.
  const secrets = server.secrets.filter(
    (variable) => !keys.includes(variable) || getOwnProperty(process.env, variable),
  );
  const isSet = (key: string) =>
    Object.hasOwn(overrides.env, key) ||
    Object.keys(overrides.headers).some((one) => one.toLowerCase() === key.toLowerCase());
  const findings = keys
    .filter((key) => !isSet(key))
    .map((key) =>
      warning("SERVER_UNKNOWN_SETTING", {
        what: `${quoted(name)} has no setting ${quoted(key.replace(/[=:].*/s, "=…"))}`,
        why: "There was nothing to remove.",
        fix: `See its settings with: ${commandLine("config", name)}`,
      }),
    );
  // Without the user's own value, the project's holds again.
  const { set, headers: inFile = {} } = server.agreement?.definition ?? {};
  const kept = { ...overrides, env: { ...set, ...env }, headers: withHeaders(inFile, headers) };
  return { server: reconfigured(server, { overrides: kept, secrets }), findings };
}
