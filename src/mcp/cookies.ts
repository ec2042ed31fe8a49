import type { FetchLike } from "@modelcontextprotocol/client";
import { parseCookie } from "undici";

/**
 * Sends a server's cookies back to it, as a load balancer with sticky sessions needs. They last as long as the
 * connection, and no other origin gets or sets any.
 */
export function withCookies(serverUrl: string, send: FetchLike): FetchLike {
  const { origin } = new URL(serverUrl);
  const cookies = new Map<string, string>();
  return async (url, init) => {
    if (new URL(url).origin !== origin) return send(url, init);
    const headers = new Headers(init?.headers);
    if (cookies.size > 0) headers.set("cookie", [headers.get("cookie") ?? [], ...cookies.values()].flat().join("; "));
    const response = await send(url, { ...init, headers: Object.fromEntries(headers) });
    if (response.redirected && new URL(response.url).origin !== origin) return response;
    for (const cookie of response.headers.getSetCookie().flatMap((line) => parseCookie(line) ?? [])) {
      const { name, value, maxAge, expires } = cookie;
      const hasExpired = maxAge === undefined ? Number(expires) <= Date.now() : maxAge <= 0;
      if (hasExpired) cookies.delete(name);
      else cookies.set(name, `${name}=${value}`);
    }
    return response;
  };
}
