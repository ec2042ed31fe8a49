// One way to read and change the servers in a client's config or in Hive's `mcp_servers.json`.

import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type ClientId, CONFIG_CLIENTS } from "../../clients/clients.ts";
import { type Config, parseConfig } from "../../clients/config-text.ts";
import { editConfig } from "../../clients/edit.ts";
import { patchJson } from "../../clients/edit-json.ts";
import type { ClientEntry } from "../../clients/entries.ts";
import type { Input } from "../../clients/server-config.ts";
import { usageError } from "../../findings/finding.ts";
import { readTextFile } from "../../formats/files.node.ts";
import { isObject } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";
import { clientFile, type Scope } from "../clients/files.ts";

export interface ConfigPlace {
  client: ClientId;
  scope: Scope;
  file: string;
}

/** Hive has one file for each agent, so its scope is always the folder that the command runs in. */
export function configPlace(client: ClientId, scope: Scope | undefined): ConfigPlace {
  if (client !== "hive") {
    const file = clientFile(client, scope);
    if (scope === "project" && file === clientFile(client, "user"))
      throw usageError("This is your home folder, and not a project", "Run it in the project, or leave out --scope.");
    return { client, scope: scope ?? "user", file };
  }
  if (scope === "user")
    throw usageError("Hive has a config for each agent", "Run it in the agent's folder, without --scope.");
  return { client, scope: "project", file: resolve("mcp_servers.json") };
}

/** The file as it is saved, or undefined if there is none. */
export function savedText(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  // The first read refuses what is not UTF-8, and the second keeps the byte-order mark.
  readTextFile(file, LIMITS.indexBytes);
  return readFileSync(file, "utf8");
}

const withoutMark = (text: string): string => text.replace(/^\ufeff/, "");

export const configIn = ({ client, file }: ConfigPlace, text = ""): Config =>
  parseConfig(withoutMark(text), client === "hive" ? "json" : CONFIG_CLIENTS[client].format, file);

/** The entries by name. Hive's file has them in a list under `servers`, or else at its top level. */
export function entriesIn(place: ConfigPlace, text = ""): Map<string, unknown> {
  const config = configIn(place, text);
  const root = place.client === "hive" ? (config.servers ?? config) : config[CONFIG_CLIENTS[place.client].rootKey];
  if (Array.isArray(root)) return new Map(root.map((entry) => [String(entry?.name), entry]));
  return new Map(Object.entries(isObject(root) ? root : {}));
}

function hiveConfigWith(config: Config, name: string, entry: ClientEntry | undefined): Config {
  const { servers } = config;
  if (isObject(servers)) return { ...config, servers: hiveConfigWith(servers, name, entry) };
  if (!Array.isArray(servers)) return { ...config, [name]: entry };
  const position = servers.findIndex((other) => other?.name === name);
  const added = entry ? [{ name, ...entry }] : [];
  return { ...config, servers: position < 0 ? [...servers, ...added] : servers.toSpliced(position, 1, ...added) };
}

/** The text with one entry set, or removed when there is no `entry`. Everything else stays as it is written. */
export function withEntry(
  place: ConfigPlace,
  text: string,
  name: string,
  entry?: ClientEntry,
  inputs?: Input[],
): string {
  const { client, file } = place;
  if (client !== "hive") return editConfig({ client, file, text }, name, entry, inputs);
  const config = configIn(place, text);
  const body = withoutMark(text);
  return text.slice(0, text.length - body.length) + patchJson(body, [], config, hiveConfigWith(config, name, entry));
}
