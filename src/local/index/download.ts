import type { Reply, RequestOptions } from "../../network/http.ts";
import { indexToken } from "../state/config.ts";

/** Fetches an index, or a file beside it. `fetch` drops the token when a redirect leaves the origin. */
export async function download(url: string, { index, ...options }: RequestOptions & { index: string }): Promise<Reply> {
  const { request } = await import("../../network/http.ts");
  const token = indexToken(index);
  const reply = await request(url, {
    timeoutMs: 30_000,
    retries: 1,
    ...options,
    headers: { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) },
    // The user chose this host, so it may be on a private network.
    privateHosts: [new URL(index).hostname],
  });
  if (/^https:/i.test(url) && !reply.url.startsWith("https:")) throw new Error("it redirects to an insecure address");
  return reply;
}
