import type { LogCall } from "./call-log.ts";
import { ModernPeers } from "./peers/modern-peer.ts";
import type { Peer } from "./peers/peer.ts";
import { LIST_NAMES, type ListName } from "./source.ts";
import type { Table } from "./table.ts";
import { Tasks } from "./tasks.ts";

/** The lists that have a change notification of their own. */
export type Topic = "tools" | "prompts" | "resources";

/** Well below the 10 seconds after which the least patient clients give up on a server. */
export const LIST_WAIT_MS = 5000;

export async function atMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)))]);
  clearTimeout(timer);
}

/** Everything that one agent can reach. Its sessions share it, and have no other way to a source. */
export class View {
  /** Writes a tool call to the call log, in this agent's name. */
  logCall?: LogCall;
  readonly tasks = new Tasks();
  readonly modernPeers = new ModernPeers();
  readonly #buildTable: () => Table;
  readonly #listeners = new Set<(topic: Topic) => void>();
  /** A server that timed out once is not waited for again. */
  readonly #timedOut = new WeakSet<Promise<unknown>>();
  #table?: Table;
  #announced?: Table;

  constructor(buildTable: () => Table) {
    this.#buildTable = buildTable;
  }

  get table(): Table {
    this.#table ??= this.#buildTable();
    this.#announced ??= this.#table;
    return this.#table;
  }

  /** Gives the sources a short time to find out what they have. */
  async prepare(list: ListName, peer?: Peer): Promise<void> {
    const waits = this.table.sources
      .flatMap((source) => source.prepare?.(list, peer) ?? [])
      .filter((wait) => !this.#timedOut.has(wait));
    if (waits.length === 0) return;
    await atMost(LIST_WAIT_MS, Promise.allSettled(waits));
    for (const wait of waits) this.#timedOut.add(wait);
  }

  watch(listener: (topic: Topic) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  invalidate(): void {
    if (this.#table) setImmediate(() => this.#announce());
    this.#table = undefined;
  }

  #announce(): void {
    const before = this.#announced;
    const now = this.table;
    this.#announced = now;
    if (before === now || this.#listeners.size === 0) return;
    const changed = LIST_NAMES.filter(
      (list) => JSON.stringify(before?.lists[list]) !== JSON.stringify(now.lists[list]),
    );
    for (const topic of new Set(changed.map((list) => (list === "resourceTemplates" ? "resources" : list)))) {
      for (const listener of this.#listeners) listener(topic);
    }
  }
}
