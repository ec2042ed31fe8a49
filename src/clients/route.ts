import { error, FindingError } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { mapValues } from "../formats/json-value.ts";
import type { Transport } from "../formats/types.ts";
import { blocksOf, type Launchable } from "../launch/blocks.ts";
import { bridgeCommand } from "../launch/bridge.ts";
import { isRequired, type Values } from "../launch/credentials.ts";
import { placeholdersIn } from "../launch/placeholders.ts";
import { type Launch, type NetworkLaunch, resolveLaunch } from "../launch/resolve.ts";
import { commandLine } from "../launch/shell.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import type { ConfigClient } from "./clients.ts";
import { fillSlots, slot, slotsIn } from "./slots.ts";

/** The way round for a server that a client's config cannot hold. */
export const throughHub = (name: string): string =>
  `Run \`${commandLine("install", name)}\`, and give the client \`hive-mcp serve\` as its server.`;

/** The transport that asks the least of the user, the preferred one among equals. */
function easiestTransport(server: Launchable, client: ConfigClient, preferred: Transport): Transport {
  const cost = (transport: Transport) =>
    transport === "stdio" ? 0 : (client.speaks.includes(transport) ? 0 : 1) + (server[transport]?.command ? 2 : 0);
  const [easiest] = [preferred, ...blocksOf(server).map(([transport]) => transport)]
    .filter((transport) => transport !== "unix" && server[transport])
    .sort((a, b) => cost(a) - cost(b));
  if (easiest || !server.unix) return easiest ?? preferred;
  throw new FindingError(
    error("CLIENT_CANNOT_REACH", {
      what: `${quoted(server.name)} listens only on a unix socket`,
      why: `${client.label} cannot connect to one.`,
      fix: throughHub(server.name),
    }),
  );
}

/** A server's launch for a client, with a slot for each value that is needed and not in `values`. */
export function launchWithSlots(
  server: Launchable,
  client: ConfigClient,
  { values = {}, transport: preferred = server.transport.default, wanted = [] }: LaunchWishes,
): Launch {
  const transport = easiestTransport(server, client, preferred);
  // An optional argument or header can be left out, but not a part of the URL.
  const inUrl = placeholdersIn(server[transport]?.url ?? "");
  const slots = (server.credentials ?? [])
    .filter(
      (credential) =>
        isRequired(credential) ||
        wanted.includes(credential.env_var) ||
        (credential.default === undefined && inUrl.includes(credential.env_var)),
    )
    .map(({ env_var }) => [env_var, slot(env_var)]);
  return resolveLaunch(server, { transport, values: { ...Object.fromEntries(slots), ...values } });
}

export interface LaunchWishes {
  /** Values to write as they are. */
  values?: Values;
  /** Optional credentials that get a reference too. */
  wanted?: readonly string[];
  /** In place of the entry's default. */
  transport?: Transport;
}

/**
 * The bridge reads headers from its environment, which keeps secrets off its command line. Each whole header gets a
 * variable, since some clients split an argument at the space in `Bearer …`. A client that can only pass a variable
 * on `byName` leaves it to the bridge to put the header together.
 */
export function bridged(launch: NetworkLaunch, { usesOAuth, byName }: { usesOAuth: boolean; byName: boolean }) {
  const env: ProcessLaunch["env"] = {};
  const pass = (variable: string, value: string) => {
    env[variable] = value;
    return `\${${variable}}`;
  };
  const headers = mapValues(launch.headers, (value, header) =>
    byName && slotsIn(value).length > 0 && !value.includes("${")
      ? fillSlots(value, (variable) => pass(variable, slot(variable)))
      : pass(`MCP_HEADER_${header.toUpperCase().replace(/\W/g, "_")}`, value),
  );
  return { ...bridgeCommand({ ...launch, headers }, usesOAuth), env };
}
