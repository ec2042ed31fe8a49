import { mapValues } from "../formats/json-value.ts";
import type { NetworkLaunch } from "../launch/resolve.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import type { ConfigClient } from "./clients.ts";
import { slotsIn, soleSlot } from "./slots.ts";

/** One server as a client's config has it. */
export type ClientEntry = Record<string, unknown>;

/** What a client does: start a process, or connect to a URL. */
export type ClientLaunch = ProcessLaunch | Pick<NetworkLaunch, "transport" | "url" | "headers">;

/** Writes a text's slots in the client's own way. */
type Write = (text: string) => string;

const withoutEmpty = (entry: ClientEntry): ClientEntry =>
  Object.fromEntries(
    Object.entries(entry).filter(
      ([, value]) => value !== undefined && !(typeof value === "object" && Object.keys(value ?? {}).length === 0),
    ),
  );

export function jsonEntry(connection: ClientLaunch, { typed, urlKey }: ConfigClient, write: Write): ClientEntry {
  if ("url" in connection) {
    const { transport, url, headers } = connection;
    return withoutEmpty({
      type: typed && transport,
      [urlKey ?? "url"]: write(url),
      headers: mapValues(headers, write),
    });
  }
  const { command, args, env, cwd } = connection;
  const type = typed === "all" ? "stdio" : undefined;
  return {
    ...withoutEmpty({ type, command }),
    args: args.map(write),
    ...withoutEmpty({ env: mapValues(env, write), cwd }),
  };
}

const bearerVariable = (header: string, value: string): string | undefined =>
  header.toLowerCase() === "authorization" && value.startsWith("Bearer ") ? soleSlot(value.slice(7)) : undefined;

/** Codex takes a header from a variable only whole, or as a bearer token. */
export const codexCanSend = (headers: Record<string, string>): boolean =>
  Object.entries(headers).every(
    ([header, value]) => slotsIn(value).length === 0 || soleSlot(value) || bearerVariable(header, value),
  );

/** Codex's own ten seconds are too few for a package's first download. */
const CODEX_STARTUP_SECONDS = 60;

/** Codex expands nothing. It has fields that name variables instead. */
export function codexEntry(connection: ClientLaunch, write: Write): ClientEntry {
  if ("url" in connection) {
    const headers = Object.entries(connection.headers);
    return withoutEmpty({
      url: write(connection.url),
      bearer_token_env_var: headers.map(([header, value]) => bearerVariable(header, value)).find(Boolean),
      http_headers: Object.fromEntries(headers.filter(([, value]) => slotsIn(value).length === 0)),
      env_http_headers: withoutEmpty(mapValues(connection.headers, soleSlot)),
    });
  }
  const { command, args, env, cwd } = connection;
  const passedOn = Object.keys(env).filter((name) => soleSlot(env[name] ?? "") === name);
  const written = Object.fromEntries(Object.entries(env).filter(([name]) => !passedOn.includes(name)));
  return withoutEmpty({
    command,
    args: args.map(write),
    cwd,
    env_vars: passedOn,
    startup_timeout_sec: CODEX_STARTUP_SECONDS,
    env: mapValues(written, write),
  });
}
