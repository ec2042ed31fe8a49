import { nearest } from "../findings/did-you-mean.ts";
import { error, type Finding, warning } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { mapValues } from "../formats/json-value.ts";
import type { Credential } from "../formats/types.ts";
import { commandLine } from "./command-line.ts";
import { absolutePath } from "./home.ts";
import { withHeaders } from "./servers.ts";
import type { LocalManifest, Overrides } from "./state.ts";

/** The overrides with these settings added. A folder is made absolute, since the server starts somewhere else. */
export function withSettings(overrides: Overrides, { env, headers }: Overrides, manifest: LocalManifest): Overrides {
  const isPath = (name: string) => manifest.credentials?.some((one) => one.env_var === name && one.kind === "path");
  return {
    ...overrides,
    env: { ...overrides.env, ...mapValues(env, (value, name) => (value && isPath(name) ? absolutePath(value) : value)) },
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

export const setCommand = (words: string[], variables: string[]): string =>
  [commandLine(...words), ...variables.map((variable) => `--set ${variable.replace(/\W/g, "_")}=…`)].join(" ");

/** `retry` is the command that takes the value, without its `--set`. */
export const missingCredential = (name: string, credential: Credential, retry: string[]): Finding =>
  error("MCP_AUTH_MISSING", {
    what: `${quoted(name)} needs ${credential.env_var}`,
    why: [credential.description?.replace(/\.?$/, "."), credential.help_url && `Get it at ${credential.help_url}`]
      .filter(Boolean)
      .join(" "),
    fix: setCommand(retry, [credential.env_var]),
  });
