import { withCommas } from "../findings/text.ts";
import { MEGABYTE } from "../formats/limits.ts";
import { failure, type Message, RPC, RpcError, textOf } from "./protocol/messages.ts";

const MAX_ANSWER_MEGABYTES = 64;
const SHORT_ANSWER_BYTES = 1000;
const FULL = `The answers of this batch have reached ${MAX_ANSWER_MEGABYTES} MB, which is the limit`;

/** A JSON-RPC batch. Its answers are held until the last has come, so the client cannot read them to make room. */
export class Batch {
  static readonly MAX_MESSAGES = 10_000;
  static readonly TOO_LONG = `A batch may have ${withCommas(Batch.MAX_MESSAGES)} messages at most`;
  #bytes = 0;

  get #isFull(): boolean {
    return this.#bytes >= MAX_ANSWER_MEGABYTES * MEGABYTE;
  }

  refuseIfFull(): void {
    if (this.#isFull) throw new RpcError(RPC.refused, `${FULL}. This request did not run: send it again by itself.`);
  }

  /** Gives the answer, or an error in its place if the batch filled up while the request ran. */
  keep(answer: Message): Message {
    const bytes = Buffer.byteLength(textOf(answer));
    // A short answer takes no more room than the error would.
    if (this.#isFull && bytes > SHORT_ANSWER_BYTES) {
      const message = `${FULL}. This request ran, but its answer was dropped.`;
      return failure(answer.id ?? null, { code: RPC.refused, message });
    }
    this.#bytes += bytes;
    return answer;
  }
}
