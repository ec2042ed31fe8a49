import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isObject } from "../../formats/json-value.ts";
import type { Call } from "../call.ts";
import { askedSeverity, LOG_MESSAGE, severityOf } from "../protocol/log-levels.ts";
import {
  isTooDeep,
  type Message,
  type Notify,
  notification,
  type Params,
  type Result,
  RPC,
  RpcError,
} from "../protocol/messages.ts";
import { ANSWER_TIMEOUT_MS, type Asking, canAnswer, Peer, type Question } from "./peer.ts";

const MAX_ROUNDS = 100;
/** A server may ask to be called again without asking anything, while it waits for something else. */
const EMPTY_ROUND_PAUSE_MS = 250;

const unanswered = (what: string, fix: string): FindingError =>
  new FindingError(error("HUB_INPUT_UNSUPPORTED", { what, why: "The server cannot finish the call without it.", fix }));

/** In these revisions, a question in URL mode has an id. */
const legacyQuestion = ({ method, params }: Question): Question =>
  params?.mode === "url" ? { method, params: { elicitationId: randomUUID(), ...params } } : { method, params };

/** A client of a revision up to 2025-11-25. It has a session, in which the hub can send it requests. */
export class LegacyPeer extends Peer {
  readonly isModern = false;
  /** The stream for messages that belong to no call. */
  stream?: Notify;
  readonly #open = new Map<unknown, Pick<Asking, "progress"> & { settle(answer: Result | RpcError): void }>();
  #hasSetLevel = false;
  #nextId = 1;

  initialize(capabilities: unknown): void {
    this.declare(capabilities);
    this.leastSeverity = 0;
  }

  setLevel(level: unknown): void {
    this.leastSeverity = askedSeverity(level);
    this.#hasSetLevel = true;
  }

  wantsLogs(): boolean {
    return this.#hasSetLevel;
  }

  tell(method: string, params: Params, calls: Call[]): void {
    if (method === LOG_MESSAGE && severityOf(params.level) < this.leastSeverity) return;
    (calls.at(-1)?.notify ?? this.stream)?.(notification(method, params));
  }

  ask({ method, params }: Question, { call, signal, progress }: Asking): Promise<Result> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const send = call?.notify ?? this.stream;
      if (!send) throw new RpcError(RPC.internalError, "The client has no stream open");
      const id = `hive-mcp-${this.#nextId++}`;
      const withdraw = () => {
        (this.stream ?? send)(notification("notifications/cancelled", { requestId: id }));
        settle(new RpcError(RPC.internalError, "The request was cancelled, or got no answer in time"));
      };
      const settle = (answer: Result | RpcError) => {
        this.#open.delete(id);
        signal.removeEventListener("abort", withdraw);
        if (answer instanceof RpcError) reject(answer);
        else resolve(answer);
      };
      signal.addEventListener("abort", withdraw);
      this.#open.set(id, { settle, progress });
      // Two servers may choose the same token.
      const sent = progress ? { ...params, _meta: { ...params?._meta, progressToken: id } } : params;
      send({ jsonrpc: "2.0", id, method, params: sent });
    });
  }

  /** Takes a message from the client that is not a request. */
  receive(message: Message): void {
    const { id, method, params = {}, result, error: failure } = message;
    if (isTooDeep(message))
      this.#open.get(id)?.settle(new RpcError(RPC.internalError, "The answer is nested too deep"));
    else if (method === "notifications/progress") this.#open.get(params.progressToken)?.progress?.(params);
    else if (method === "notifications/roots/list_changed") for (const each of this.connections) each.rootsChanged();
    else if (method === undefined) {
      const { code = RPC.internalError, message: text = "The answer has no result", data } = failure ?? {};
      this.#open.get(id)?.settle(isObject(result) ? result : new RpcError(code, String(text), data));
    }
  }

  /** A modern server puts its questions in a result. This asks them, and calls again with the answers until it is done. */
  async answerRounds(first: Result, call: Call, retry: (answers: Params) => Promise<Result>): Promise<Result> {
    let result = first;
    for (let round = 1; result.resultType === "input_required"; round++) {
      if (round > MAX_ROUNDS)
        throw unanswered(`The server still needs input after ${MAX_ROUNDS} rounds`, "Report it to its author.");
      const { inputRequests, requestState } = result;
      const questions = Object.entries(isObject(inputRequests) ? inputRequests : {}) as [string, Question][];
      if (questions.length === 0) await delay(EMPTY_ROUND_PAUSE_MS);
      const inputResponses = questions.length > 0 ? await this.#askAll(questions, call) : undefined;
      result = await retry({ inputResponses, requestState });
    }
    return result;
  }

  override close(): void {
    for (const { settle } of this.#open.values()) settle(new RpcError(RPC.internalError, "The client has left"));
    super.close();
  }

  async #askAll(questions: [string, Question][], call: Call): Promise<Record<string, Result>> {
    for (const [, question] of questions) {
      if (canAnswer(this.features, question?.method)) continue;
      const what = `The server asks for ${quoted(question?.method)}, which this client cannot answer`;
      throw unanswered(what, "Use a client that can.");
    }
    const round = new AbortController();
    const withdraw = () => round.abort();
    const timer = setTimeout(withdraw, ANSWER_TIMEOUT_MS).unref();
    call.onCancel = withdraw;
    if (call.cancelled) withdraw();
    try {
      const asking = { call, signal: round.signal };
      const answers = questions.map(async ([key, each]) => [key, await this.ask(legacyQuestion(each), asking)]);
      return Object.fromEntries(await Promise.all(answers));
    } catch (cause) {
      throw unanswered(`The client did not answer the server's question: ${(cause as Error).message}`, "Call again.");
    } finally {
      clearTimeout(timer);
      withdraw();
    }
  }
}
