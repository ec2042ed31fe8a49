import * as z from "zod/mini";
import { MEGABYTE } from "../../formats/limits.ts";
import { isLoopbackHost } from "../../formats/urls.ts";
import { type HttpOptions, type Reply, request } from "../../network/http.ts";
import { jsonOf, looseText, unexpected } from "../../network/reply.ts";

const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");

const MAX_BYTES = 4 * MEGABYTE;

/** The API address of an image's repository, by Docker's rules for names. */
export function repositoryApi(image: string): string {
  const [, named, path = ""] = /^(?:([^/.:]*[.:][^/]*|localhost)\/)?(.*)$/.exec(image) ?? [];
  if (!named || /^(index\.)?docker\.io$/.test(named))
    return `https://registry-1.docker.io/v2/${path.includes("/") ? path : `library/${path}`}`;
  return `${isLoopbackHost(named.replace(/:\d+$/, "")) ? "http" : "https"}://${named}/v2/${path}`;
}

export const isRefusal = ({ status }: Reply): boolean => status === 401 || status === 403;

/** The token that a registry gives to anyone, or undefined when it refuses one for this repository. */
async function anonymousToken(refusal: Reply, options: HttpOptions): Promise<string | undefined> {
  const challenge = refusal.headers.get("www-authenticate") ?? "";
  const { realm = "", ...query } = Object.fromEntries(
    [...challenge.matchAll(/(realm|service|scope)="([^"]*)"/g)].map(([, name, value]) => [name, value]),
  );
  if (!/^bearer /i.test(challenge) || !URL.canParse(realm)) throw unexpected(refusal);
  const url = new URL(realm);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  const reply = await request(url, { ...options, maxBytes: MAX_BYTES });
  if (isRefusal(reply)) return undefined;
  const { token, access_token } = jsonOf(reply, z.object({ token: looseText, access_token: looseText }));
  return token ?? access_token;
}

export type OciClient = (path: string, method?: "GET" | "HEAD") => Promise<Reply>;

/** Reads from an image's repository as an anonymous user. */
export function ociClient(image: string, options: HttpOptions): OciClient {
  const headers: Record<string, string> = { accept: MANIFEST_TYPES };
  return async (path, method) => {
    const send = () => request(`${repositoryApi(image)}/${path}`, { ...options, method, headers, maxBytes: MAX_BYTES });
    const reply = await send();
    if (reply.status !== 401 || headers.authorization) return reply;
    const token = await anonymousToken(reply, options);
    if (!token) return reply;
    headers.authorization = `Bearer ${token}`;
    return send();
  };
}
