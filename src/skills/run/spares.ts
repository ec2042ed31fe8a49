import type { Started } from "./start.ts";

const MAX_SPARES = 4;
const SPARE_LIFE_MS = 120_000;

/** One process started ahead for each of the skills last called, so that the next call does not wait for its sandbox. */
export class Spares {
  readonly #waiting = new Map<string, { started: Started; expiry: NodeJS.Timeout }>();
  #isClosed = false;

  /** No process is given out twice. */
  take(key: string): Started | undefined {
    const spare = this.#waiting.get(key);
    this.#waiting.delete(key);
    clearTimeout(spare?.expiry);
    return spare?.started;
  }

  prepare(key: string, start: () => Started): void {
    if (this.#isClosed || this.#waiting.has(key)) return;
    const [oldest = ""] = this.#waiting.keys();
    if (this.#waiting.size >= MAX_SPARES) this.#drop(oldest);
    const started = start();
    this.#waiting.set(key, { started, expiry: setTimeout(() => this.#drop(key), SPARE_LIFE_MS) });
    void started.tree.exited.then(() => this.#waiting.get(key)?.started === started && this.take(key));
  }

  close(): void {
    this.#isClosed = true;
    for (const key of this.#waiting.keys()) this.#drop(key);
  }

  #drop(key: string): void {
    void this.take(key)?.tree.kill();
  }
}
