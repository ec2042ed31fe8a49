import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { CONFIG_CLIENTS, type ConfigClientId } from "../../clients/clients.ts";
import type { ConfigText } from "../../clients/edit.ts";
import { osOf, userConfigPath } from "../../clients/paths.ts";
import { usageError } from "../../findings/finding.ts";
import { readTextFile } from "../../formats/files.node.ts";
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
