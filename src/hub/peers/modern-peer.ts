import { randomUUID } from "node:crypto";
import { isObject } from "../../formats/json-value.ts";
import type { Call } from "../call.ts";
import { META } from "../protocol/eras.ts";
import { LOG_MESSAGE, severityOf } from "../protocol/log-levels.ts";
import { notification, type Params, type Result, RPC, RpcError } from "../protocol/messages.ts";
import { ANSWER_TIMEOUT_MS, type Asking, answeringCapabilities, Peer, type Question } from "./peer.ts";
import { modernQuestion, SuspendedCall } from "./suspended-call.ts";

const MAX_PEERS = 256;

/** Any other `requestState` is a server's, or another hub's, and is passed on. */
let statePrefix: string | undefined;

const subjectOf = (method: string, { name, uri }: Params): string => JSON.stringify([method, name, uri]);

/**
 * A client of revision 2026-07-28. It takes no requests, so an older server's question goes to it as a result, and the
 * server's call stays open until the client calls again with the answer.
 */
export class ModernPeer extends Peer {
  readonly isModern = true;
  readonly #running = new Map<Call, SuspendedCall>();
  readonly #waiting = new Map<string, { suspended: SuspendedCall; subject: string; timer: NodeJS.Timeout }>();

  get isInUse(): boolean {
    return this.#running.size + this.#waiting.size > 0;
  }

  wantsLogs(call?: Call): boolean {
    return call?.leastSeverity !== undefined;
  }

  /** This revision has no notification outside a request, and of a server's only the log messages. */
  tell(method: string, params: Params, calls: Call[]): void {
    if (method !== LOG_MESSAGE) return;
    const call = calls.findLast(({ leastSeverity = Number.NaN }) => severityOf(params.level) >= leastSeverity);
    call?.notify?.(notification(method, params));
  }

  override canBeAskedIn(call: Call): boolean {
    return this.#running.has(call);
  }

  async ask(question: Question, { call, signal }: Asking): Promise<Result> {
    const suspended = call && this.#running.get(call);
    if (!suspended) throw new RpcError(RPC.internalError, "The client can only be asked during a call");
    return suspended.ask(question, signal);
  }

  /** Starts a call with `start`, or goes on with the one that the request answers. */
  async run(method: string, params: Params, call: Call, start: () => Promise<Result>): Promise<Result> {
    const subject = subjectOf(method, params);
    const suspended = this.#resume(subject, params, call) ?? this.#begin(params, call, start);
    const next = await suspended.next();
    if ("result" in next) return next.result;
    statePrefix ??= `hive-mcp:${randomUUID()}:`;
    const requestState = statePrefix + randomUUID();
    const timer = setTimeout(() => {
      this.#waiting.delete(requestState);
      suspended.call.cancel("The client did not answer");
    }, ANSWER_TIMEOUT_MS).unref();
    this.#waiting.set(requestState, { suspended, subject, timer });
    return { resultType: "input_required", inputRequests: next.questions, requestState };
  }

  #begin(params: Params, call: Call, start: () => Promise<Result>): SuspendedCall {
    const suspended = new SuspendedCall(call);
    this.#running.set(call, suspended);
    const mayAskForUrls = this.features.includes("elicitation.url") && !hasDeclined(params);
    const outcome = mayAskForUrls ? start().catch(askForUrls) : start();
    suspended.follow(outcome.finally(() => this.#running.delete(call)));
    return suspended;
  }

  #resume(subject: string, { requestState, inputResponses }: Params, call: Call): SuspendedCall | undefined {
    if (!statePrefix || typeof requestState !== "string" || !requestState.startsWith(statePrefix)) return undefined;
    const waiting = this.#waiting.get(requestState);
    if (waiting?.subject !== subject)
      throw new RpcError(RPC.invalidParams, "The requestState has expired, was used already, or is of another request");
    this.#waiting.delete(requestState);
    clearTimeout(waiting.timer);
    waiting.suspended.resume(call, isObject(inputResponses) ? inputResponses : {});
    return waiting.suspended;
  }
}

const hasDeclined = ({ inputResponses }: Params): boolean =>
  isObject(inputResponses) && Object.values(inputResponses).some((each) => isObject(each) && each.action !== "accept");

/** An older server fails a call to have the user visit a URL first. This revision asks in a result, and then calls again. */
function askForUrls(cause: unknown): Result {
  const data = cause instanceof RpcError && cause.code === RPC.urlElicitationRequired ? cause.data : undefined;
  if (!isObject(data) || !Array.isArray(data.elicitations) || data.elicitations.length === 0) throw cause;
  const questions = data.elicitations.map((params) => modernQuestion({ method: "elicitation/create", params }));
  return { resultType: "input_required", inputRequests: { ...questions } };
}

/** One agent's modern clients. They have no sessions, so they are told apart by what they say of themselves. */
export class ModernPeers {
  readonly #peers = new Map<string, ModernPeer>();

  of({ _meta = {} }: Params): ModernPeer {
    const capabilities = answeringCapabilities(_meta[META.capabilities]);
    const key = JSON.stringify([capabilities, _meta[META.clientInfo], _meta[META.peer]]);
    let peer = this.#peers.get(key);
    if (peer) return peer;
    if (this.#peers.size >= MAX_PEERS) this.#forgetOldest();
    peer = new ModernPeer();
    peer.declare(capabilities);
    this.#peers.set(key, peer);
    return peer;
  }

  #forgetOldest(): void {
    const [key, peer] = [...this.#peers].find(([, { isInUse }]) => !isInUse) ?? [];
    if (!key) throw new RpcError(RPC.refused, `This token has ${MAX_PEERS} clients at work, which is the limit`);
    this.#peers.delete(key);
    peer?.close();
  }
}
