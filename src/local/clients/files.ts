import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { CONFIG_CLIENTS, type ConfigClientId } from "../../clients/clients.ts";
import type { ConfigText } from "../../clients/edit.ts";
import { osOf, userConfigPath } from "../../clients/paths.ts";
import { usageError } from "../../findings/finding.ts";
import { readTextFile, realPath } from "../../formats/files.node.ts";
import { LIMITS } from "../../formats/limits.ts";

/** For every project of this user, or for the project that the command runs in. */
export type Scope = "user" | "project";

export function clientFile(client: ConfigClientId, scope: Scope = "user"): string {
  const { label, projectFile } = CONFIG_CLIENTS[client];
  if (scope === "user")
    return resolve(userConfigPath(client, { os: osOf(process.platform), home: homedir(), env: process.env }));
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

/** Whether git could publish the file, as when it is a link into a repository of dotfiles. */
export function isInRepository(file: string): boolean {
  const home = realPath(homedir());
  for (let folder = realPath(file); folder !== home && folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, ".git"))) return true;
  return false;
}
