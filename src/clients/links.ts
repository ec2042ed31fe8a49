import type { ConfigClientId } from "./clients.ts";
import type { ServerConfig } from "./server-config.ts";

const base64 = (text: string): string =>
  btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));

/** The address that opens the client and offers to add the server, for the clients that have one. */
export function installLink(client: ConfigClientId, { name, entry, inputs }: ServerConfig): string | undefined {
  if (client === "vscode") {
    const server = { name, ...entry, ...(inputs.length > 0 && { inputs }) };
    return `vscode:mcp/install?${encodeURIComponent(JSON.stringify(server))}`;
  }
  if (client !== "cursor") return undefined;
  const query = new URLSearchParams({ name, config: base64(JSON.stringify(entry)) });
  return `cursor://anysphere.cursor-deeplink/mcp/install?${query}`;
}
