import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { CONFIG_CLIENTS, type ConfigClientId } from "../../clients/clients.ts";
import type { ConfigText } from "../../clients/edit.ts";
import { type Machine, osOf, userConfigPath } from "../../clients/paths.ts";
import { usageError } from "../../findings/finding.ts";
import { readTextFile } from "../../formats/files.node.ts";
import { LIMITS } from "../../formats/limits.ts";

/** For every project of this user, or for the project that the command runs in. */
export type Scope = "user" | "project";

export const thisMachine = (): Machine => ({ os: osOf(process.platform), home: homedir(), env: process.env });

/** The config of a client's MSIX build, if that build has run on this machine. It then ignores the one in `%APPDATA%`. */
function msixFile(client: ConfigClientId, { os, home, env }: Machine): string | undefined {
  const { msixPrefix, folder, name } = CONFIG_CLIENTS[client].userFile;
  const packages = join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "Packages");
  if (os !== "windows" || !msixPrefix || !existsSync(packages)) return undefined;
  const found = readdirSync(packages)
    .filter((packageName) => packageName.startsWith(msixPrefix))
    .map((packageName) => join(packages, packageName, "LocalCache", "Roaming", folder))
    .find((path) => existsSync(path));
  return found && join(found, name);
}

export const userFile = (client: ConfigClientId, machine: Machine): string =>
  msixFile(client, machine) ?? resolve(userConfigPath(client, machine));

export function clientFile(client: ConfigClientId, scope: Scope = "user"): string {
  const { label, projectFile } = CONFIG_CLIENTS[client];
  if (scope === "user") return userFile(client, thisMachine());
  if (!projectFile) throw usageError(`${label} has no config for a single project`, "Use --scope user.");
  return resolve(projectFile);
}

/** A file that is not there is an empty config. */
export function readClientFile(client: ConfigClientId, file: string): ConfigText {
  if (!existsSync(file)) return { client, file, text: "" };
  // The first read refuses what is not UTF-8, and the second keeps the byte-order mark.
  readTextFile(file, LIMITS.indexBytes);
  return { client, file, text: readFileSync(file, "utf8") };
}
