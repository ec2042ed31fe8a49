// The commands that the audit's findings end with. Each works from the folder that the user stands in.

import { shownPath } from "../../formats/files.node.ts";
import { commandLine, shellLine } from "../../launch/shell.ts";
import type { ConfigFile, ConfiguredServer } from "./configs.ts";

const inProject = ({ project }: ConfigFile, command: string): string =>
  project && project !== process.cwd() ? `(${shellLine(["cd", project])} && ${command})` : command;

const scopeFlag = ({ client, project }: ConfigFile): string[] =>
  project && client !== "hive" ? ["--scope", "project"] : [];

/** Pins a config's servers, and takes their secrets out of the file. */
export function moveCommand(config: ConfigFile): string {
  const { client, file, isMain } = config;
  if (isMain) return inProject(config, commandLine("connect", client, ...scopeFlag(config), "--move"));
  return `Run this, then delete the old entries from the file: ${inProject(config, commandLine("import", file))}`;
}

export function removeCommand(server: ConfiguredServer): string {
  const { client, name, file, isMain } = server;
  if (isMain && client !== "hive")
    return inProject(server, commandLine("remove", name, "--client", client, ...scopeFlag(server), "--force"));
  if (client === "claude-code")
    return inProject(server, shellLine(["claude", "mcp", "remove", "--scope", "local", name]));
  return `Delete the entry: \${EDITOR:-vi} ${shellLine([shownPath(file)])}`;
}
