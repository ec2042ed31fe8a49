import { MINUTE_MS } from "../../formats/time.ts";
import type { Link } from "./link.ts";

interface Watched {
  listeners: Set<(uri: string) => void>;
  link?: Link;
  subscription?: ReturnType<Link["subscribe"]>;
  gapToldAt?: number;
}

const isWithin = (uri: string, whole: string): boolean =>
  uri.startsWith(whole) && (whole.endsWith("/") || /^($|[/?#])/.test(uri.slice(whole.length)));

/** A server is asked for a resource's updates once, however many clients want them. */
export class ResourceWatchers {
  readonly #watched = new Map<string, Watched>();

  get isEmpty(): boolean {
    return this.#watched.size === 0;
  }

  async add(link: Link, uri: string, listener: (uri: string) => void): Promise<() => void> {
    const watched = this.#watched.get(uri) ?? { listeners: new Set() };
    this.#watched.set(uri, watched);
    watched.listeners.add(listener);
    this.renew(link);
    const remove = () => {
      if (!watched.listeners.delete(listener) || watched.listeners.size > 0) return;
      this.#watched.delete(uri);
      watched.subscription?.then((end) => end()).catch(() => {});
    };
    await watched.subscription?.catch((cause) => {
      remove();
      throw cause;
    });
    return remove;
  }

  /** A server that has started again knows of no subscription, and a resource may have changed meanwhile. */
  renew(link: Link): void {
    for (const [uri, watched] of this.#watched) {
      if (watched.link === link) continue;
      // A subscriber answers by reading, and a read that crashes the server would start it again without end.
      const tellsOfGap = watched.link !== undefined && Date.now() - (watched.gapToldAt ?? 0) >= MINUTE_MS;
      if (tellsOfGap) watched.gapToldAt = Date.now();
      watched.link = link;
      watched.subscription = link.subscribe(uri);
      watched.subscription.then(
        () => tellsOfGap && this.tell(uri),
        () => {},
      );
    }
  }

  /** An update may name a part of what was subscribed to, such as a file in a folder. */
  tell(uri: unknown): void {
    if (typeof uri !== "string") return;
    for (const [watched, { listeners }] of this.#watched) {
      if (isWithin(uri, watched)) for (const listener of listeners) listener(uri);
    }
  }
}
