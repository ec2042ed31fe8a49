import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { AgentSelection } from "../../formats/types.ts";
import { type Agent, readAgent, SELECTION_FILE } from "../agents.ts";
import type { Definition } from "../state/installed.ts";

/** A folder whose `mcp_registry.json` has servers of its own. */
export interface Project {
  /** Its real path, so that every way to the folder leads to the same servers. */
  folder: string;
  selection: AgentSelection;
}

export const projectOf = ({ folder, selection }: Pick<Agent, "folder" | "selection">): Project => ({
  folder: realpathSync(folder),
  selection,
});

/** The folder of the nearest `mcp_registry.json`, in the working folder or above it. */
export function nearestAgentFolder(folder = process.cwd()): string | undefined {
  if (existsSync(join(folder, SELECTION_FILE))) return folder;
  return dirname(folder) === folder ? undefined : nearestAgentFolder(dirname(folder));
}

/** The project that a command runs in. A file without servers is not checked, so a fault in it stops no command. */
export function currentProject(): Project | undefined {
  const folder = nearestAgentFolder();
  const hasServers = folder && readFileSync(join(folder, SELECTION_FILE), "utf8").includes('"servers"');
  return hasServers ? projectOf(readAgent(folder)) : undefined;
}

export const serverNames = ({ selection }: Project): string[] => Object.keys(selection.servers ?? {});

export const declares = ({ selection }: Project, name: string): boolean =>
  getOwnProperty(selection.servers, name) !== undefined;

/** All that the file says of a server and that needs the user's consent. */
export function definitionOf({ selection }: Project, name: string): Definition {
  const written = getOwnProperty(selection.servers, name) ?? {};
  const { use = name, command, url, cwd, set, args, headers, prefix, confine, allow_hosts, allow_paths } = written;
  const source = command || url ? { command, url } : { use, index: selection.index };
  const filled = <T extends object>(value?: T) => (value && Object.keys(value).length > 0 ? value : undefined);
  const confinement = { confine, allow_hosts: filled(allow_hosts), allow_paths: filled(allow_paths) };
  // As it will be read back from the store, with no undefined field.
  return JSON.parse(
    JSON.stringify({
      ...source,
      cwd,
      set: filled(set),
      args: filled(args),
      headers: filled(headers),
      prefix,
      ...confinement,
    }),
  );
}
