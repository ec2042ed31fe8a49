import { pinnedNpxArgs } from "../ecosystems/npm/adapter.ts";
import pin from "./bridge-pin.json";
import type { NetworkLaunch } from "./resolve.ts";
import { standalone } from "./standalone.ts";

export const BRIDGE_NAME = "mcp-remote";

/** It is in a file of its own, which Bump rewrites. */
export type BridgePin = typeof pin;

/**
 * A stdio command that reaches an HTTP or SSE server, for a client that cannot do so itself.
 * The bridge expands `${NAME}` in a header from its own environment, though not in the URL.
 */
export function bridgeCommand(
  { transport, url, headers }: Pick<NetworkLaunch, "transport" | "url" | "headers">,
  usesOAuth: boolean,
): { command: string; args: string[] } {
  return standalone({
    command: "npx",
    args: [
      ...pinnedNpxArgs({ name: BRIDGE_NAME, ...pin }),
      url,
      "--transport",
      ...(transport === "sse" ? ["sse-only"] : ["http-only"]),
      ...(url.startsWith("http:") ? ["--allow-http"] : []),
      ...(usesOAuth ? [] : ["--no-oauth"]),
      ...Object.entries(headers).flatMap(([name, value]) => ["--header", `${name}:${value}`]),
    ],
  });
}
