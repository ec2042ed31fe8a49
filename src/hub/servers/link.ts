import { type JSONRPCMessage, SdkHttpError, SseError, type TransportSendOptions } from "@modelcontextprotocol/client";
import { reparseExactly } from "../../formats/exact-numbers.ts";
import { errorCode } from "../../formats/files.node.ts";
import { isObject } from "../../formats/json-value.ts";
import type { Connection } from "../../mcp/connect.ts";
import { Call } from "../call.ts";
import { forwardedParams, HUB_INFO, MODERN_REVISION, modernEnvelope } from "../protocol/eras.ts";
import { argumentHeaders } from "../protocol/headers.ts";
import { type Message, notification, type Params, type Result, RPC, RpcError } from "../protocol/messages.ts";
import { nextHop } from "./loops.ts";
import { Unanswered } from "./unanswered.ts";

/** The SDK's client, which shakes hands and lists, counts its own requests from 0. */
const FIRST_ID = 1_000_000_000;

const LISTEN_TIMEOUT_MS = 2000;
/** One clock serves all of a link's requests, which is quicker than a timer for each. */
const TICK_MS = 500;
const MAX_SERVER_REQUESTS_A_TICK = 25;
const MAX_LOG_MESSAGES_A_TICK = 100;

interface Pending {
  call: Call;
  /** A modern HTTP request is cancelled by closing its stream. */
  stream?: AbortController;
  silentMs: number;
  /** Its answer, when that has an integer that parsing rounds. */
  exact?: Message;
  resolve(result: Result): void;
  reject(cause: unknown): void;
}

interface LinkEvents {
  listChanged(list: "tools" | "others"): void;
  resourceUpdated(uri: unknown): void;
  logged(message: Params): void;
  /** It takes no more requests. */
  retired(): void;
  /** The server has ended it, or one of its streams has broken. */
  lost(): void;
}

/** Only these prove that a request did not run. A session that the server forgot gives 404, or from some 400. */
function neverArrived(cause: unknown): boolean {
  if (cause instanceof SdkHttpError) return [400, 401, 404].includes(cause.status);
  if (["ECONNREFUSED", "ENOENT"].includes(errorCode(cause) ?? "")) return true;
  return cause instanceof Error && neverArrived(cause instanceof AggregateError ? cause.errors[0] : cause.cause);
}

/** One open connection, on which the requests of many clients travel under ids of the hub's own. */
export class Link {
  readonly connection: Connection;
  /** Counts the reasons there have been to list its tools again. */
  doubts = 0;
  /** Settles when the server has stopped. */
  readonly ended: Promise<void>;
  readonly #events: LinkEvents;
  readonly #timeoutMs: number;
  readonly #isModern: boolean;
  readonly #isHub: boolean;
  readonly #pending = new Map<unknown, Pending>();
  #nextId = FIRST_ID;
  #isRetired = false;
  #asked = 0;
  #logged = 0;
  #end = (): void => {};

  constructor(connection: Connection, events: LinkEvents, timeoutMs: number) {
    this.connection = connection;
    this.#events = events;
    this.#timeoutMs = timeoutMs;
    this.#isModern = connection.protocolVersion === MODERN_REVISION;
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
      if (extra && "line" in extra) this.#keepExact(extra.line as string);
      if (!this.#take(message as Message)) onmessage?.(message, extra);
    };
    transport.onclose = () => {
      onclose?.();
      this.#noteLoss();
      this.close();
    };
    // Answers come on an SSE server's one stream. Any other stream that breaks may have lost a notification.
    transport.onerror = (cause) => {
      this.doubts++;
      this.#noteLoss();
      if (cause instanceof SseError) this.close(cause);
    };
  }

  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  /** A modern server tells of changes only when it is asked to. */
  async hearOfChanges(): Promise<void> {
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
      call.onCancel = (reason) => this.#abandon(id, "cancelled", reason);
      this.#pending.set(id, { call, resolve, reject, stream, silentMs: 0 });

      const envelope = this.#isModern ? modernEnvelope(call.capabilities ?? {}) : undefined;
      const added = call.progress ? { ...envelope, progressToken: id } : envelope;
      const params = forwardedParams(given, this.#isHub ? { ...added, ...nextHop(given) } : added);
      const options: TransportSendOptions = {
        onRequestStreamEnd: () => this.#settle(id)?.reject(new Unanswered("lost")),
        requestSignal: stream?.signal,
        headers: stream && Object.fromEntries(argumentHeaders(inputSchema, given.arguments)),
      };
      transport.send({ jsonrpc: "2.0", id, method, params }, options).catch((cause) => this.#sendFailed(id, cause));
    });
  }

  /** Lets the running requests finish, then stops the server. */
  retire(): void {
    if (!this.#isRetired) this.#events.retired();
    this.#isRetired = true;
    if (!this.isBusy) this.#end();
  }

  close(cause?: unknown): void {
    this.retire();
    for (const id of this.#pending.keys()) this.#settle(id)?.reject(new Unanswered("lost", cause));
  }

  #noteLoss(): void {
    if (!this.#isRetired) this.#events.lost();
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
      this.#notify("notifications/cancelled", { requestId: id, reason: typeof reason === "string" ? reason : outcome });
    // A server that hangs is replaced when it fails to list its tools.
    if (outcome === "timeout") this.doubts++;
    this.#settle(id)?.reject(new Unanswered(outcome));
  }

  #tick(): void {
    this.#asked = 0;
    this.#logged = 0;
    for (const [id, pending] of this.#pending) {
      pending.silentMs += TICK_MS;
      if (pending.silentMs > this.#timeoutMs) this.#abandon(id, "timeout");
    }
  }

  #sendFailed(id: number, cause: unknown): void {
    const pending = this.#settle(id);
    const isUnsent = this.connection.server.launch.transport === "stdio" || neverArrived(cause);
    if (pending && isUnsent) this.retire();
    pending?.reject(new Unanswered(isUnsent ? "unsent" : "lost", cause));
  }

  #notify(method: string, params: Params): void {
    const message = notification(method, this.#isModern ? { ...params, _meta: modernEnvelope({}) } : params);
    this.connection.transport.send(message as JSONRPCMessage).catch(() => {});
  }

  #settle(id: unknown): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (this.#isRetired && !this.isBusy) this.#end();
    return pending;
  }

  /** False for a message that is the SDK client's: it answers `ping`, and refuses a server's other requests. */
  #take({ id, method, params, result, error }: Message): boolean {
    if (method === undefined) {
      if (typeof id !== "number" || id < FIRST_ID) return false;
      const pending = this.#settle(id);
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
        this.doubts++;
        this.#events.listChanged("tools");
        break;
      case "notifications/prompts/list_changed":
      case "notifications/resources/list_changed":
        this.#events.listChanged("others");
        break;
      case "notifications/resources/updated":
        this.#events.resourceUpdated(params?.uri);
        break;
      case "notifications/message":
        if (isObject(params) && ++this.#logged <= MAX_LOG_MESSAGES_A_TICK) this.#events.logged(params);
        break;
      case "notifications/subscriptions/acknowledged":
        return false;
    }
    // The answers to a flood of requests would pile up in the hub.
    return id === undefined || ++this.#asked > MAX_SERVER_REQUESTS_A_TICK;
  }
}
