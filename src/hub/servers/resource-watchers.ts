import type { Link } from "./link.ts";

interface Watched {
  listeners: Set<() => void>;
  link?: Link;
  subscription?: ReturnType<Link["subscribe"]>;
}

/** A server is asked for a resource's updates once, however many clients want them. */
export class ResourceWatchers {
  readonly #watched = new Map<unknown, Watched>();

  async add(link: Link, uri: string, listener: () => void): Promise<() => void> {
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

  /** A server that has started again knows of no subscription. */
  renew(link: Link): void {
    for (const [uri, watched] of this.#watched) {
      if (watched.link === link) continue;
      watched.link = link;
      watched.subscription = link.subscribe(uri as string);
      watched.subscription.catch(() => {});
    }
  }

  tell(uri: unknown): void {
    for (const listener of this.#watched.get(uri)?.listeners ?? []) listener();
  }
}
