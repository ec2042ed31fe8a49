import { stringify as toToml } from "smol-toml";
import { error, type Finding, findingsOf } from "../findings/finding.ts";
import { oneLine, quoted } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { IndexEntry, OperatingSystem } from "../formats/types.ts";
import type { Values } from "../launch/credentials.ts";
import { nativeEntry } from "../launch/published.ts";
import { type ClientId, CONFIG_CLIENTS, type ConfigClient, type ConfigClientId } from "./clients.ts";
import { claudeAddWords, typedLine } from "./commands.ts";
import { installLink } from "./links.ts";
import { configNotes, entryNotes, entryWarnings, hiveNotes, type Note, sharedVariableWarnings } from "./notes.ts";
import { shownConfigPaths } from "./paths.ts";
import { type ServerConfig, serverConfig } from "./server-config.ts";
import { cannotFilter, filterFields, type ToolFilter } from "./tool-filter.ts";

export interface Snippet {
  /** What the user copies: commands for `hive` and `claude-code`, and a config for the rest. Empty when no server fits. */
  text: string;
  language: "sh" | "powershell" | "json" | "toml";
  /** Where a config goes: for every project, or for one. */
  files?: { user: string; project?: string };
  /** Beside commands: the file in which a project or an agent names the same servers. */
  project?: { file: string; text: string };
  /** One-click install, for a single server in VS Code or Cursor. */
  link?: string;
  notes: Note[];
  /** Warnings, and an error for each server that is left out. */
  findings: Finding[];
}

/** Values to write into a snippet, by server name. */
export type SnippetValues = Readonly<Record<string, Values>>;

/** The servers that have tool rules, by name. One whose rules cannot be written as a filter has no value. */
export type SnippetFilters = ReadonlyMap<string, ToolFilter | undefined>;

interface SnippetOptions {
  client: ClientId;
  os?: OperatingSystem;
  values?: SnippetValues;
  filters?: SnippetFilters;
}

const toJson = (value: unknown): string => JSON.stringify(value, null, 2);
const shellOf = (os: OperatingSystem) => (os === "windows" ? "powershell" : "sh");

/** An agent's `mcp_registry.json` that loads these servers, in this order. */
export const agentFileText = (names: readonly string[]): string => toJson({ include: names });

function hiveSnippet(all: IndexEntry[], os: OperatingSystem, values: SnippetValues, filters: SnippetFilters): Snippet {
  const entries = all.filter(({ name }) => !filters.has(name));
  const install = ({ name, hive_limitation }: IndexEntry) => {
    // Hive's own install takes no value on its command line.
    const flags = Object.entries(getOwnProperty(values, name) ?? {}).flatMap(([key, value]) => [
      "--set",
      `${key}=${value}`,
    ]);
    const command = hive_limitation || flags.length > 0 ? ["hive-mcp"] : ["hive", "mcp"];
    return typedLine([...command, "install", name, ...flags], os);
  };
  return {
    text: entries.map(install).join("\n"),
    language: shellOf(os),
    project: { file: "mcp_registry.json", text: agentFileText(entries.map(({ name }) => name)) },
    notes: entries.flatMap((entry) => [...hiveNotes(entry, getOwnProperty(values, entry.name)), ...entryNotes(entry)]),
    findings: all.flatMap(({ name }) => (filters.has(name) ? cannotFilter(name, "Hive").findings : [])),
  };
}

function configText({ format, rootKey }: ConfigClient, configs: ServerConfig[]): string {
  if (configs.length === 0) return "";
  const inputs = configs.flatMap((config) => config.inputs);
  const servers = { [rootKey]: Object.fromEntries(configs.map(({ name, entry }) => [name, entry])) };
  return format === "toml" ? toToml(servers).trimEnd() : toJson({ ...servers, ...(inputs.length > 0 && { inputs }) });
}

function configSnippet(
  entries: IndexEntry[],
  id: ConfigClientId,
  os: OperatingSystem,
  values: SnippetValues,
  filters: SnippetFilters,
): Snippet {
  const client = CONFIG_CLIENTS[id];
  const configs: ServerConfig[] = [];
  const notes: Note[] = [];
  const findings: Finding[] = [];
  for (const entry of entries) {
    try {
      const config = serverConfig(nativeEntry(entry), { client: id, os, values: getOwnProperty(values, entry.name) });
      const fields = filterFields(client, filters.get(entry.name));
      if (filters.has(entry.name) && !fields) throw cannotFilter(entry.name, client.label);
      configs.push({ ...config, entry: { ...config.entry, ...fields } });
      notes.push(...configNotes(config, client.label, os), ...entryNotes(entry));
    } catch (cause) {
      findings.push(...findingsOf(cause));
    }
  }
  findings.push(...sharedVariableWarnings(configs));

  const text = configText(client, configs);
  if (id === "claude-code") {
    const commands = configs.map((config) => typedLine(claudeAddWords(config), os)).join("\n");
    return { text: commands, language: shellOf(os), project: { file: ".mcp.json", text }, notes, findings };
  }
  const link = configs.length === 1 && configs[0] && installLink(id, configs[0]);
  return { text, language: client.format, files: shownConfigPaths(id, os), ...(link && { link }), notes, findings };
}

const withdrawal = ({ name, withdrawn = "" }: IndexEntry): Finding =>
  error("SNIPPET_WITHDRAWN", {
    what: `${quoted(name)} was withdrawn from the registry: ${oneLine(withdrawn)}`,
    why: "It must not be run.",
    fix: "Look for another with `hive-mcp search`.",
  });

/** What adds these servers to a client. A server that cannot be added is left out, with an error among the findings. */
export function buildSnippet(
  entries: readonly IndexEntry[],
  { client, os = "linux", values = {}, filters = new Map() }: SnippetOptions,
): Snippet {
  const offered = entries.filter(({ withdrawn }) => !withdrawn);
  const snippet =
    client === "hive" ? hiveSnippet(offered, os, values, filters) : configSnippet(offered, client, os, values, filters);
  const findings = entries.flatMap((entry) => (entry.withdrawn ? withdrawal(entry) : entryWarnings(entry, os)));
  return { ...snippet, findings: [...findings, ...snippet.findings] };
}
