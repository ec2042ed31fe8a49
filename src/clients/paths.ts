import type { OperatingSystem } from "../formats/types.ts";
import { CONFIG_CLIENTS, type ConfigClientId, type UserFile } from "./clients.ts";

export interface Machine {
  os: OperatingSystem;
  home: string;
  env: Readonly<Record<string, string | undefined>>;
}

/** The operating system that Node's `process.platform` stands for. */
export const osOf = (platform: string): OperatingSystem =>
  platform === "win32" ? "windows" : platform === "darwin" ? "macos" : "linux";

function baseFolder(under: UserFile["under"], { os, home, env }: Machine): string {
  if (under === "home") return home;
  if (os === "windows") return env.APPDATA || `${home}/AppData/Roaming`;
  if (os === "linux") return env.XDG_CONFIG_HOME || `${home}/.config`;
  return under === "appData" ? `${home}/Library/Application Support` : `${home}/.config`;
}

const withSeparators = (path: string, os: OperatingSystem): string =>
  os === "windows" ? path.replaceAll("/", "\\") : path;

export function userConfigPath(client: ConfigClientId, machine: Machine): string {
  const { under, folder, name, movedBy } = CONFIG_CLIENTS[client].userFile;
  const moved = movedBy && machine.env[movedBy];
  const parts = moved ? [moved, name] : [baseFolder(under, machine), folder, name];
  return withSeparators(parts.filter(Boolean).join("/"), machine.os);
}

/** A client's files as a page shows them: `user` from the home, and `project` from a project's root. */
export function shownConfigPaths(client: ConfigClientId, os: OperatingSystem): { user: string; project?: string } {
  const { projectFile } = CONFIG_CLIENTS[client];
  const home = os === "windows" ? "%USERPROFILE%" : "~";
  return {
    user: userConfigPath(client, { os, home, env: { APPDATA: "%APPDATA%" } }),
    ...(projectFile && { project: withSeparators(projectFile, os) }),
  };
}
