import { messageOf } from "../findings/finding.ts";
import { tooLarge } from "../formats/limits.ts";

const ANSWER_MS = 10_000;
const BODY_MS = 120_000;
const MAX_REDIRECTS = 5;

export interface Download {
  status: number;
  headers: Headers;
  text: string;
}

interface Request {
  /** Sent to the URL's own origin and to no other. */
  token?: string;
  headers?: Record<string, string>;
  maxBytes: number;
}

/** Fetches from an index that the user chose, which may be on a private network. Throws the reason as an `Error`. */
export async function download(url: string, request: Request): Promise<Download> {
  const stop = new AbortController();
  const limit = (ms: number) => setTimeout(() => stop.abort(new Error(`no answer in ${ms / 1000} s`)), ms);
  let timer = limit(ANSWER_MS);
  try {
    const response = await follow(url, request, stop.signal);
    clearTimeout(timer);
    timer = limit(BODY_MS);
    return { status: response.status, headers: response.headers, text: await readBody(response, request.maxBytes) };
  } catch (cause) {
    throw new Error(messageOf((cause as Error).cause ?? cause) || "the connection failed");
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

async function follow(start: string, { token, headers }: Request, signal: AbortSignal): Promise<Response> {
  let url = new URL(start);
  const { origin, protocol, username, password } = url;
  if (username || password) throw new Error("the address holds a password, where it needs a token");
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const authorization = token && url.origin === origin && { authorization: `Bearer ${token}` };
    const response = await fetch(url, { headers: { ...headers, ...authorization }, redirect: "manual", signal });
    const next = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!next) return response;
    await response.body?.cancel();
    url = new URL(next, url);
    if (url.protocol !== "https:" && url.protocol !== protocol) throw new Error("it redirects to an insecure address");
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function readBody({ body, headers }: Response, maxBytes: number): Promise<string> {
  const refuseOver = (bytes: number) => {
    if (bytes > maxBytes) throw new Error(tooLarge("the answer", bytes, maxBytes).what);
  };
  refuseOver(Number(headers.get("content-length")));
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    refuseOver(bytes);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
