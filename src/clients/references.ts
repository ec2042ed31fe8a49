import { getOwnProperty, isObject } from "../formats/json-value.ts";
import type { Credential } from "../formats/types.ts";
import { CONFIG_CLIENTS } from "./clients.ts";
import type { Config } from "./config-text.ts";
import type { Origin } from "./origin.ts";
import type { Machine } from "./paths.ts";

/** A reference that only the client can fill in. `project` is the folder that is open in it. */
export interface Unresolved {
  text: string;
  needs: "project" | "variable" | "client";
}

/** Turns the references in one entry of a client's config into credentials and their placeholders. */
export interface References {
  /** Gives the variable's placeholder. */
  declare(variable: string, details?: Partial<Credential>): string;
  /** `ownVariables` are set by the entry, and `${NAME}` of one is left for the program to expand, as the bridge does. */
  inText(text: string, ownVariables?: string[]): string;
  /** A command or a path, which takes no placeholder, so a variable is read now. */
  inPath(text: string): string;
  credentials(): Credential[];
  /** The variables whose values the client asks for and stores itself. */
  prompted: string[];
  unresolved: Unresolved[];
}

const BRACED = /\$\{(?<inner>[^{}]{1,4096})\}/g;
const BRACED_OR_BARE = new RegExp(`${BRACED.source}|\\$(?<bare>[A-Za-z_]\\w*)`, "g");
const VARIABLE = /^(?<prefix>env:)?(?<name>[A-Za-z_]\w*)(?::-(?<preset>.*))?$/s;

/** Each of these is the project's root. A multi-root workspace's `${workspaceFolder:name}` is not among them. */
const PROJECT_ROOT = /^(workspaceFolder|workspaceRoot|cwd|(env:)?(CLAUDE_PROJECT_DIR|PWD)(:-.*)?)$/;
/** The editor's own variables, such as `${command:…}`, `${config:…}` and `${fileDirname}`, and Windsurf's `${file:…}`. */
const EDITORS_OWN =
  /^((command|config|file|workspaceFolder|extensionInstallFolder):|(file|relativeFile)([A-Z][a-z]+)*$|execPath$)/;

/** Claude Desktop, Codex, Zed and Hive expand nothing: in their files a `$` is text. */
function expandsVariables({ client }: Origin, config: Config): boolean {
  if (client) return client !== "hive" && CONFIG_CLIENTS[client].variables !== undefined;
  return !("context_servers" in config);
}

export function referencesIn(config: Config, origin: Origin, machine?: Machine): References {
  const found = new Map<string, Credential>();
  const prompted: string[] = [];
  const unresolved: Unresolved[] = [];

  function declare(env_var: string, details: Partial<Credential> = {}): string {
    found.set(env_var, { id: env_var.toLowerCase(), env_var, description: `The value of ${env_var}`, ...details });
    return `{${env_var}}`;
  }

  function leave(text: string, needs: Unresolved["needs"]): string {
    unresolved.push({ text, needs });
    return text;
  }

  function declareInput(id: string): string {
    const listed: unknown = Array.isArray(config.inputs) && config.inputs.find((candidate) => candidate?.id === id);
    const { description, default: preset, password } = isObject(listed) ? listed : ({} as Config);
    const variable = id.replace(/^.*\./, "").replace(/\W/g, "_").replace(/^\d/, "_$&").toUpperCase();
    prompted.push(variable);
    return declare(variable, {
      ...(typeof description === "string" && description && { description }),
      ...(typeof preset === "string" && preset && !password && { default: preset, secret: false }),
    });
  }

  /** The value of a reference that is not to a variable of the environment. */
  function predefined(inner: string, whole: string): string | undefined {
    if (PROJECT_ROOT.test(inner)) return origin.scope === "project" ? origin.folder : leave(whole, "project");
    if (inner === "workspaceFolderBasename")
      return origin.scope === "project" ? origin.folder.replace(/.*[/\\]/, "") : leave(whole, "project");
    if (inner === "pathSeparator" || inner === "/") return machine?.os === "windows" ? "\\" : "/";
    return EDITORS_OWN.test(inner) ? leave(whole, "client") : undefined;
  }

  function expand(text: string, fill: (inner: string, whole: string) => string): string {
    if (!expandsVariables(origin, config)) return text;
    return text.replace(origin.client === "gemini" ? BRACED_OR_BARE : BRACED, (whole: string, ...rest) => {
      const { bare = "", inner = bare } = rest.at(-1) as Record<string, string | undefined>;
      return predefined(inner, whole) ?? fill(inner, whole);
    });
  }

  const inText = (text: string, ownVariables: string[] = []) =>
    expand(text, (inner, whole) => {
      if (inner.startsWith("input:")) return declareInput(inner.slice("input:".length));
      const { prefix, name, preset } = VARIABLE.exec(inner)?.groups ?? {};
      if (!name || (!prefix && ownVariables.includes(name))) return whole;
      if (name === "userHome" || name === "HOME") return declare("HOME", { secret: false });
      if (preset === undefined) return declare(name);
      return declare(name, preset ? { default: preset, secret: false } : { required: false });
    });

  const inPath = (text: string) =>
    expand(text, (inner, whole) => {
      const { name, preset } = VARIABLE.exec(inner)?.groups ?? {};
      if (!name) return leave(whole, "client");
      const value = name === "userHome" ? machine?.home : getOwnProperty(machine?.env ?? {}, name);
      return value || (preset ?? leave(whole, "variable"));
    });

  return { declare, inText, inPath, credentials: () => [...found.values()], prompted, unresolved };
}
