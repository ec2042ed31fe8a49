// Finds the clients' config files, and reads the servers in them.

import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import { type ClientId, CONFIG_CLIENT_IDS, CONFIG_CLIENTS } from "../../clients/clients.ts";
import { parseConfig } from "../../clients/config-text.ts";
import { type FoundServer, readClientServers } from "../../clients/read.ts";
import { type Finding, findingsOf } from "../../findings/finding.ts";
import { readTextFile, shownPath } from "../../formats/files.node.ts";
import { isObject, parseOrUndefined } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";
import { commandLine } from "../../launch/shell.ts";
import { clientFile, thisMachine } from "../clients/files.ts";

export interface ConfigFile {
  client: ClientId;
  file: string;
  /** The project that it is for. The user's own config has none. */
  project?: string;
  /** Whether it is the file that `--client` and `--scope` name. */
  isMain: boolean;
}

/** A server in one config. One that Claude Code keeps for a single folder has that folder as its `project`. */
export type ConfiguredServer = ConfigFile & { name: string; found: FoundServer };

/** The other files, beside the main one, in which a client keeps or once kept servers. */
const OTHER_FILES: Partial<Record<ClientId, string[]>> = {
  vscode: ["settings.json"],
  devin: ["config.json", "config.local.json", "mcp_config.local.json"],
};

function withOtherFiles(client: ClientId, main: string, project?: string): ConfigFile[] {
  const profiles = join(dirname(main), "profiles");
  const hasProfiles = client === "vscode" && statSync(profiles, { throwIfNoEntry: false })?.isDirectory();
  const others = [
    ...(OTHER_FILES[client] ?? []).map((name) => join(dirname(main), name)),
    ...(hasProfiles ? readdirSync(profiles).map((profile) => join(profiles, profile, "mcp.json")) : []),
  ];
  return [main, ...others].map((file) => ({ client, file, project, isMain: file === main }));
}

/** The folder, and those above it up to its repository's root, since a client may be opened in any of them. */
export function projectFolders(folder: string): string[] {
  const folders = [folder];
  for (let current = folder; !existsSync(join(current, ".git")); folders.unshift(current)) {
    if (dirname(current) === current || dirname(current) === homedir()) return [folder];
    current = dirname(current);
  }
  return folders;
}

/** The user's files come first, since a project's entry takes the place of the user's entry of that name. */
function configFiles(folders: string[]): ConfigFile[] {
  const ofUser = CONFIG_CLIENT_IDS.flatMap((client) => withOtherFiles(client, clientFile(client)));
  const ofProjects = folders.flatMap((folder) => [
    ...withOtherFiles("hive", join(folder, "mcp_servers.json"), folder),
    ...CONFIG_CLIENT_IDS.flatMap((client) => {
      const { projectFile } = CONFIG_CLIENTS[client];
      return projectFile ? withOtherFiles(client, join(folder, projectFile), folder) : [];
    }),
  ]);
  // In the home folder, a project's file is the user's own.
  const isUsers = ({ file }: ConfigFile) => ofUser.some((one) => one.file === file);
  return [...ofUser, ...ofProjects.filter((one) => !isUsers(one))].filter(({ file }) => existsSync(file));
}

/** Claude Code's file holds its history too, and can be large. This cuts it into a small config for each project. */
function claudeSections(config: ConfigFile, text: string, isWanted: (project: string) => boolean) {
  const parsed = parseOrUndefined(text);
  const { mcpServers = {}, projects } = isObject(parsed) ? parsed : parseConfig(text, "json", shownPath(config.file));
  const sections = Object.entries(isObject(projects) ? projects : {})
    .filter(([project, section]) => isObject(section) && isWanted(resolve(project)))
    .map(([project, section]) => {
      const { mcpServers = {}, disabledMcpServers } = section as Record<string, unknown>;
      const text = JSON.stringify({ projects: { [project]: { mcpServers, disabledMcpServers } } });
      return { config: { ...config, project: resolve(project), isMain: false }, text };
    });
  return [{ config, text: JSON.stringify({ mcpServers }) }, ...sections];
}

function readServers(config: ConfigFile, text: string): { servers: ConfiguredServer[]; findings: Finding[] } {
  const { client, file, project } = config;
  const { servers, findings } = readClientServers(text, shownPath(file), {
    machine: thisMachine(),
    origin: { client, scope: project ? "project" : "user", folder: project ?? dirname(file) },
    cwd: project,
  });
  // Only Hive's file has servers at its top level. In an editor's settings, an object with a `url` is something else.
  const found = servers.filter(({ path }) => client === "hive" || path.length > 1);
  return { servers: found.map((one) => ({ ...config, name: one.manifest.name, found: one })), findings };
}

/** Every server that the user's clients have, everywhere or for this folder. A file that cannot be read is a finding. */
export function readConfigs(folder: string): { files: string[]; servers: ConfiguredServer[]; findings: Finding[] } {
  const folders = projectFolders(folder);
  const isWanted = (project: string) => folders.includes(project) || project.startsWith(join(folder, sep));
  const again = commandLine("audit", ...(folder === process.cwd() ? [] : [folder]));
  const files = configFiles(folders);
  const read = files.flatMap((config) => {
    try {
      const text = readTextFile(config.file, LIMITS.indexBytes);
      const hasSections = config.client === "claude-code" && !config.project;
      const parts = hasSections ? claudeSections(config, text, isWanted) : [{ config, text }];
      return parts.map((part) => readServers(part.config, part.text));
    } catch (cause) {
      return { servers: [], findings: findingsOf(cause) };
    }
  });
  const findings = read
    .flatMap((one) => one.findings)
    .map((finding) => ({ ...finding, why: "It was not checked.", fix: `Correct it in an editor, then run: ${again}` }));
  return { files: files.map(({ file }) => file), servers: read.flatMap((one) => one.servers), findings };
}
