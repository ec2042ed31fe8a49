import { unescape as percentDecode } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../findings/finding.ts";
import { withCommas } from "../findings/text.ts";
import { MEGABYTE } from "../formats/limits.ts";
import { rootCause, UnreachableError } from "./unreachable.ts";

export interface HttpOptions {
  /** The loopback, private or link-local hosts that may be reached: `private_hosts`, and `hostOf` a configured address. */
  privateHosts?: readonly string[];
  /** For each attempt, with its body. */
  timeoutMs?: number;
  /** Further attempts after a network fault, a 429 or a 5xx. */
  retries?: number;
}

export interface RequestOptions extends HttpOptions {
  method?: "GET" | "HEAD" | "POST";
  headers?: Record<string, string>;
  body?: string;
  /** After decompression. */
  maxBytes?: number;
}

export interface Reply {
  status: number;
  headers: Headers;
  bytes: Buffer;
  text: string;
  /** After redirects. */
  url: string;
}

const TIMEOUT_MS = 20_000;
const RETRIES = 2;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;
/** The metadata of an npm package with thousands of releases runs to tens of megabytes. */
const MAX_BYTES = 128 * MEGABYTE;

/**
 * A `fetch` that refuses a loopback, private or link-local address, after redirects and DNS too: the `rootCause`
 * of its failure is then a `PrivateAddressError`. It streams, so the caller sets the limits.
 */
export function guardedFetch(privateHosts: readonly string[] = []): typeof fetch {
  return async (input, init) => (await import("./guarded-dispatcher.ts")).fetchThroughGuard(privateHosts)(input, init);
}

async function readBody(response: Response, maxBytes: number): Promise<Pick<Reply, "bytes" | "text">> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > maxBytes)
      throw new UnreachableError(`${new URL(response.url).host} sent more than ${withCommas(maxBytes)} bytes`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return { bytes, text: new TextDecoder().decode(bytes) };
}

/** `fetch` refuses a URL with a password in it, and repeats the password as it does. */
function takeCredentials(url: URL): Record<string, string> {
  if (!url.username && !url.password) return {};
  const pair = percentDecode(`${url.username}:${url.password}`);
  url.username = url.password = "";
  return { authorization: `Basic ${Buffer.from(pair).toString("base64")}` };
}

/** A guarded request, with a time limit, a size cap and a few retries. Throws an `UnreachableError`; a 4xx is a reply. */
export async function request(address: string | URL, options: RequestOptions = {}): Promise<Reply> {
  const { method, body, timeoutMs = TIMEOUT_MS, retries = RETRIES, maxBytes = MAX_BYTES } = options;
  const url = new URL(address);
  const headers = { "user-agent": "hive-mcp", ...takeCredentials(url), ...options.headers };
  const send = guardedFetch(options.privateHosts);

  for (let attempt = 0; ; attempt++) {
    const signal = AbortSignal.timeout(timeoutMs);
    let pause = FIRST_PAUSE_MS * 2 ** attempt;
    let fault: string;
    try {
      const response = await send(url, { method, headers, body, signal });
      const { status } = response;
      if (status < 500 && status !== 429)
        return { status, headers: response.headers, url: response.url, ...(await readBody(response, maxBytes)) };
      await response.body?.cancel();
      fault = `answered ${status}`;
      pause = Number(response.headers.get("retry-after")) * 1000 || pause;
    } catch (failure) {
      const cause = rootCause(failure);
      if (cause instanceof UnreachableError) throw cause;
      fault = signal.aborted
        ? `did not answer within ${timeoutMs / 1000} s`
        : `could not be reached (${(cause as NodeJS.ErrnoException).code ?? messageOf(cause)})`;
    }
    if (attempt >= retries || pause > LONGEST_PAUSE_MS) throw new UnreachableError(`${url.host} ${fault}`);
    await sleep(pause);
  }
}
