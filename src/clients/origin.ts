import { type ClientId, CONFIG_CLIENT_IDS, CONFIG_CLIENTS } from "./clients.ts";
import { type Machine, userConfigPath } from "./paths.ts";

/** Whose config a file is. That decides what its variables and relative paths mean. */
export interface Origin {
  /** Undefined for a file whose name is no client's. */
  client?: ClientId;
  /** `user`: for every project. `project`: for one. `file`: Hive's `mcp_servers.json`, or a file of unknown use. */
  scope: "user" | "project" | "file";
  /** The project's root, or else the folder that holds the file. */
  folder: string;
}

const withSlashes = (path: string): string => path.replaceAll("\\", "/");

/** The folder in which `path` has the relative name `ending`, if it ends so. */
function folderBefore(path: string, ending: string): string | undefined {
  if (withSlashes(path) === ending) return ".";
  return withSlashes(path).endsWith(`/${ending}`) ? path.slice(0, -ending.length - 1) || "/" : undefined;
}

/** Tells it from the file's path, which must be absolute for a user's config to be known as one. */
export function originOf(path: string, machine?: Machine): Origin {
  const name = withSlashes(path).replace(/.*\//, "");
  const folder = folderBefore(path, name) ?? ".";
  const owner =
    machine && CONFIG_CLIENT_IDS.find((client) => withSlashes(userConfigPath(client, machine)) === withSlashes(path));
  if (owner) return { client: owner, scope: "user", folder };
  for (const client of CONFIG_CLIENT_IDS) {
    const { projectFile } = CONFIG_CLIENTS[client];
    const root = projectFile && folderBefore(path, projectFile);
    if (root) return { client, scope: "project", folder: root };
  }
  if (name === "mcp_servers.json") return { client: "hive", scope: "file", folder };
  if (name === "claude_desktop_config.json") return { client: "claude-desktop", scope: "user", folder };
  if (name === ".claude.json") return { client: "claude-code", scope: "user", folder };
  return { ...(name.endsWith(".toml") && { client: "codex" }), scope: "file", folder };
}
