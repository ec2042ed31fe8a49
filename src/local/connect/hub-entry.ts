import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { type ClientId, CONFIG_CLIENTS, clientLabel } from "../../clients/clients.ts";
import type { ClientEntry } from "../../clients/entries.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { realPath } from "../../formats/files.node.ts";
import { isObject } from "../../formats/json-value.ts";
import { programPath } from "../../formats/package-root.node.ts";
import { entryRunsHub } from "../servers/runs-hub.ts";
import { hiveHome } from "../state/home.ts";
import type { ConfigPlace } from "./config-file.ts";

/** The names differ, since a client lets a project's entry hide the user's entry of the same name. */
const HUB_NAMES = { user: "hive-mcp", project: "hive-project" };

/** npm and fnm put folders on the path that are for one project or one terminal. */
const PASSING_FOLDER = /node_modules|fnm_multishells/;

const pathFolders = (): string[] => (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);

export const isOnPath = (program: string): boolean => pathFolders().some((folder) => existsSync(join(folder, program)));

/** The hub of the whole machine. A desktop app has a bare `PATH`, so this names its own programs and its servers' folders. */
export function machineHub(): { command: string; args: string[]; env: Record<string, string> } {
  const folders = pathFolders().filter((folder) => !PASSING_FOLDER.test(folder) && existsSync(folder));
  // A link such as Homebrew's outlasts an upgrade of Node, which moves the program itself.
  const link = folders.map((folder) => join(folder, "node")).find((path) => realPath(path) === process.execPath);
  const command = link ?? process.execPath;
  const { HIVE_HOME, HIVE_MCP_POLICY } = process.env;
  const env = {
    PATH: [...new Set([...folders, dirname(command)])].join(delimiter),
    ...(HIVE_HOME && { HIVE_HOME: hiveHome() }),
    ...(HIVE_MCP_POLICY && { HIVE_MCP_POLICY }),
  };
  return { command, args: [programPath("hive-mcp"), "serve"], env };
}

/** A project's hub, with no path of one machine. Only Cursor and VS Code may start a server outside the project. */
function projectHub(client: ClientId): { command: string; args: string[]; env: Record<string, string>; cwd?: string } {
  const folder = client === "cursor" || client === "vscode" ? `\${workspaceFolder}` : ".";
  return { command: "hive-mcp", args: ["serve", "--agent", folder], env: {}, ...(client === "hive" && { cwd: "." }) };
}

/** How a client is told to pass a variable on. Claude Desktop and Zed have no way, and Hive passes them all. */
function passing(client: ClientId, variable: string): string | undefined {
  if (client === "claude-code") return `\${${variable}:-}`;
  if (client === "vscode") return `\${env:${variable}}`;
  return client === "hive" ? undefined : CONFIG_CLIENTS[client].variables?.reference(variable);
}

/** Codex passes on only the variables that are named, and Linux's keychain is found through these. */
const KEYCHAIN_VARIABLES = ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];

const argsOf = (entry: unknown): string[] =>
  isObject(entry) && Array.isArray(entry.args) ? entry.args.map(String) : [];

/** The entry that already starts this hub, under any name. */
function existingHub({ client, scope, file }: ConfigPlace, entries: Map<string, unknown>): [string, ClientEntry] {
  const wanted = scope === "user" ? undefined : projectHub(client).args.at(-1);
  const agentOf = (args: string[]) => (args.includes("--agent") ? args[args.indexOf("--agent") + 1] : undefined);
  const found = [...entries].find(
    ([, entry]) =>
      entryRunsHub(entry) &&
      argsOf(entry).includes("serve") &&
      agentOf(argsOf(entry)) === wanted &&
      !argsOf(entry).includes("--discover"),
  );
  if (found) return found as [string, ClientEntry];
  const name = HUB_NAMES[scope];
  if (!entries.has(name)) return [name, {}];
  throw new FindingError(
    error("CLIENT_ENTRY_CONFLICT", {
      file,
      what: `${clientLabel(client)} already has another server named ${quoted(name)}`,
      why: "It is not this hub, so it is left as it is.",
      fix: "Rename or remove that entry, then run the command again.",
    }),
  );
}

/**
 * The hub as this config should hold it. `variables` are those that its servers read from the environment. What the
 * user has added to an earlier entry stays, such as `--compact`.
 */
export function hubEntry(place: ConfigPlace, entries: Map<string, unknown>, variables: string[]) {
  const { client, scope } = place;
  const [name, existing] = existingHub(place, entries);
  const { env: ownEnv, ...launch } = scope === "user" ? machineHub() : projectHub(client);
  const earlier = argsOf(existing);
  if (earlier.length > 0)
    launch.args = [...launch.args.slice(0, launch.args.indexOf("serve")), ...earlier.slice(earlier.indexOf("serve"))];

  const passed = variables.flatMap((variable) =>
    passing(client, variable) ? [[variable, passing(client, variable)]] : [],
  );
  const env = { ...Object.fromEntries(passed), ...(isObject(existing.env) && existing.env), ...ownEnv };
  const named = [...[existing.env_vars ?? []].flat(), ...variables, ...KEYCHAIN_VARIABLES];
  const entry: ClientEntry = {
    ...existing,
    ...(client === "hive" ? { transport: "stdio" } : CONFIG_CLIENTS[client].typed === "all" && { type: "stdio" }),
    ...launch,
    ...(client === "codex" && { env_vars: [...new Set(named)] }),
    ...(Object.keys(env).length > 0 && { env }),
  };
  return { name, entry };
}
