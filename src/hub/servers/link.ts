import { type JSONRPCMessage, SdkHttpError, SseError, type TransportSendOptions } from "@modelcontextprotocol/client";
import { reparseExactly } from "../../formats/exact-numbers.ts";
import { errorCode } from "../../formats/files.node.ts";
import { isObject } from "../../formats/json-value.ts";
import type { Connection } from "../../mcp/connect.ts";
import { Call } from "../call.ts";
import { InFlight } from "../in-flight.ts";
import { forwardedParams, HUB_INFO, META, MODERN_REVISION, modernEnvelope } from "../protocol/eras.ts";
import { argumentHeaders } from "../protocol/headers.ts";
import { LOG_MESSAGE, levelOf } from "../protocol/log-levels.ts";
import {
  isTooDeep,
  type Message,
  notification,
  type Params,
  type Result,
  RPC,
  RpcError,
} from "../protocol/messages.ts";
import { nextHop } from "./loops.ts";
import { Unanswered } from "./unanswered.ts";
import type { Relay } from "./upstream-hooks.ts";

/** The SDK's client sends the handshake and the lists with ids from 0, so the hub's ids start far above those. */
const FIRST_ID = 1_000_000_000;

const LISTEN_TIMEOUT_MS = 2000;
/** One timer checks all of a link's requests, which is quicker than a timer for each. */
const TICK_MS = 500;
const MAX_SERVER_REQUESTS_A_TICK = 25;
const MAX_LOG_MESSAGES_A_TICK = 100;

interface Pending {
  call: Call;
  /** A modern HTTP request is cancelled by closing its stream. */
  stream?: AbortController;
  silentMs: number;
  /** `tasks/result` is answered only when the task ends. */
  hasNoTimeout: boolean;
  /** The answer parsed again, if it has an integer that `JSON.parse` would round. */
  exact?: Message;
  resolve(result: Result): void;
  reject(cause: unknown): void;
}

interface LinkEvents {
  listChanged(list: "tools" | "extras"): void;
  resourceUpdated(uri: unknown): void;
  relay: Relay;
  /** It takes no more requests. */
  retired(): void;
  /** The server has ended it, or one of its streams has broken. */
  lost(): void;
}

/** Whether the error proves that a request did not run. Servers answer a session that they forgot with 404 or 400. */
function neverArrived(cause: unknown): boolean {
  if (cause instanceof SdkHttpError) return [400, 401, 404].includes(cause.status);
  if (["ECONNREFUSED", "ENOENT"].includes(errorCode(cause) ?? "")) return true;
  return cause instanceof Error && neverArrived(cause instanceof AggregateError ? cause.errors[0] : cause.cause);
}

/** One open connection to a server. It carries many clients' requests, so each request gets a new id from the hub. */
export class Link {
  readonly connection: Connection;
  /** Goes up whenever something suggests that the tools should be listed again. */
  relistGeneration = 0;
  /** How many times in a row the server has answered `tools/list` with an error. */
  listErrors = 0;
  /** Whether it is an older server that can run a tool as a task. */
  readonly runsTasks: boolean;
  /** Settles when the server has stopped. */
  readonly ended: Promise<void>;
  readonly #events: LinkEvents;
  readonly #timeoutMs: number;
  readonly #isModern: boolean;
  readonly #isHub: boolean;
  readonly #pending = new InFlight<unknown, Pending>();
  #nextId = FIRST_ID;
  #isRetired = false;
  #serverRequestsThisTick = 0;
  #logMessagesThisTick = 0;
  #end = (): void => {};

  constructor(connection: Connection, events: LinkEvents, timeoutMs: number) {
    this.connection = connection;
    this.#events = events;
    this.#timeoutMs = timeoutMs;
    this.#isModern = connection.protocolVersion === MODERN_REVISION;
    this.runsTasks =
      !this.#isModern && Boolean(connection.client.getServerCapabilities()?.tasks?.requests?.tools?.call);
    this.#isHub = connection.client.getServerVersion()?.name === HUB_INFO.name;
    this.ended = new Promise<void>((resolve) => {
      this.#end = resolve;
    })
      .then(() => connection.close())
      .catch(() => {});

    const clock = setInterval(() => this.#tick(), TICK_MS).unref();
    void this.ended.then(() => clearInterval(clock));

    const { transport, server } = connection;
    const { onmessage, onclose } = transport;
    if (server.http) server.http.ontext = (text) => this.#keepExact(text);
    transport.onmessage = (message, extra) => {
      const line = (extra as { line?: string } | undefined)?.line;
      if (line) this.#keepExact(line);
      if (isTooDeep(message, line)) this.#dropTooDeep(message as Message);
      else if (!this.#handle(message as Message)) onmessage?.(message, extra);
    };
    transport.onclose = () => {
      onclose?.();
      this.#noteLoss();
      this.close();
    };
    // Answers come on an SSE server's one stream. Any other stream that breaks may have lost a notification.
    transport.onerror = (cause) => {
      this.relistGeneration++;
      this.#noteLoss();
      if (cause instanceof SseError) this.close(cause);
    };
  }

  get isRetired(): boolean {
    return this.#isRetired;
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  /** A server of revision 2026-07-28 announces changes only after it is asked to. */
  async listenForChanges(): Promise<void> {
    if (!this.#isModern) return;
    const all = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    await this.connection.client.listen(all, { timeout: LISTEN_TIMEOUT_MS }).catch(() => {});
  }

  /** Gives the function that ends the subscription. */
  async subscribe(uri: string): Promise<() => Promise<unknown>> {
    const { client } = this.connection;
    if (!client.getServerCapabilities()?.resources?.subscribe) return async () => {};
    if (this.#isModern)
      return (await client.listen({ resourceSubscriptions: [uri] }, { timeout: LISTEN_TIMEOUT_MS })).close;
    await this.request("resources/subscribe", { uri }, new Call());
    return () => this.request("resources/unsubscribe", { uri }, new Call());
  }

  /** Rejects with the server's `RpcError`, or with `Unanswered`. */
  request(method: string, given: Params, call: Call, inputSchema?: object): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (call.cancelled) return reject(new Unanswered("cancelled"));
      if (this.#isRetired) return reject(new Unanswered("unsent"));
      const id = this.#nextId++;
      const { transport } = this.connection;
      const stream = this.#isModern && transport.hasPerRequestStream ? new AbortController() : undefined;
      const envelope = this.#isModern ? this.#envelopeOf(call) : undefined;
      const added = call.progress ? { ...envelope, progressToken: id } : envelope;
      let params = forwardedParams(given, this.#isHub ? { ...added, ...nextHop(given) } : added);
      if (params.task && !this.runsTasks) params = { ...params, task: undefined };
      if (call.capabilities && !this.#isModern)
        params = { ...params, inputResponses: undefined, requestState: undefined };
      const options: TransportSendOptions = {
        onRequestStreamEnd: () => this.#removePending(id)?.reject(new Unanswered("lost")),
        requestSignal: stream?.signal,
        headers: stream && argumentHeaders(inputSchema, given.arguments),
      };
      transport.send({ jsonrpc: "2.0", id, method, params }, options).catch((cause) => this.#sendFailed(id, cause));
      // No answer can come before these run, and the server is already at work.
      call.onCancel = (reason) => this.#abandon(id, "cancelled", reason);
      this.#pending.set(id, { call, resolve, reject, stream, silentMs: 0, hasNoTimeout: method === "tasks/result" });
    });
  }

  notify(method: string, params: Params): void {
    const message = notification(method, this.#isModern ? { ...params, _meta: modernEnvelope({}) } : params);
    this.connection.transport.send(message as JSONRPCMessage).catch(() => {});
  }

  /** Lets the running requests finish, then stops the server. */
  retire(): void {
    if (!this.#isRetired) this.#events.retired();
    this.#isRetired = true;
    if (!this.isBusy) this.#end();
  }

  close(cause?: unknown): void {
    this.retire();
    for (const [id] of this.#pending) this.#removePending(id)?.reject(new Unanswered("lost", cause));
  }

  #noteLoss(): void {
    if (!this.#isRetired) this.#events.lost();
  }

  #dropTooDeep({ id, method }: Message): void {
    if (method === undefined) this.#removePending(id)?.reject(new Unanswered("too_deep"));
  }

  #keepExact(text: string): void {
    const exact = reparseExactly<Message | null>(text);
    const pending = exact && exact.method === undefined && this.#pending.get(exact.id);
    if (pending) pending.exact = exact;
  }

  #abandon(id: unknown, outcome: "cancelled" | "timeout", reason?: unknown): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    if (pending.stream) pending.stream.abort();
    else
      this.notify("notifications/cancelled", { requestId: id, reason: typeof reason === "string" ? reason : outcome });
    // A server that hangs is replaced when it fails to list its tools.
    if (outcome === "timeout") this.relistGeneration++;
    this.#removePending(id)?.reject(new Unanswered(outcome));
  }

  #tick(): void {
    this.#serverRequestsThisTick = 0;
    this.#logMessagesThisTick = 0;
    const isAsking = this.#events.relay.isAsking();
    for (const [id, pending] of this.#pending) {
      pending.silentMs = isAsking || pending.hasNoTimeout ? 0 : pending.silentMs + TICK_MS;
      if (pending.silentMs > this.#timeoutMs) this.#abandon(id, "timeout");
    }
  }

  #sendFailed(id: number, cause: unknown): void {
    const pending = this.#removePending(id);
    const isUnsent = this.connection.server.launch.transport === "stdio" || neverArrived(cause);
    if (pending && isUnsent) this.retire();
    pending?.reject(new Unanswered(isUnsent ? "unsent" : "lost", cause));
  }

  /** A modern server logs only for a request that asks it to. */
  #envelopeOf({ declared = {}, peer, leastSeverity = peer?.leastSeverity }: Call): Params["_meta"] {
    const envelope = modernEnvelope(declared, levelOf(leastSeverity));
    return this.#isHub ? { ...envelope, [META.peer]: peer?.id } : envelope;
  }

  #removePending(id: unknown): Pending | undefined {
    const pending = this.#pending.take(id);
    if (this.#isRetired && !this.isBusy) this.#end();
    return pending;
  }

  /** Gives false for a message that the SDK's client should handle. It takes a server's requests, and their cancellation. */
  #handle({ id, method, params, result, error }: Message): boolean {
    if (method === undefined) {
      if (typeof id !== "number" || id < FIRST_ID) return false;
      const pending = this.#removePending(id);
      const exact = pending?.exact;
      if (isObject(result)) pending?.resolve(exact?.result ?? result);
      else if (Number.isInteger(error?.code))
        pending?.reject(new RpcError(error?.code as number, String(error?.message), (exact?.error ?? error)?.data));
      else pending?.reject(new RpcError(RPC.internalError, "The server's answer has neither a result nor an error"));
      return true;
    }
    switch (method) {
      case "notifications/progress": {
        const pending = this.#pending.get(params?.progressToken);
        if (pending) pending.silentMs = 0;
        pending?.call.progress?.(params as Params);
        break;
      }
      case "notifications/tools/list_changed":
        this.relistGeneration++;
        this.#events.listChanged("tools");
        break;
      case "notifications/prompts/list_changed":
      case "notifications/resources/list_changed":
        this.#events.listChanged("extras");
        break;
      case "notifications/resources/updated":
        this.#events.resourceUpdated(params?.uri);
        break;
      case LOG_MESSAGE:
        if (isObject(params) && ++this.#logMessagesThisTick <= MAX_LOG_MESSAGES_A_TICK)
          this.#events.relay.notified(method, params);
        break;
      case "notifications/elicitation/complete":
      case "notifications/tasks/status":
        if (isObject(params)) this.#events.relay.notified(method, params);
        break;
      case "notifications/cancelled":
      case "notifications/subscriptions/acknowledged":
        return false;
    }
    // The answers to a flood of requests would pile up in the hub.
    if (id === undefined || this.#events.relay.takes(method)) return id === undefined;
    return ++this.#serverRequestsThisTick > MAX_SERVER_REQUESTS_A_TICK;
  }
}
