import { Client, type ClientOptions, ProtocolError, SdkHttpError, type Transport } from "@modelcontextprotocol/client";
import { version } from "../../package.json";
import { about, error, type Finding, FindingError } from "../findings/finding.ts";
import type { Launch } from "../launch/resolve.ts";
import type { LaunchPlan } from "./address.ts";
import { withDeadline } from "./deadline.ts";
import { explainFailure } from "./failure.ts";
import { type StartedServer, type StartOptions, startServer } from "./start.ts";

export const DEFAULT_TIMEOUT_MS = 30_000;
const OTHER_TRANSPORT_MS = 3000;
const DISCOVER_MS = 5000;
const END_SESSION_MS = 1000;

export interface ConnectOptions extends StartOptions {
  /** For the start and the handshake together. */
  timeoutMs?: number;
  /** Gives up the start, and stops the server. */
  signal?: AbortSignal;
  /** None by default, since some servers list more tools to a client with more capabilities. */
  capabilities?: ClientOptions["capabilities"];
  /** Asks for revision 2026-07-28 first. An older server may exit at that, or delay the start by ignoring it. */
  prefersModern?: boolean;
  /** Answers the server's own requests, other than `ping`. */
  onRequest?: Client["fallbackRequestHandler"];
}

export interface Connection {
  client: Client;
  /** Replace its `onmessage` to speak raw JSON-RPC from here on. */
  transport: Transport;
  server: StartedServer;
  protocolVersion: string;
  /** Closes the connection and stops the server. */
  close(how?: "now"): Promise<void>;
}

type Session = Pick<Connection, "client" | "transport">;

/**
 * Starts the server and connects, in whichever protocol revision it speaks. Throws a `FindingError` whose `cause` is the
 * SDK's error, and leaves nothing running. Its text may hold the launch's secrets: pass it through `redactValues`.
 */
export async function connect(target: Launch | LaunchPlan, options: ConnectOptions = {}): Promise<Connection> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const server = await startServer(target, options);
  const abortStart = () => void server.stop("now");
  options.signal?.addEventListener("abort", abortStart);
  try {
    const session = await withDeadline(timeoutMs, server.exited, async (signal) => {
      options.signal?.throwIfAborted();
      await server.ready(signal);
      return handshake(server.openTransport, { ...options, timeoutMs }, signal);
    });
    const close = async (how?: "now") => {
      await endSession(session);
      await server.stop(how);
    };
    return { ...session, server, protocolVersion: session.client.getNegotiatedProtocolVersion() ?? "", close };
  } catch (cause) {
    const finding = await explainFailure(cause, server);
    const mismatch = await transportMismatch(server, finding);
    await server.stop("now");
    throw Object.assign(new FindingError(mismatch ?? finding), { cause });
  } finally {
    options.signal?.removeEventListener("abort", abortStart);
  }
}

/**
 * `initialize` goes first, as it does from most clients: older servers die or hang on `server/discover`, while one
 * that speaks only 2026-07-28 refuses `initialize` with a normal error and can be asked again.
 */
async function handshake(open: () => Transport, options: ConnectOptions, signal: AbortSignal): Promise<Session> {
  const attempt = async (mode: "legacy" | "auto", probeMs?: number) => {
    signal.throwIfAborted();
    const { capabilities, timeoutMs: timeout } = options;
    const versionNegotiation = { mode, ...(probeMs && { probe: { timeoutMs: probeMs } }) };
    const client = new Client({ name: "hive-mcp", version }, { capabilities, versionNegotiation });
    client.fallbackRequestHandler = options.onRequest;
    const transport = open();
    signal.addEventListener("abort", () => void transport.close());
    await client.connect(transport, { timeout });
    return { client, transport };
  };
  const preferred = options.prefersModern && (await attempt("auto", DISCOVER_MS).catch(() => undefined));
  if (preferred) return preferred;
  return attempt("legacy").catch((refusal) => {
    const isRefusal =
      refusal instanceof ProtocolError || (refusal instanceof SdkHttpError && [400, 404].includes(refusal.status));
    if (!isRefusal) throw refusal;
    return attempt("auto").catch(() => Promise.reject(refusal));
  });
}

/** Tells an HTTP server that the session is over. A failure is ignored. */
async function endSession({ client, transport }: Session): Promise<void> {
  const session = transport as Transport & { terminateSession?: () => Promise<void> };
  await withDeadline(END_SESSION_MS, undefined, async () => session.terminateSession?.()).catch(() => {});
  await client.close();
}

async function transportMismatch({ launch, http }: StartedServer, { code }: Finding): Promise<Finding | undefined> {
  const mayBeMismatch = ["PROBE_HTTP_STATUS", "PROBE_NOT_MCP", "PROBE_PROTOCOL", "PROBE_TIMEOUT"].includes(code);
  if (!http?.lastOutcome() || !mayBeMismatch || (launch.transport !== "http" && launch.transport !== "sse")) return;

  const [transport, path, actual] =
    launch.transport === "sse"
      ? (["http", "/mcp", "Streamable HTTP"] as const)
      : (["sse", "/sse", "HTTP+SSE"] as const);
  for (const url of new Set([launch.url, launch.url.replace(/\/(mcp|sse)$/, path)])) {
    const session = await withDeadline(OTHER_TRANSPORT_MS, undefined, (signal) =>
      handshake(() => http.open({ transport, url }), {}, signal),
    ).catch(() => undefined);
    if (!session) continue;
    await endSession(session);
    return error("PROBE_TRANSPORT_MISMATCH", {
      ...about(
        "The server",
        `is listed as "${launch.transport}" but speaks ${actual}${url === launch.url ? "" : ` at ${path}`}`,
      ),
      why: "A client that uses the listed transport cannot connect.",
      fix: `Change the transport from "${launch.transport}" to "${transport}", in \`transport\` and in the name of its block.`,
    });
  }
}
