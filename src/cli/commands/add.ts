import { existsSync } from "node:fs";
import { split } from "shlex";
import { FindingError, usageError } from "../../findings/finding.ts";
import type { Transport } from "../../formats/types.ts";
import { transportOfUrl } from "../../formats/urls.ts";
import { commandLine } from "../../launch/shell.ts";
import {
  addCustomServer,
  customManifest,
  customServerFindings,
  readCustomManifest,
  startingIn,
} from "../../local/servers/custom-server.ts";
import { unsetCredentials } from "../../local/servers/settings.ts";
import { changeStore } from "../../local/servers/store.ts";
import { absolutePath } from "../../local/state/home.ts";
import type { LocalManifest } from "../../local/state/installed.ts";
import { appendLog } from "../../local/state/log.ts";
import { askFor, hasTerminal } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { type SettingOptions, settingsFrom } from "../settings.ts";

interface Options extends SettingOptions {
  name?: string;
  transport?: Transport;
  url?: string;
  socketPath?: string;
  command?: string;
  cwd?: string;
  description?: string;
  from?: string;
}

const EXAMPLE = "hive-mcp add --name NAME --transport stdio --command PROGRAM -- ARGUMENTS…";

export async function run(words: string[], options: Options): Promise<Outcome> {
  if (options.from && words.length > 0) throw usageError("--from takes no arguments", "Put them in the manifest.");
  const manifest = options.from ? readCustomManifest(options.from, options) : await manifestFrom(words, options);
  const definition = { manifest, settings: await settingsFrom(options) };
  const faults = customServerFindings(definition);
  if (faults.length > 0) throw new FindingError(faults);

  const server = await changeStore((store) => addCustomServer(store, definition, "hive-mcp add"));
  const { name, transport } = server;
  appendLog({ event: "add", server: name, transport });
  const closing = `Added ${name} (${transport}). Check it with: ${commandLine("health", name)}`;
  return withFindings(unsetCredentials(server), { name, transport }, () => closing);
}

async function required(value: string | undefined, flag: string, question: string): Promise<string> {
  if (value) return value;
  if (hasTerminal()) return askFor(question);
  throw usageError(`${flag} is missing`, `Give it, as in: ${EXAMPLE}`);
}

/** With no arguments given, `--command` may hold a whole command line. On Windows a backslash is not an escape. */
function wordsOf(command: string, args: string[]): string[] {
  if (args.length > 0 || existsSync(command)) return [command, ...args];
  try {
    return split(process.platform === "win32" ? command.replaceAll("\\", "\\\\") : command);
  } catch {
    throw usageError("--command has a quote that is not closed", `Give the arguments one by one: ${EXAMPLE}`);
  }
}

async function manifestFrom(words: string[], options: Options): Promise<LocalManifest> {
  const name = await required(options.name, "--name", "What is the server called?");
  let { url, socketPath } = options;
  let [command, ...args] = options.command ? [options.command, ...words] : words;
  if (!options.transport && !(url ?? socketPath ?? command)) {
    const answer = await required(undefined, "--command, --url or --socket-path", "Its command, or its URL?");
    if (/^https?:/.test(answer)) url = answer;
    else command = answer;
  }
  const implied = command ? "stdio" : socketPath ? "unix" : transportOfUrl(url);
  const transport = options.transport ?? implied;
  const strays = {
    "--command": transport !== "stdio" && command,
    "--cwd": transport !== "stdio" && options.cwd,
    "--url": transport === "stdio" && url,
    "--socket-path": transport !== "unix" && socketPath,
    "--header": transport === "stdio" && (options.header ?? options.secretHeader),
  };
  const stray = Object.entries(strays).find(([, isGiven]) => isGiven)?.[0];
  if (stray) throw usageError(`${stray} does not go with the transport ${transport}`, "Leave one of them out.");

  if (transport === "unix") socketPath = absolutePath(await required(socketPath, "--socket-path", "Its socket?"));
  else if (transport !== "stdio") url = await required(url, "--url", "Its URL?");
  else [command, ...args] = wordsOf(await required(command, "--command", "Its command?"), args);
  const block = { command, args, cwd: options.cwd, url, socket_path: socketPath };
  return startingIn(process.cwd(), customManifest(name, transport, block, options.description));
}
