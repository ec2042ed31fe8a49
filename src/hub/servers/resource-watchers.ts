import { MINUTE_MS } from "../../formats/time.ts";
import type { Link } from "./link.ts";

interface Watched {
  listeners: Set<(uri: string) => void>;
  link?: Link;
  subscription?: ReturnType<Link["subscribe"]>;
  gapNotifiedAt?: number;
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

  /** Subscribes again after a restart, and notifies the subscribers, since a resource may have changed in between. */
  renew(link: Link): void {
    for (const [uri, watched] of this.#watched) {
      if (watched.link === link) continue;
      // Subscribers react by reading. If that read crashes the server, notifying each time would restart it for ever.
      const notifiesOfGap = watched.link !== undefined && Date.now() - (watched.gapNotifiedAt ?? 0) >= MINUTE_MS;
      if (notifiesOfGap) watched.gapNotifiedAt = Date.now();
      watched.link = link;
      watched.subscription = link.subscribe(uri);
      watched.subscription.then(
        () => notifiesOfGap && this.notify(uri),
        () => {},
      );
    }
  }

  /** An update may name a part of what was subscribed to, such as a file in a folder. */
  notify(uri: unknown): void {
    if (typeof uri !== "string") return;
    for (const [watched, { listeners }] of this.#watched) {
      if (isWithin(uri, watched)) for (const listener of listeners) listener(uri);
    }
  }
}
