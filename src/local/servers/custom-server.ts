import { existsSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { readJsonFile } from "../../formats/files.node.ts";
import { isObject } from "../../formats/json-value.ts";
import type { Transport } from "../../formats/types.ts";
import { type Block, TRANSPORTS } from "../../launch/blocks.ts";
import { commandLine } from "../../launch/shell.ts";
import type { ToolRules } from "../../selection/rules.ts";
import { usableEntry } from "../index/shape.ts";
import { requireAllowed } from "../policy.ts";
import { absolutePath } from "../state/home.ts";
import { hiveTime, type LocalManifest } from "../state/installed.ts";
import { needsLiteralLaunch, saveInstallation } from "./hive-launch.ts";
import { customServer, type InstalledServer, newInstance } from "./servers.ts";
import { choicesWith, type Settings } from "./settings.ts";
import type { ServerStore } from "./store.ts";

/** A server that the user supplies. */
export interface ServerDefinition {
  manifest: LocalManifest;
  settings: Settings;
  enabled?: boolean;
  rules?: ToolRules;
}

/** Loose, since a client's config may call a server anything. One that starts with a dash would be read as a flag. */
const NAME = /^(?![\s-]|__)\P{Cc}{1,100}$/u;

/** In the shape that `hive mcp add` writes. */
export function customManifest(name: string, transport: Transport, block: Block, description = ""): LocalManifest {
  const { command, args = [], cwd = null, url, socket_path } = block;
  const blocks = {
    stdio: { stdio: { command, args, env: {}, cwd } },
    http: { http: { url, headers: {} } },
    sse: { sse: { url } },
    unix: { unix: { socket_path, ...(url && URL.canParse(url) && { path: new URL(url).pathname }) } },
  };
  return { name, description, transport: { supported: [transport], default: transport }, ...blocks[transport] };
}

/** An agent starts a server from another folder, so a launch with a relative path is tied to the folder that it was written for. */
export function startingIn(folder: string, manifest: LocalManifest): LocalManifest {
  const transport = manifest.transport.default;
  const block = manifest[transport];
  if (typeof block?.command !== "string") return manifest;
  const isRelative = (word: string) => word !== "" && !isAbsolute(word) && existsSync(resolve(folder, word));
  const words = [block.command, ...[block.args ?? []].flat()].map((word) => String(word).replace(/^--[\w-]+=/, ""));
  const cwd = isText(block.cwd) ? block.cwd : words.some(isRelative) && ".";
  if (!cwd) return manifest;
  return {
    ...manifest,
    [transport]: { ...block, cwd: cwd.startsWith("~") ? absolutePath(cwd) : resolve(folder, cwd) },
  };
}

/** A whole manifest, or as little of one as a name and a launch block. */
export function readCustomManifest(
  file: string,
  given: { name?: string; transport?: Transport; description?: string },
): LocalManifest {
  const read = readJsonFile<unknown>(file, () => true);
  const stored = isObject(read) ? read : {};
  const {
    health: _a,
    last_checked_at: _b,
    last_validated_at: _c,
    ...manifest
  } = usableEntry(given.name ?? String(stored.name ?? ""), stored);
  const transport =
    given.transport ?? (isText(stored.transport) ? (stored.transport as Transport) : manifest.transport.default);
  const description = given.description ?? manifest.description;
  return startingIn(dirname(resolve(file)), {
    ...manifest,
    description,
    transport: { ...manifest.transport, default: transport },
    // A block that is no launch stays, so that its fault can be named.
    [transport]: manifest[transport] ?? stored[transport],
  });
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

function launchFault(transport: Transport, block: Block | undefined): string | undefined {
  if (!TRANSPORTS.includes(transport)) return `its transport is not ${listed(TRANSPORTS, "or")}`;
  if (!isObject(block)) return `it has no "${transport}" block`;
  const { command, args = [], env = {}, headers = {}, url, socket_path, socket_template }: Block = block;
  if (!Array.isArray(args)) return '"args" is not a list of texts';
  if (!isObject(env) || !isObject(headers)) return '"env" or "headers" does not hold values by name';
  if (transport === "stdio") return isText(command) ? undefined : "it has no command";
  if (transport === "unix") return isText(socket_path ?? socket_template) ? undefined : "it has no socket path";
  if (url === undefined) return isText(command) ? undefined : "it has no URL";
  // An address that starts with a variable is checked when the server is first used.
  if (isText(url) && /^\{\w+\}/.test(url)) return undefined;
  const isWeb = isText(url) && /^https?:\/\//i.test(url) && URL.canParse(url.replace(/\{\w+\}/g, "1"));
  return isWeb ? undefined : "its URL is not one that starts with http:// or https://";
}

export function customServerFindings({ manifest }: ServerDefinition): Finding[] {
  const { name, transport } = manifest;
  const fault = NAME.test(name)
    ? launchFault(transport.default, manifest[transport.default])
    : "a name is one line of 1 to 100 characters, and starts with no dash, space or `__`";
  if (!fault) return [];
  const fix = "Correct it, and run the command again.";
  return [
    error("MCP_INSTALL_FAILED", { what: `${quoted(name)} cannot be added`, why: `It could not run: ${fault}.`, fix }),
  ];
}

export const nameTaken = (name: string, why: string): FindingError =>
  new FindingError(
    error("MCP_INSTALL_FAILED", {
      what: `A server named ${quoted(name)} is installed already`,
      why,
      fix: `To replace it, first run: ${commandLine("remove", name)}`,
    }),
  );

/** Call it under the lock. It never connects. */
export function addCustomServer(
  store: ServerStore,
  definition: ServerDefinition,
  installedBy: string,
): InstalledServer {
  const { manifest, settings, enabled = true, rules } = definition;
  const { name, transport } = manifest;
  requireAllowed({ label: quoted(name) });
  if (store.has(name)) throw nameTaken(name, "Two servers cannot have the same name.");
  const instance = { ...newInstance(name, hiveTime()), enabled, rules };
  const server = customServer(
    { ...instance, ...choicesWith(instance, settings, manifest) },
    manifest,
    transport.default,
  );
  if (needsLiteralLaunch(server)) saveInstallation(server);
  store.add(server, installedBy);
  return server;
}
