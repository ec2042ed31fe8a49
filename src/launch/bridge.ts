import { pinnedNpxArgs } from "../ecosystems/npm/adapter.ts";
import type { NetworkLaunch } from "./resolve.ts";

const BRIDGE = { name: "mcp-remote", version: "0.18.3", resolved_at: "2027-01-02T00:00:00Z" };

/**
 * A stdio command that reaches an HTTP or SSE server, for a client that cannot do so itself.
 * The bridge expands `${NAME}` in a header from its own environment, though not in the URL.
 */
export function bridgeCommand(
  { transport, url, headers }: Pick<NetworkLaunch, "transport" | "url" | "headers">,
  usesOAuth: boolean,
): { command: string; args: string[] } {
  return {
    command: "npx",
    args: [
      ...pinnedNpxArgs(BRIDGE),
      url,
      "--transport",
      ...(transport === "sse" ? ["sse-only"] : ["http-only"]),
      ...(url.startsWith("http:") ? ["--allow-http"] : []),
      ...(usesOAuth ? [] : ["--no-oauth"]),
      ...Object.entries(headers).flatMap(([name, value]) => ["--header", `${name}:${value}`]),
    ],
  };
}
