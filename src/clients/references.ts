import { isObject } from "../formats/json-value.ts";
import type { Credential } from "../formats/types.ts";
import type { Config } from "./config-text.ts";

/** Turns the references in one entry of a client's config into credentials and their placeholders. */
export interface References {
  /** Gives the variable's placeholder. */
  declare(variable: string): string;
  /** `ownVariables` are set by the entry, and `${NAME}` of one is left for the program to expand, as the bridge does. */
  inText(text: string, ownVariables?: string[]): string;
  /** A command or a folder, which takes no placeholder. */
  inPath(text: string): string;
  credentials(): Credential[];
}

const BRACED = /\$\{(?:(?<kind>env|input):)?(?<name>[A-Za-z_][\w.-]*)(?::-(?<preset>[^}]{0,4096}))?\}/g;
const BRACED_OR_BARE = new RegExp(`${BRACED.source}|\\$(?<bare>[A-Za-z_]\\w*)`, "g");

/** In these clients' files a `$` is text. */
const isLiteral = (config: Config, file: string): boolean =>
  "context_servers" in config || /(\.toml|claude_desktop_config\.json|mcp_servers\.json)$/.test(file);

export function referencesIn(config: Config, file: string): References {
  const found = new Map<string, Credential>();
  const project = /^(?:(.*)[/\\])?\.(?:vscode|cursor)[/\\][^/\\]+$/.exec(file);
  const inPath = (text: string) => (project ? text.replace(/\$\{workspaceFolder\}/g, () => project[1] ?? ".") : text);

  function declare(env_var: string, details: Partial<Credential> = {}): string {
    found.set(env_var, { id: env_var.toLowerCase(), env_var, description: `The value of ${env_var}`, ...details });
    return `{${env_var}}`;
  }

  function declareInput(id: string): string {
    const input: unknown = Array.isArray(config.inputs) && config.inputs.find((candidate) => candidate?.id === id);
    const description = isObject(input) && typeof input.description === "string" && input.description;
    return declare(id.replace(/^.*\./, "").replace(/\W/g, "_").toUpperCase(), description ? { description } : {});
  }

  function inText(text: string, ownVariables: string[] = []): string {
    if (isLiteral(config, file)) return text;
    return inPath(text).replace(file.includes(".gemini") ? BRACED_OR_BARE : BRACED, (whole: string, ...rest) => {
      const { kind, bare, name = bare ?? "", preset } = rest.at(-1) as Record<string, string | undefined>;
      if (kind === "input") return declareInput(name);
      if (/\W/.test(name) || (!kind && ownVariables.includes(name))) return whole;
      if (name === "userHome" || name === "HOME") return declare("HOME", { secret: false });
      if (preset === undefined) return declare(name);
      return declare(name, preset ? { default: preset, secret: false } : { required: false });
    });
  }

  return { declare, inText, inPath, credentials: () => [...found.values()] };
}
