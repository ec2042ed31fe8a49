// The keys of a config entry, other than its launch.

import { isObject, valueAt } from "../formats/json-value.ts";
import type { Config } from "./config-text.ts";

/** Codex, Gemini CLI, Windsurf and Copilot each have their own names for these lists. */
const ALLOW_KEYS = ["enabled_tools", "includeTools", "enabledTools", "tools"];
const DENY_KEYS = ["disabled_tools", "excludeTools", "disabledTools"];

const READ_KEYS = [
  ...["name", "description", "type", "transport", "disabled", "enabled"],
  ...["command", "args", "env", "env_vars", "envFile", "cwd"],
  ...["url", "serverUrl", "httpUrl", "socket_path"],
  ...["headers", "http_headers", "env_http_headers", "bearer_token_env_var"],
];
/** Notes on where an entry came from, which change nothing. */
const LABEL_KEYS = ["source", "gallery", "version", "icon", "title", "$comment", "_comment", "comment", "//"];

/** Keys that limit what a server may do, or say where it runs. Without one the server could do more. */
const LIMITING_KEYS = ["sandboxEnabled", "sandbox", "experimental_environment", "environment_id"];

const isList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");
const isSet = (value: unknown): boolean =>
  value !== null && value !== false && value !== "" && !(typeof value === "object" && Object.keys(value).length === 0);

export interface EntryKeys {
  enabled: boolean;
  /** The only tools that the client offers. An empty list allows none. */
  allow?: string[];
  deny?: string[];
  /** The keys that have an effect in the client and no counterpart here, such as `timeout`. */
  otherKeys: string[];
  /** Those among them without which the server could do more. */
  limitingKeys: string[];
}

/** Gemini CLI and Claude Code also switch a server off by its name, outside its entry. */
function isSwitchedOff(config: Config, name: string, folder: string): boolean {
  const names = (...path: string[]) => [valueAt(config, path)].find(isList);
  const allowed = names("mcp", "allowed");
  const excluded = [names("mcp", "excluded"), names("projects", folder, "disabledMcpServers")];
  return (allowed !== undefined && !allowed.includes(name)) || excluded.some((list) => list?.includes(name));
}

/** `folder` is where the user stands, as Claude Code writes it. */
export function entryKeys(config: Config, name: string, entry: Config, folder: string): EntryKeys {
  const ruleKeys = [...ALLOW_KEYS, ...DENY_KEYS].filter((key) => isList(entry[key]));
  const [allow, deny] = [ALLOW_KEYS, DENY_KEYS].map((keys) => keys.map((key) => entry[key]).find(isList));
  const otherKeys = Object.keys(entry).filter(
    (key) => ![...READ_KEYS, ...LABEL_KEYS, ...ruleKeys].includes(key) && isSet(entry[key]),
  );
  // Codex's `tools` is a table of approval settings. Any other rule that is no list cannot be honoured.
  const isBrokenRule = (key: string) => [...ALLOW_KEYS, ...DENY_KEYS].includes(key) && !isObject(entry[key]);
  return {
    enabled: entry.disabled !== true && entry.enabled !== false && !isSwitchedOff(config, name, folder),
    ...(allow && !allow.includes("*") && { allow }),
    ...(deny?.length && { deny }),
    otherKeys,
    limitingKeys: otherKeys.filter((key) => LIMITING_KEYS.includes(key) || isBrokenRule(key)),
  };
}
