import { discoverResult, failureMessage, initializeResult, listResult, resultMessage } from "./answers.ts";
import type { BackPressure } from "./back-pressure.ts";
import { Batch } from "./batch.ts";
import { Call } from "./call.ts";
import { InFlight } from "./in-flight.ts";
import { LegacyPeer } from "./peers/legacy-peer.ts";
import { ModernPeer } from "./peers/modern-peer.ts";
import type { Peer } from "./peers/peer.ts";
import { META, modernCapabilities } from "./protocol/eras.ts";
import { askedSeverity, LOG_MESSAGE } from "./protocol/log-levels.ts";
import {
  failure,
  type Id,
  isId,
  isMessage,
  isTooDeep,
  type Message,
  methodNotFound,
  type Notify,
  notification,
  type Params,
  type Result,
  RPC,
  RpcError,
  TOO_DEEP,
  textOf,
} from "./protocol/messages.ts";
import { route } from "./router.ts";
import { refuseLoop } from "./servers/loops.ts";
import { LIST_METHODS, LIST_NAMES, type Source } from "./source.ts";
import { listChanged, listen, subscribe } from "./subscriptions.ts";
import type { Topic, View } from "./view.ts";

type Reply = (answer: Message | Message[] | undefined) => void;

const invalidRequest = (id: unknown, message: string): Message =>
  failure(isId(id) ? id : null, { code: RPC.invalidRequest, message });

/** One client's conversation with the hub, in any revision of the protocol and over any transport. */
export class Session {
  readonly view: View;
  readonly #backPressure?: BackPressure;
  readonly #calls = new InFlight<Id, Call>();
  readonly #retained = new Map<Source, (() => void) | undefined>();
  readonly #subscriptions = new Map<unknown, Promise<() => void>>();
  /** Changes that came while the client had no stream open. */
  readonly #missed = new Set<Topic>();
  /** Subscriptions keep their servers running, so they are paused while the client has no stream open. */
  readonly #paused = new Set<unknown>();
  /** The client, unless its request is a modern one. */
  readonly #peer = new LegacyPeer();
  #unwatch?: () => void;

  constructor(view: View, backPressure?: BackPressure) {
    this.view = view;
    this.#backPressure = backPressure;
  }

  get isInUse(): boolean {
    return this.#peer.stream !== undefined || this.#calls.size > 0;
  }

  /** An open stream shows that the client is still there, so the servers that it has called keep running. */
  attach(stream: Notify): void {
    this.#peer.stream = stream;
    for (const topic of this.#missed) stream(listChanged(topic));
    this.#missed.clear();
    for (const uri of this.#paused) this.#subscribe(uri).catch(() => {});
    this.#paused.clear();
  }

  detach(): void {
    this.#peer.stream = undefined;
    for (const release of this.#retained.values()) release?.();
    this.#retained.clear();
    for (const uri of this.#subscriptions.keys()) {
      this.#unsubscribe(uri);
      this.#paused.add(uri);
    }
  }

  passLog(message: Params): void {
    this.#peer.tell(LOG_MESSAGE, message, []);
  }

  /** Gives the ids of the requests that it cancels. */
  close(): Id[] {
    this.detach();
    this.#unwatch?.();
    for (const [, call] of this.#calls) call.cancel("The client left");
    this.#peer.close();
    return Array.from(this.#calls, ([id]) => id);
  }

  /** Takes a message or a batch, and calls `reply` once. A notification has no answer, nor has a cancelled request. */
  receive(input: unknown, notify: Notify, reply: Reply): void {
    if (!Array.isArray(input) || input.length === 0) void this.#receiveOne(input, notify, reply);
    else if (input.length > Batch.MAX_MESSAGES) reply(invalidRequest(null, Batch.TOO_LONG));
    else void this.#receiveBatch(input, notify).then(reply);
  }

  async #receiveBatch(inputs: unknown[], notify: Notify): Promise<Message[] | undefined> {
    const batch = new Batch();
    const answerTo = (input: unknown) =>
      new Promise<Message | undefined>((resolve) => this.#receiveOne(input, notify, resolve, batch));
    const answers = (await Promise.all(inputs.map(answerTo))).filter((answer) => answer !== undefined);
    return answers.length > 0 ? answers : undefined;
  }

  async #receiveOne(
    input: unknown,
    notify: Notify,
    reply: (answer: Message | undefined) => void,
    batch?: Batch,
  ): Promise<void> {
    if (!isMessage(input))
      return reply(invalidRequest((input as Message | null)?.id, "This is not a JSON-RPC 2.0 message"));
    const { id, method, params = {} } = input;
    if (method === "notifications/cancelled") this.#calls.get(params.requestId as Id)?.cancel(params.reason);
    if (method === undefined || !isId(id)) return reply(void this.#peer.receive(input));
    if (this.#calls.get(id)) return reply(invalidRequest(id, "A request with this id is still running"));

    const call = new Call();
    const progressToken = params._meta?.progressToken;
    if (isId(progressToken)) {
      call.progress = (report) => notify(notification("notifications/progress", { ...report, progressToken }));
    }
    call.onRouted = this.#retain;
    call.notify = notify;
    call.tasks = this.view.tasks;
    this.#calls.set(id, call);
    const endLine = method === "tools/call" ? this.view.logCall?.(params, call) : undefined;
    let answer: Message | undefined;
    let result: Result | undefined;
    let cause: unknown;
    try {
      if (isTooDeep(params)) throw new RpcError(RPC.invalidParams, `The request ${TOO_DEEP}`);
      call.capabilities = modernCapabilities(params);
      call.peer = call.capabilities ? this.view.modernPeers.of(params) : this.#peer;
      const logLevel = call.capabilities && params._meta?.[META.logLevel];
      if (logLevel !== undefined) call.leastSeverity = askedSeverity(logLevel);
      refuseLoop(params);
      // A client gives up on a hub that is slow to answer a ping.
      const turn = method === "ping" ? undefined : this.#backPressure?.enter(call);
      if (turn) await turn;
      batch?.refuseIfFull();
      if (!call.cancelled) result = await this.#answer(id, method, params, call, notify);
      if (result?.resultType === "input_required" && !call.capabilities) {
        const retry = async (answers: Params) => this.#answer(id, method, { ...params, ...answers }, call, notify);
        result = await this.#peer.answerRounds(result, call, retry);
      }
      if (result && !call.cancelled) answer = resultMessage(id, method, result, call.capabilities !== undefined);
      // Written here, so that an answer that cannot be written becomes an error for the client.
      if (answer) textOf(answer);
    } catch (thrown) {
      cause = thrown;
      if (!call.cancelled) answer = failureMessage(id, method, cause, call.capabilities !== undefined);
    }
    if (batch && answer) answer = batch.keep(answer);
    this.#calls.take(id);
    this.#backPressure?.leave(call);
    // The client does not wait for the log.
    reply(answer);
    endLine?.({ result, cause, bytes: answer ? Buffer.byteLength(textOf(answer)) : 0 });
  }

  #answer(id: Id, method: string, params: Params, call: Call, notify: Notify): Result | Promise<Result> {
    switch (method) {
      case "tools/call":
      case "prompts/get":
      case "resources/read":
        if (call.peer instanceof ModernPeer && call.peer.features.length > 0)
          return call.peer.run(method, params, call, () => route(this.view, method, params, call));
        return route(this.view, method, params, call);
      case "completion/complete":
        return route(this.view, method, params, call);
    }
    const list = LIST_NAMES.find((name) => LIST_METHODS[name] === method);
    if (list) return listResult(this.view, list, call.peer as Peer);
    if (method.startsWith("tasks/")) return this.view.tasks.answer(method, params, call);
    if (!call.capabilities) return this.#answerLegacy(method, params);
    if (method === "server/discover") return discoverResult(this.view);
    if (method === "subscriptions/listen") return listen(this.view, id, params, call, notify);
    throw methodNotFound(method);
  }

  async #answerLegacy(method: string, params: Params): Promise<Result> {
    if (method === "initialize") {
      this.#unwatch ??= this.view.watch((topic) =>
        this.#peer.stream ? this.#peer.stream(listChanged(topic)) : this.#missed.add(topic),
      );
      this.#peer.initialize(params.capabilities);
      return initializeResult(this.view, params);
    }
    if (method === "resources/subscribe") await this.#subscribe(params.uri);
    else if (method === "resources/unsubscribe") this.#unsubscribe(params.uri);
    else if (method === "logging/setLevel") this.#peer.setLevel(params.level);
    else if (method !== "ping") throw methodNotFound(method);
    return {};
  }

  async #subscribe(uri: unknown): Promise<void> {
    const subscription =
      this.#subscriptions.get(uri) ?? subscribe(this.view, this.#peer, uri, (message) => this.#peer.stream?.(message));
    this.#subscriptions.set(uri, subscription);
    await subscription.catch((cause) => {
      this.#subscriptions.delete(uri);
      throw cause;
    });
  }

  #unsubscribe(uri: unknown): void {
    this.#subscriptions.get(uri)?.then(
      (stop) => stop(),
      () => {},
    );
    this.#subscriptions.delete(uri);
    this.#paused.delete(uri);
  }

  readonly #retain = (source: Source, { peer = this.#peer }: Call): void => {
    if (this.#peer.stream && !this.#retained.has(source)) this.#retained.set(source, source.retain?.(peer));
  };
}
