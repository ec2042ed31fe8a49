import {
  type FetchLike,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
  type Transport,
} from "@modelcontextprotocol/client";
import { Agent, EnvHttpProxyAgent, type RequestInit as UndiciInit, fetch as undiciFetch } from "undici";
import { FindingError } from "../findings/finding.ts";
import { withMarks, withoutMarks } from "../formats/exact-numbers.ts";
import { isLoopbackHost } from "../formats/urls.ts";
import type { NetworkLaunch } from "../launch/resolve.ts";
import { withCookies } from "./cookies.ts";
import { capMessages, tapMessages } from "./http-body.ts";
import { notRun } from "./not-run.ts";

/** How a request ended. The SDK's errors say too little to tell a user what is wrong. */
export type HttpOutcome = { status: number; contentType: string; challenge: string | null } | { error: unknown };

/** An SSE server sends its endpoint as it opens the stream. A Streamable HTTP one opens a stream and sends nothing. */
const ENDPOINT_MS = 5000;

export interface HttpOptions {
  /** For a remote server, in place of the plain fetch: a registry passes its guarded one. */
  fetch?: FetchLike;
  authProvider?: StreamableHTTPClientTransportOptions["authProvider"];
}

export interface HttpChannel {
  open(target?: Pick<NetworkLaunch, "transport" | "url">): Transport;
  fetch: FetchLike;
  lastOutcome(): HttpOutcome | undefined;
  /** Told each message's text before the SDK parses it, which rounds a 64-bit number. */
  ontext?: (text: string) => void;
  close(): Promise<void>;
}

/** A remote server is reached through `HTTPS_PROXY` or `HTTP_PROXY`, unless `NO_PROXY` names it. One on this machine never is. */
function dispatcherFor({ process, socketPath, url }: NetworkLaunch) {
  // A tool may run for long and a stream may be idle for long, so the caller sets the time limits.
  const noTimeouts = { headersTimeout: 0, bodyTimeout: 0 };
  const isLocal = process || socketPath || isLoopbackHost(new URL(url).hostname);
  if (isLocal) return new Agent({ connect: { socketPath }, ...noTimeouts });
  try {
    return new EnvHttpProxyAgent(noTimeouts);
  } catch {
    const fix = "Write the proxy's address in full, such as http://proxy.example.com:8080.";
    throw new FindingError(notRun("HTTPS_PROXY or HTTP_PROXY is not a valid URL", fix));
  }
}

export function httpChannel(launch: NetworkLaunch, options: HttpOptions, maxMessageBytes: number): HttpChannel {
  const dispatcher = dispatcherFor(launch);
  const plainFetch: FetchLike = async (url, init) =>
    (await undiciFetch(url, { ...(init as UndiciInit), dispatcher })) as unknown as Response;
  const send = withCookies(launch.url, (!launch.process && !launch.socketPath && options.fetch) || plainFetch);
  let outcome: HttpOutcome | undefined;
  let onStream: (() => void) | undefined;

  const fetch: FetchLike = async (url, init) => {
    // Streamable HTTP's stream for notifications is optional, so a failure of it says nothing about the server.
    const isOptional = launch.transport !== "sse" && init?.method === "GET";
    const note = (noted: HttpOutcome) => {
      if (!isOptional) outcome = noted;
    };
    const exact = typeof init?.body === "string" ? { ...init, body: withoutMarks(init.body) } : init;
    const response = await send(url, exact).catch((error) => {
      if (!init?.signal?.aborted) note({ error });
      throw error;
    });
    const contentType = response.headers.get("content-type") ?? "";
    note({ status: response.status, contentType, challenge: response.headers.get("www-authenticate") });
    const isEventStream = contentType.includes("event-stream");
    if (response.ok && isEventStream) onStream?.();
    if (!response.body) return response;
    const cap = capMessages(maxMessageBytes, isEventStream, (error) => note({ error }));
    const tap = tapMessages(isEventStream, (text) => channel.ontext?.(text));
    return new Response(response.body.pipeThrough(cap).pipeThrough(tap), response);
  };

  function transportFor({ transport, url }: Pick<NetworkLaunch, "transport" | "url">): Transport {
    const settings = { fetch, authProvider: options.authProvider, requestInit: { headers: launch.headers } };
    if (transport !== "sse") return new StreamableHTTPClientTransport(new URL(url), settings);
    const sse = new SSEClientTransport(new URL(url), settings);
    const start = sse.start.bind(sse);
    sse.start = () =>
      new Promise<void>((resolve, reject) => {
        onStream = () => setTimeout(reject, ENDPOINT_MS, new Error("its event stream names no endpoint")).unref();
        start().then(resolve, reject);
      }).finally(() => {
        onStream = undefined;
      });
    return sse;
  }

  const channel: HttpChannel = {
    fetch,
    open(target = launch) {
      outcome = undefined;
      const transport = transportFor(target);
      const sendRounded = transport.send.bind(transport);
      transport.send = (message, options) => sendRounded(withMarks(message), options);
      return transport;
    },
    lastOutcome: () => outcome,
    close: () => dispatcher.destroy(),
  };
  return channel;
}
