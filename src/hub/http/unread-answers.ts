import type { ServerResponse } from "node:http";
import { MEGABYTE } from "../../formats/limits.ts";
import { BackPressure } from "../back-pressure.ts";

/** More than over stdio, where answers queue: here a client may rightly read a later answer before an earlier one. */
const MAX_UNREAD_ANSWER_BYTES = 16 * MEGABYTE;
const STALLED_MS = 60_000;

/** The answers that one client has not read yet, over all of its connections. */
export class UnreadAnswers {
  readonly backPressure = new BackPressure(() => this.#responses.size > 0 && this.#bytes() >= MAX_UNREAD_ANSWER_BYTES);
  readonly #responses = new Set<ServerResponse>();

  /** Takes a response that has ended. If the client reads none of the rest for a minute, its connection is closed. */
  add(response: ServerResponse): void {
    if (response.writableLength === 0) return;
    this.#responses.add(response);
    response.setTimeout(STALLED_MS, () => response.destroy());
    response.on("close", () => {
      this.#responses.delete(response);
      this.backPressure.resume();
    });
  }

  #bytes(): number {
    let bytes = 0;
    for (const response of this.#responses) {
      // A response that waits behind another on its connection is not told when that closes.
      if (response.req.socket.destroyed) this.#responses.delete(response);
      else bytes += response.writableLength;
    }
    return bytes;
  }
}
