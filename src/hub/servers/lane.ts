import { type Feature, featuresOf } from "../../contract/variants.ts";
import type { Tool } from "../../formats/types.ts";
import type { Connection, ConnectOptions } from "../../mcp/connect.ts";
import type { Call } from "../call.ts";
import { ANSWER_TIMEOUT_MS, canAnswer, type Peer, type Question } from "../peers/peer.ts";
import { MODERN_REVISION } from "../protocol/eras.ts";
import { LOG_MESSAGE } from "../protocol/log-levels.ts";
import { methodNotFound, type Params, type Result, RPC, RpcError } from "../protocol/messages.ts";
import { taskIdIn, withTaskId } from "../tasks.ts";
import { failureFrom, fromServer, questionFrom, resultFrom, withoutAnsweredRoots, withoutRoots } from "./questions.ts";
import { ServerTasks } from "./server-tasks.ts";
import { type Timing, Upstream } from "./upstream.ts";
import type { UpstreamHooks } from "./upstream-hooks.ts";

const MAX_OPEN_QUESTIONS = 100;

export type ClientOptions = Pick<ConnectOptions, "capabilities" | "onRequest" | "prefersModern">;

/** The parts of a lane that differ between an installed server and another hub. */
export interface LaneHost {
  /** The name that clients are told. Another hub has named its servers already. */
  name?: string;
  /** Whether each connection starts a process. */
  hasProcess?: boolean;
  hidesRoots(): boolean;
  /** Throws a `FindingError`. */
  connect(options: ClientOptions): Promise<Connection>;
  /** Whether the tools that a new connection lists are the recorded ones. New tools do not count. */
  fits?(tools: Tool[], lane: Lane): Promise<boolean>;
  hooksFor(lane: Lane): Omit<UpstreamHooks, "connect" | "relay">;
  /** Takes a log message that no client has caused. */
  onLog?(message: Params): void;
}

export interface LaneOptions {
  /** The one client that uses it. Only a lane that has an owner passes on a server's requests. */
  owner?: Peer;
  connect(lane: Lane): Promise<Connection>;
  closed(lane: Lane): void;
}

/** One connection to a server, with the clients that use it. It takes what the server sends to the client that it is for. */
export class Lane {
  readonly upstream: Upstream;
  owner?: Peer;
  /** What the server was told that its client can answer. */
  features: Feature[] = [];
  isModern = false;
  /** Whether the server was given its owner's roots, which no other client may work in. */
  hasRoots = false;
  readonly #host: LaneHost;
  readonly #options: LaneOptions;
  readonly #tasks = new ServerTasks({
    request: (method, params, call) => this.request(method, params, call),
    retain: () => this.upstream.retain(),
  });
  /** The running calls, if the lane has an owner. */
  readonly #calls = new Set<Call>();
  /** Questions for a modern client, which can only be asked during a call. */
  readonly #waitingForCall = new Set<() => void>();
  #openQuestions = 0;
  /** Nothing says which call a log message is about, so it is passed on only while one client has used the lane. */
  #user?: Peer | "several";

  constructor(host: LaneHost, timing: Timing, options: LaneOptions) {
    this.#host = host;
    this.#options = options;
    this.owner = options.owner;
    this.owner?.connections.add(this);
    this.upstream = new Upstream(timing, {
      ...host.hooksFor(this),
      connect: () => options.connect(this),
      relay: {
        isAsking: () => this.#openQuestions > 0,
        forgetTask: (taskId) => this.#tasks.forget(taskId),
        takes: (method) => this.#takes(method),
        notified: (method, params) => this.#pass(method, params),
      },
    });
  }

  get isUnused(): boolean {
    return this.#user === undefined;
  }

  usedBy(peer: Peer, isOnlyClient: boolean): this {
    if (this.#user !== peer) this.#user = this.#user && !isOnlyClient ? "several" : peer;
    return this;
  }

  /** Lets other clients use it too, so it no longer ends with its owner's session. */
  share(): void {
    this.upstream.whenReleased(() => {});
    this.owner?.connections.delete(this);
    this.owner = undefined;
  }

  async connect(capabilities: object, prefersModern: boolean): Promise<Connection> {
    this.features = featuresOf(capabilities);
    const connection = await this.#host.connect({
      capabilities,
      prefersModern,
      onRequest: (question, { mcpReq }) => this.#ask(question, mcpReq.signal) as never,
    });
    this.isModern = connection.protocolVersion === MODERN_REVISION;
    return connection;
  }

  async request(method: string, given: Params, call: Call): Promise<Result> {
    const { name } = this.#host;
    const declared = call.capabilities ?? call.peer?.capabilities ?? {};
    const hidesRoots = ("roots" in declared || "inputResponses" in given) && this.#host.hidesRoots();
    call.declared = hidesRoots ? withoutRoots(declared) : declared;
    try {
      const send = () => this.upstream.request(method, hidesRoots ? withoutAnsweredRoots(given) : given, call);
      const result = await this.during(call, send);
      const isTask = method === "tools/call" && (result.resultType === "task" || (given.task && result.task));
      if (isTask) return this.#tasks.adopt(result, call);
      return name && result.inputRequests ? resultFrom(name, result) : result;
    } catch (cause) {
      throw name ? failureFrom(name, cause) : cause;
    }
  }

  /** What the server asks or logs during `work` goes to the client with this call. */
  during<Value>(call: Call | undefined, work: () => Promise<Value>): Promise<Value> {
    if (!call || (!this.owner && call.leastSeverity === undefined)) return work();
    this.#calls.add(call);
    for (const wake of this.#waitingForCall) wake();
    return work().finally(() => this.#calls.delete(call));
  }

  rootsChanged(): void {
    if (this.features.includes("roots")) this.upstream.notify("notifications/roots/list_changed", {});
  }

  /** A task outlives its session, so the server is stopped only when nothing retains it. */
  peerLeft(): void {
    this.share();
    this.upstream.whenReleased(() => void this.close());
  }

  async close(how?: "now"): Promise<void> {
    this.share();
    this.#tasks.forgetAll();
    await this.upstream.close(how);
    this.#options.closed(this);
  }

  #takes(method: string): boolean {
    return this.owner !== undefined && canAnswer(this.features, method) && this.#openQuestions < MAX_OPEN_QUESTIONS;
  }

  async #ask({ method, params = {} }: Question, withdrawn: AbortSignal): Promise<Result> {
    const { owner } = this;
    if (!owner || !canAnswer(this.features, method)) throw methodNotFound(method);
    if (!this.#takes(method)) throw new RpcError(RPC.refused, `${MAX_OPEN_QUESTIONS} requests wait for an answer`);
    if (method === "roots/list") this.hasRoots = true;
    const controller = new AbortController();
    const { signal } = controller;
    const withdraw = () => controller.abort();
    withdrawn.addEventListener("abort", withdraw);
    const call = await this.#callToAskIn(owner, signal);
    // Among several calls, only the server knows whose question it is, and withdraws it.
    const cancelled = this.#calls.size === 1 ? call?.signal : undefined;
    cancelled?.addEventListener("abort", withdraw);
    const timer = setTimeout(withdraw, ANSWER_TIMEOUT_MS).unref();
    const progressToken = params._meta?.progressToken;
    const progress = (report: Params) => this.upstream.notify("notifications/progress", { ...report, progressToken });
    const question = { method, params: this.#tasks.translate(params) };
    const { name } = this.#host;
    this.#openQuestions++;
    try {
      const asking = { call, signal, progress: progressToken === undefined ? undefined : progress };
      const answer = await owner.ask(name ? questionFrom(name, question) : question, asking);
      const taskId = taskIdIn(params);
      return typeof taskId === "string" ? withTaskId(answer, taskId) : answer;
    } finally {
      this.#openQuestions--;
      clearTimeout(timer);
      cancelled?.removeEventListener("abort", withdraw);
    }
  }

  /** The newest call that can carry a question. A modern client has no other way to be asked, so that is waited for. */
  async #callToAskIn(owner: Peer, signal: AbortSignal): Promise<Call | undefined> {
    for (;;) {
      const usable = this.#callsOf(owner).filter((call) => owner.canBeAskedIn(call));
      const call = usable.findLast(({ notify }) => notify) ?? usable.at(-1);
      if (call || !owner.isModern || signal.aborted || this.#waitingForCall.size >= MAX_OPEN_QUESTIONS) return call;
      await new Promise<void>((resolve) => {
        const wake = () => {
          this.#waitingForCall.delete(wake);
          resolve();
        };
        this.#waitingForCall.add(wake);
        signal.addEventListener("abort", wake, { once: true });
      });
    }
  }

  /** Another session of the same agent may be asking about a task here. */
  #callsOf(peer: Peer): Call[] {
    return [...this.#calls].filter((call) => call.peer === peer && !call.cancelled);
  }

  #pass(method: string, params: Params): void {
    const { name } = this.#host;
    const user = this.#user === "several" ? undefined : this.#user;
    if (method === LOG_MESSAGE) {
      const message = name ? fromServer(name, { logger: name, ...params }) : params;
      if (user) user.tell(method, message, this.#callsOf(user));
      else if (!this.#user) this.#host.onLog?.(message);
    } else if (method === "notifications/tasks/status")
      this.#tasks.ownerOf(params)?.tell(method, this.#tasks.translate(params), []);
    else this.owner?.tell(method, params, this.#callsOf(this.owner));
  }
}
