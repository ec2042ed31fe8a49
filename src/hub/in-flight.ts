/**
 * A map of what is in flight, which thousands of values a second pass through. A plain `Map` outgrows its table again
 * and again, and each old table keeps its values alive until a full garbage collection. Here it keeps only empty cells.
 */
export class InFlight<Key, Value> {
  readonly #cells = new Map<Key, { value?: Value }>();

  get size(): number {
    return this.#cells.size;
  }

  get(key: Key): Value | undefined {
    return this.#cells.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    this.#cells.set(key, { value });
  }

  /** Removes a value, and gives it. */
  take(key: Key): Value | undefined {
    const cell = this.#cells.get(key);
    if (!cell) return undefined;
    const { value } = cell;
    cell.value = undefined;
    this.#cells.delete(key);
    return value;
  }

  *[Symbol.iterator](): Iterator<[Key, Value]> {
    for (const [key, { value }] of this.#cells) yield [key, value as Value];
  }
}
