import type { Transport } from "../formats/types.ts";
import { CLIENT_REFERENCE } from "../launch/placeholders.ts";

/** Where a user-level file is: under the home, the system's folder for application data, or `~/.config`. */
export interface UserFile {
  under: "home" | "appData" | "config";
  folder: string;
  name: string;
  /** The variable with which a user moves `folder`. */
  movedBy?: string;
  /** On Windows, how the name of its MSIX package starts. That build has a copy of `%APPDATA%` of its own. */
  msixPrefix?: string;
}

/** A client that keeps its servers in a config file. */
export interface ConfigClient {
  label: string;
  format: "json" | "toml";
  rootKey: string;
  userFile: UserFile;
  projectFile?: string;
  /** The network transports that it speaks. Any other goes through the bridge. */
  speaks: Transport[];
  urlKey?: "serverUrl";
  /** Which entries name their transport in `type`. */
  typed?: "all" | "remote";
  /** How it refers to a value that is kept outside the file, and the text that it takes for such a reference. */
  variables?: { reference: (name: string) => string; pattern: RegExp };
  /** Set when it asks for a value itself, and keeps it in its own secret store. */
  prompts?: boolean;
  /** The fields of an entry that list the only tools to offer, and the tools to leave out. */
  toolKeys?: { allow: string; deny: string };
}

const braced = (prefix: string, pattern = /\$\{/) => ({ reference: (name: string) => `\${${prefix}${name}}`, pattern });

const configClients = {
  "claude-code": {
    label: "Claude Code",
    format: "json",
    rootKey: "mcpServers",
    userFile: { under: "home", folder: "", name: ".claude.json", movedBy: "CLAUDE_CONFIG_DIR" },
    projectFile: ".mcp.json",
    speaks: ["http", "sse"],
    typed: "all",
    variables: braced(""),
  },
  "claude-desktop": {
    label: "Claude Desktop",
    format: "json",
    rootKey: "mcpServers",
    userFile: { under: "appData", folder: "Claude", name: "claude_desktop_config.json", msixPrefix: "Claude_" },
    speaks: [],
  },
  vscode: {
    label: "VS Code",
    format: "json",
    rootKey: "servers",
    userFile: { under: "appData", folder: "Code/User", name: "mcp.json" },
    projectFile: ".vscode/mcp.json",
    speaks: ["http", "sse"],
    typed: "all",
    variables: braced("input:"),
    prompts: true,
  },
  cursor: {
    label: "Cursor",
    format: "json",
    rootKey: "mcpServers",
    userFile: { under: "home", folder: ".cursor", name: "mcp.json" },
    projectFile: ".cursor/mcp.json",
    speaks: ["http", "sse"],
    variables: braced("env:"),
  },
  codex: {
    label: "Codex",
    format: "toml",
    rootKey: "mcp_servers",
    userFile: { under: "home", folder: ".codex", name: "config.toml", movedBy: "CODEX_HOME" },
    projectFile: ".codex/config.toml",
    toolKeys: { allow: "enabled_tools", deny: "disabled_tools" },
    speaks: ["http"],
  },
  gemini: {
    label: "Gemini CLI",
    format: "json",
    rootKey: "mcpServers",
    userFile: { under: "home", folder: ".gemini", name: "settings.json" },
    projectFile: ".gemini/settings.json",
    toolKeys: { allow: "includeTools", deny: "excludeTools" },
    speaks: ["http", "sse"],
    typed: "remote",
    variables: braced("", CLIENT_REFERENCE),
  },
  windsurf: {
    label: "Windsurf",
    format: "json",
    rootKey: "mcpServers",
    userFile: { under: "home", folder: ".codeium/windsurf", name: "mcp_config.json" },
    speaks: ["http", "sse"],
    urlKey: "serverUrl",
    variables: braced("env:"),
  },
  devin: {
    label: "Devin",
    format: "json",
    rootKey: "mcpServers",
    userFile: { under: "config", folder: "devin", name: "mcp_config.json" },
    projectFile: ".devin/mcp_config.json",
    speaks: ["http", "sse"],
    variables: braced("env:"),
  },
  zed: {
    label: "Zed",
    format: "json",
    rootKey: "context_servers",
    userFile: { under: "config", folder: "zed", name: "settings.json" },
    projectFile: ".zed/settings.json",
    speaks: ["http"],
  },
} satisfies Record<string, ConfigClient>;

export type ConfigClientId = keyof typeof configClients;

/** Hive has no config to edit: it reads what `hive-mcp install` writes. */
export type ClientId = "hive" | ConfigClientId;

export const CONFIG_CLIENTS: Record<ConfigClientId, ConfigClient> = configClients;
export const CONFIG_CLIENT_IDS = Object.keys(configClients) as ConfigClientId[];
export const CLIENT_IDS: ClientId[] = ["hive", ...CONFIG_CLIENT_IDS];

export const clientLabel = (id: ClientId): string => (id === "hive" ? "Hive" : CONFIG_CLIENTS[id].label);
