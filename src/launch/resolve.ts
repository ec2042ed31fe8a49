import { error, FindingError } from "../findings/finding.ts";
import { listed } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { Transport } from "../formats/types.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import { type Block, blocksOf, type Launchable } from "./blocks.ts";
import { declaredValues, type Values } from "./credentials.ts";
import { fillTemplate } from "./placeholders.ts";

export interface StdioLaunch {
  transport: "stdio";
  process: ProcessLaunch;
}

export interface NetworkLaunch {
  transport: "http" | "sse" | "unix";
  url: string;
  headers: Record<string, string>;
  healthUrl?: string;
  /** For `unix`: requests for `url` go through this socket. */
  socketPath?: string;
  /** Set when the server has to be started first. */
  process?: ProcessLaunch;
}

/** The exact command or URL to use, with nothing left to fill in. */
export type Launch = StdioLaunch | NetworkLaunch;

export interface LaunchChoices {
  transport?: Transport;
  values?: Values;
  /** In place of the entry's `default_port`. */
  port?: number;
  /** In place of the entry's `socket_template`. */
  socketPath?: string;
  /** How a value is written into a URL. A client's own variable reference must not be encoded. */
  inUrl?: (value: string) => string;
}

const FALLBACK_PORT = 8000;

/** Keeps what a host name or a path needs, and encodes what would end the part that the value stands in. */
export const encodeForUrl = (value: string): string =>
  encodeURIComponent(value).replace(/%2F|%3A/g, decodeURIComponent);

/** An argument, variable or header whose credential has no value is left out. Check `missingCredentials` first. */
export function resolveLaunch(manifest: Launchable, choices: LaunchChoices = {}): Launch {
  const transport = choices.transport ?? manifest.transport.default;
  const block = manifest[transport];
  if (!block) throw noSuchTransport(manifest, transport);

  const values = declaredValues(manifest, choices.values ?? {});
  const declared = new Set(manifest.credentials?.map(({ env_var }) => env_var));
  const port = String(choices.port ?? block.default_port ?? FALLBACK_PORT);
  const socketPath =
    choices.socketPath ?? block.socket_path ?? block.socket_template?.replaceAll("{name}", manifest.name);
  const builtIn = { name: manifest.name, socket_path: socketPath, port: transport === "stdio" ? undefined : port };

  // A user's own server may have braces that mean nothing to us, and those stay as they are.
  const fill = (template: string, encode = (value: string) => value) =>
    fillTemplate(template, (name) => {
      if (!declared.has(name)) return getOwnProperty(builtIn, name) ?? `{${name}}`;
      const value = getOwnProperty(values, name);
      return value === undefined ? undefined : encode(value);
    });
  const fillAll = (templates: Record<string, string> | undefined) =>
    Object.fromEntries(
      Object.entries(templates ?? {}).flatMap(([key, template]) => {
        const value = fill(template);
        return value === undefined ? [] : [[key, value]];
      }),
    );

  const process: ProcessLaunch | undefined = block.command
    ? {
        command: block.command,
        args: (block.args ?? []).flatMap((arg) => fill(arg) ?? []),
        env: { ...values, ...fillAll(block.env) },
        ...(block.cwd && { cwd: block.cwd }),
      }
    : undefined;
  if (transport === "stdio") {
    if (!process) throw noSuchTransport(manifest, transport);
    return { transport, process };
  }

  // A value that starts the address is an address itself, and is not encoded.
  const [, start = "", rest = ""] = /^(\{\w+\})?(.*)$/s.exec(block.url ?? "") ?? [];
  const url = block.url
    ? (fill(start) ?? start) + (fill(rest, choices.inUrl ?? encodeForUrl) ?? rest)
    : localUrl(transport, block, port);
  return {
    transport,
    url,
    headers: fillAll(block.headers),
    ...(block.health_path && { healthUrl: url.replace(/^(\w+:\/\/[^/?#]*).*/, "$1") + block.health_path }),
    ...(transport === "unix" && { socketPath }),
    ...(process && { process }),
  };
}

/** The launch with `{ENV_VAR}` wherever a credential goes that `values` lacks, for showing and not for running. */
export function openLaunch(manifest: Launchable, transport: Transport, values: Values = {}): Launch {
  const placeholders = (manifest.credentials ?? []).map(({ env_var }) => [env_var, `{${env_var}}`]);
  return resolveLaunch(manifest, {
    transport,
    values: { ...Object.fromEntries(placeholders), ...values },
    inUrl: String,
  });
}

function localUrl(transport: Transport, { path }: Block, port: string): string {
  const origin = transport === "unix" ? "http://localhost" : `http://127.0.0.1:${port}`;
  return origin + (path ?? (transport === "sse" ? "/sse" : "/mcp"));
}

function noSuchTransport(manifest: Launchable, transport: Transport): FindingError {
  const offered = blocksOf(manifest).flatMap(([name]) => (name === transport ? [] : name));
  return new FindingError(
    error("LAUNCH_MISSING", {
      what: `"${manifest.name}" has no launch for ${transport}`,
      why: "There is no command or URL to use.",
      fix: offered.length ? `Use the transport ${listed(offered, "or")}.` : `Give it a "${transport}" block.`,
    }),
  );
}
