import type { Writable } from "node:stream";

const MAX_BATCH_SIZE = 8;
const MAX_WAIT_MS = 0.2;

/**
 * Each write wakes the server, which costs more than a small call does. So while many calls overlap, a message waits a
 * moment for others to share its write. A lone one goes at once.
 */
export class WriteBatcher {
  readonly #stream: Writable;
  /** Half of what the server was sent without a word from it, so that it works on one half while the other gathers. */
  #batchSize = 1;
  #sentSinceHeard = 0;
  #waiting = 0;
  #waitingSince = 0;

  constructor(stream: Writable) {
    this.#stream = stream;
  }

  /** Call it when the server has written something. */
  heard(): void {
    this.#sentSinceHeard = 0;
  }

  write(text: string): Promise<void> {
    const half = Math.ceil(++this.#sentSinceHeard / 2);
    this.#batchSize = Math.max(this.#batchSize, Math.min(half, MAX_BATCH_SIZE));
    if (this.#batchSize > 1 && this.#waiting++ === 0) {
      this.#stream.cork();
      this.#waitingSince = performance.now();
      setImmediate(this.#flushWhenDue);
    }
    return new Promise((resolve, reject) =>
      this.#stream.write(text, (failure) => (failure ? reject(failure) : resolve())),
    );
  }

  /** Runs at each turn of the event loop, since a timer cannot wait less than a millisecond. */
  readonly #flushWhenDue = (): void => {
    const isFull = this.#waiting >= this.#batchSize;
    if (!isFull && performance.now() - this.#waitingSince < MAX_WAIT_MS) {
      setImmediate(this.#flushWhenDue);
      return;
    }
    if (!isFull) this.#batchSize--;
    this.#waiting = 0;
    this.#stream.uncork();
  };
}
