import type { Call } from "./call.ts";

/**
 * The size of an answer is not known until it comes, so a burst of requests starts this many at a time. One that
 * has run for a while stops counting: it may take minutes, or be waiting for one that is behind it.
 */
const BURST = { requests: 64, slowAfterMs: 1000 };
const MAX_WAITING = 1000;

/**
 * Holds back one client's requests while it leaves its answers unread, so that they cannot fill the hub's memory.
 * Nothing is dropped, and the servers are still read, so no other client waits.
 */
export class BackPressure {
  /** Told when `wantsInput` may have become true. */
  onRoom?: () => void;
  readonly #isBehind: () => boolean;
  readonly #counted = new Set<Call["serial"]>();
  readonly #waiting = new Map<Call, () => void>();
  /** A client that has fallen behind starts again with one request at a time, or its backlog would all run at once. */
  #window = BURST.requests;
  #nextBurst?: NodeJS.Timeout;

  /** `isBehind` says whether the client has left too much unread. */
  constructor(isBehind: () => boolean) {
    this.#isBehind = isBehind;
  }

  /** Whether to read more of the client's requests. */
  get wantsInput(): boolean {
    return this.#waiting.size < MAX_WAITING && !this.#isBehind();
  }

  /** Gives a promise if the request must wait. That also settles when the request is cancelled. */
  enter(call: Call): Promise<void> | undefined {
    if (this.#waiting.size === 0 && this.#hasRoom()) return void this.#counted.add(call.serial);
    this.#nextBurst ??= this.#watchForSlowCalls();
    return new Promise((start) => {
      this.#waiting.set(call, start);
      call.onCancel = () => this.#waiting.delete(call) && start();
    });
  }

  leave(call: Call): void {
    this.#counted.delete(call.serial);
    if (this.#window < BURST.requests) this.#window++;
    // Its answer has been written by then, and counts as unread.
    if (this.#waiting.size > 0) setImmediate(this.resume);
  }

  /** Call it when the client has read something. */
  readonly resume = (): void => {
    for (const [call, start] of this.#waiting) {
      if (!this.#hasRoom()) break;
      this.#waiting.delete(call);
      this.#counted.add(call.serial);
      start();
    }
    this.onRoom?.();
    if (this.#waiting.size > 0) return;
    clearInterval(this.#nextBurst);
    this.#nextBurst = undefined;
  };

  #watchForSlowCalls(): NodeJS.Timeout {
    let earlier = [...this.#counted];
    return setInterval(() => {
      if (!this.#isBehind()) for (const serial of earlier) this.#counted.delete(serial);
      this.resume();
      earlier = [...this.#counted];
    }, BURST.slowAfterMs);
  }

  #hasRoom(): boolean {
    if (!this.#isBehind()) return this.#counted.size < this.#window;
    this.#window = 1;
    return false;
  }
}
