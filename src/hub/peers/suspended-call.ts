import { isObject } from "../../formats/json-value.ts";
import type { Call } from "../call.ts";
import { type Result, RPC, RpcError } from "../protocol/messages.ts";
import type { Question } from "./peer.ts";

/** Revision 2026-07-28 has no id for a question in URL mode. */
export function modernQuestion({ method, params }: Question): Question {
  const { elicitationId: _removed, ...kept } = params ?? {};
  return { method, params: kept };
}

/** A call to an older server that may outlast the modern client's request, and go on with its next one. */
export class SuspendedCall {
  /** The call as the server's connection knows it. */
  readonly call: Call;
  readonly #open = new Map<string, { question: Question; settle(answer: Result | RpcError): void }>();
  #ended?: Promise<Result>;
  #wake?: () => void;
  #nextKey = 1;

  constructor(call: Call) {
    this.call = call;
  }

  follow(outcome: Promise<Result>): void {
    const end = () => {
      this.#ended = outcome;
      this.#wake?.();
    };
    outcome.then(end, end);
  }

  ask(question: Question, signal: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      const key = `question-${this.#nextKey++}`;
      const settle = (answer: Result | RpcError) => {
        this.#open.delete(key);
        if (answer instanceof RpcError) reject(answer);
        else resolve(answer);
      };
      signal.throwIfAborted();
      signal.addEventListener("abort", () => settle(new RpcError(RPC.internalError, "The client did not answer")));
      this.#open.set(key, { question: modernQuestion(question), settle });
      // Questions that a server sends together go in one result.
      setImmediate(() => this.#wake?.());
    });
  }

  /** Takes the client's answers. From now on, progress, logs and cancellation belong to `retry`. */
  resume(retry: Call, answers: Record<string, unknown>): void {
    const { progress, notify, leastSeverity } = retry;
    Object.assign(this.call, { progress, notify, leastSeverity });
    retry.target = this.call.target;
    retry.onCancel = (reason) => this.call.cancel(reason);
    for (const [key, answer] of Object.entries(answers)) if (isObject(answer)) this.#open.get(key)?.settle(answer);
  }

  /**
   * Waits until there is something to tell the client. Questions go first even when the call has ended, since a server may
   * ask in the background, as many do for roots.
   */
  async next(): Promise<{ result: Result } | { questions: Record<string, Question> }> {
    while (!this.#ended && this.#open.size === 0) await new Promise<void>((wake) => (this.#wake = wake));
    const mayAsk = !this.call.cancelled && this.#open.size > 0;
    if (this.#ended && !mayAsk) return { result: await this.#ended };
    Object.assign(this.call, { progress: undefined, notify: undefined });
    return { questions: Object.fromEntries([...this.#open].map(([key, { question }]) => [key, question])) };
  }
}
