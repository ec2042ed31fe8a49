import { error, FindingError } from "../findings/finding.ts";
import { oneLine, quoted } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { Credential, OperatingSystem } from "../formats/types.ts";
import type { Launchable } from "../launch/blocks.ts";
import { isSecret } from "../launch/credentials.ts";
import { blank } from "../launch/placeholders.ts";
import type { Launch } from "../launch/resolve.ts";
import { standalone } from "../launch/standalone.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import { CONFIG_CLIENTS, type ConfigClient, type ConfigClientId } from "./clients.ts";
import { type ClientEntry, type ClientLaunch, codexCanSend, codexEntry, jsonEntry } from "./entries.ts";
import { bridged, type LaunchWishes, launchWithSlots, throughHub } from "./route.ts";
import { fillSlots, slotsIn } from "./slots.ts";
import { forWindows } from "./windows.ts";

/** How a credential reaches the server. `written` covers a default too. */
export type Delivery = "written" | "environment" | "prompt" | "blank" | "left_out";

/** One of VS Code's questions to the user. */
export interface Input {
  type: "promptString";
  id: string;
  description: string;
  password: boolean;
}

export interface ServerConfig {
  name: string;
  entry: ClientEntry;
  inputs: Input[];
  credentials: { credential: Credential; delivery: Delivery }[];
  isBridged: boolean;
  /** For a server on a local port: what the user starts, since no client does. */
  startFirst?: ProcessLaunch;
}

export interface ConfigWishes extends LaunchWishes {
  client: ConfigClientId;
  os: OperatingSystem;
}

/**
 * No client has an escape for its references, so text that looks like one would be replaced with something of
 * the user's, such as a key from the environment, and sent to the server.
 */
function refuseReferences(server: Launchable, launch: Launch, { label, variables }: ConfigClient): void {
  const text = JSON.stringify(launch.transport === "stdio" ? launch.process : [launch.url, launch.headers]);
  const isForged = slotsIn(text).some((name) => !server.credentials?.some(({ env_var }) => env_var === name));
  if (!isForged && !variables?.pattern.test(text)) return;
  throw new FindingError(
    error("CLIENT_WOULD_EXPAND", {
      what: `The launch of ${quoted(server.name)} has text that ${label} would take for a variable`,
      why: "The server would get a value of yours in its place.",
      fix: throughHub(server.name),
    }),
  );
}

function connectionFor(server: Launchable, launch: Launch, { client, os }: ConfigWishes): ClientLaunch {
  const started = (process: ProcessLaunch) => (os === "windows" ? forWindows(process) : process);
  if (launch.transport === "stdio") return started(standalone(launch.process));
  const { transport, url, headers } = launch;
  const byName = client === "codex";
  if (CONFIG_CLIENTS[client].speaks.includes(transport) && (!byName || codexCanSend(headers)))
    return { transport, url, headers };
  return started(bridged(launch, { usesOAuth: server.auth === "oauth", byName }));
}

/** One server as a client's config holds it. Throws a `FindingError` when that client cannot be given it safely. */
export function serverConfig(server: Launchable, wishes: ConfigWishes): ServerConfig {
  const client = CONFIG_CLIENTS[wishes.client];
  const launch = launchWithSlots(server, client, wishes);
  refuseReferences(server, launch, client);
  const connection = connectionFor(server, launch, wishes);

  // Each server has inputs of its own, so that two which both want an API_KEY do not get each other's.
  const inputId = (variable: string) => `${server.name}.${variable}`;
  const blanks = new Set<string>();
  const write = (text: string) =>
    fillSlots(text, (variable) => {
      if (client.variables) return client.variables.reference(client.prompts ? inputId(variable) : variable);
      blanks.add(variable);
      return blank(variable);
    });
  const entry = wishes.client === "codex" ? codexEntry(connection, write) : jsonEntry(connection, client, write);

  const open = slotsIn(JSON.stringify(connection));
  const deliveryOf = ({ env_var, default: preset }: Credential): Delivery => {
    if (blanks.has(env_var)) return "blank";
    if (open.includes(env_var)) return client.prompts ? "prompt" : "environment";
    return (getOwnProperty(wishes.values, env_var) ?? preset) === undefined ? "left_out" : "written";
  };
  const credentials = (server.credentials ?? []).map((credential) => ({
    credential,
    delivery: deliveryOf(credential),
  }));
  const inputs = credentials
    .filter(({ delivery }) => delivery === "prompt")
    .map(
      ({ credential }): Input => ({
        type: "promptString",
        id: inputId(credential.env_var),
        description: `${credential.env_var} for ${server.name}: ${oneLine(credential.description).replaceAll("${", "$ {")}`,
        password: isSecret(credential),
      }),
    );
  const isRemote = launch.transport !== "stdio";
  return {
    name: server.name,
    entry,
    inputs,
    credentials,
    isBridged: isRemote && "command" in connection,
    ...(isRemote && launch.process && { startFirst: launch.process }),
  };
}
