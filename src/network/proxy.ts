import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { isIPv6, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import { UnreachableError } from "./unreachable.ts";

/** An item of NO_PROXY is `*`, a range of addresses, or a host that covers the names under it and may have a port. */
function isExempt(host: string, port: number, item: string): boolean {
  if (ipaddr.isValidCIDR(item))
    return (
      ipaddr.isValid(host) && ipaddr.subnetMatch(ipaddr.parse(host), { exempt: ipaddr.parseCIDR(item) }) === "exempt"
    );
  const domain = `.${item.toLowerCase().replace(/^\*?\./, "")}`;
  return item === "*" || `.${host}`.endsWith(domain) || `.${host}:${port}`.endsWith(domain);
}

/** The user's proxy for a connection, if there is one. `variables` go before those of this process. */
export function proxyFor(host: string, port: number, variables: Record<string, string> = {}): string | undefined {
  const setting = (name: string) =>
    [variables, process.env].flatMap((env) => [env[name.toLowerCase()], env[name]]).find(Boolean);
  const exemptions = setting("NO_PROXY")?.match(/[^\s,]+/g) ?? [];
  if (exemptions.some((item) => isExempt(host, port, item))) return undefined;
  return port === 80 ? setting("HTTP_PROXY") : setting("HTTPS_PROXY") || setting("HTTP_PROXY");
}

/** Asks a proxy to CONNECT, and gives the connection. */
export async function tunnel(proxy: string, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  const { protocol, origin, username, password } = new URL(proxy.includes("://") ? proxy : `http://${proxy}`);
  if (!/^https?:$/.test(protocol)) throw new UnreachableError("only an http:// or https:// proxy can be used");
  const { request } = protocol === "https:" ? await import("node:https") : await import("node:http");
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers = { host: path, ...(username && { "proxy-authorization": `Basic ${credentials}` }) };
  // The proxy's certificate has its own name, and not the one in the `host` header.
  const servername = /^[\d.]+$|^\[/.test(new URL(origin).hostname) ? "" : new URL(origin).hostname;
  const asked = request(origin, { method: "CONNECT", path, headers, servername, agent: false, signal }).end();
  const [{ statusCode }, socket, head] = (await once(asked, "connect")) as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new UnreachableError(`the proxy answered with HTTP ${statusCode}`);
  }
  socket.allowHalfOpen = true;
  socket.unshift(head);
  return socket;
}
