import { EXTRA_LISTS } from "../../contract/extras.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { MINUTE_MS } from "../../formats/time.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import type { Call } from "../call.ts";
import { findingsIn } from "../log.ts";
import type { Params, Result } from "../protocol/messages.ts";
import type { ListName, Lists, Offer } from "../source.ts";
import { atMost } from "../view.ts";
import type { Link } from "./link.ts";
import { relist } from "./relist.ts";
import { ResourceWatchers } from "./resource-watchers.ts";
import { callAsTask, needsTask } from "./server-tasks.ts";
import { explainUnanswered, Unanswered } from "./unanswered.ts";
import type { UpstreamHooks } from "./upstream-hooks.ts";

/**
 * A server can change its lists and not announce it, so a list of this age is fetched again before the next call.
 * The limit is longer for a remote server, where a list costs more.
 */
const MAX_LIST_AGE_MS = { local: 5000, remote: 60_000 };
/** Change notifications are collected for this long, so that a flood of them does not become a flood of requests. */
const DEBOUNCE_MS = 100;
const LIST_ROUNDS = 3;
const REFRESH_WAIT_MS = 1000;
/** The hub reconnects to a lost server that has subscribers: after a short pause, and then once a minute. */
const RECONNECT_MS = { pause: 500, every: MINUTE_MS };

export interface Timing {
  idleMs: number;
  callTimeoutMs: number;
}

export const offerOf = (listing: KnownListing | undefined): Offer => ({
  tools: listing?.tools,
  instructions: listing?.instructions,
  prompts: listing?.prompts,
  resources: listing?.resources as Lists["resources"],
  resourceTemplates: listing?.resource_templates as Lists["resourceTemplates"],
});

const isRecent = (listedAt: number, { connection }: Link): boolean =>
  Date.now() - listedAt < MAX_LIST_AGE_MS[connection.server.launch.process ? "local" : "remote"];

/** One connection to a server. It opens at the first call, and closes when nobody has retained it for a while. */
export class Upstream {
  readonly #hooks: UpstreamHooks;
  readonly #timing: Timing;
  readonly #watchers = new ResourceWatchers();
  /** The current link, and older ones that are still finishing their calls. */
  readonly #links = new Set<Link>();
  readonly #pendingRelists = new Set<string>();
  #link?: Link;
  #checked = { generation: -1, at: 0 };
  #checking?: Promise<Link>;
  #extrasListed?: { link: Link; at: number };
  #references = 0;
  #idle?: NodeJS.Timeout;
  #onReleased?: () => void;
  #isRetired = false;
  #reconnectedAt = 0;
  #reconnectTimer?: NodeJS.Timeout;

  constructor(timing: Timing, hooks: UpstreamHooks) {
    this.#timing = timing;
    this.#hooks = hooks;
  }

  get isRunning(): boolean {
    return this.#link !== undefined;
  }

  /** Whether it is running, and its tools are not being listed. */
  get isListed(): boolean {
    return this.isRunning && !this.#checking;
  }

  /** Tells a running server. One that is started later asks for what it needs. */
  notify(method: string, params: Params): void {
    this.#link?.notify(method, params);
  }

  whenReleased(callback: () => void): void {
    this.#onReleased = callback;
    if (this.#references === 0) callback();
  }

  /** Keeps the server running until the returned function is called. */
  retain(): () => void {
    this.#references++;
    return this.#release;
  }

  readonly #release = (): void => {
    if (--this.#references > 0) return;
    this.#onReleased?.();
    this.#idle ??= setTimeout(() => this.#references === 0 && this.#link?.retire(), this.#timing.idleMs).unref();
    this.#idle.refresh();
  };

  /** Tries once more after a broken connection, unless that could run a tool twice. */
  async request(method: string, params: Params, call: Call): Promise<Result> {
    const release = this.retain();
    try {
      for (let isLast = false; ; isLast = true) {
        const link = this.#trustedLink() ?? (await this.#check());
        if (method !== "tools/call" && !method.startsWith("tasks/") && this.#hooks.enforcesContract)
          await this.#checkExtras(link);
        const tool = this.#hooks.checkRequest?.(method, params);
        try {
          if (tool?.execution && needsTask(tool, params, link))
            return await callAsTask(link, params, call, this.#hooks.relay);
          return await link.request(method, params, call, tool?.inputSchema);
        } catch (cause) {
          if (!(cause instanceof Unanswered) || call.cancelled) throw cause;
          const isSafe = cause.outcome === "unsent" || (cause.outcome === "lost" && method !== "tools/call");
          if (isSafe && !isLast) continue;
          throw await this.#explained(cause, link);
        }
      }
    } finally {
      release();
    }
  }

  /** Starts the server only to see its lists. */
  async start(): Promise<void> {
    await this.#check().finally(this.retain());
  }

  /** Brings a running server's prompts and resources up to date, unless it announces its changes itself. */
  refresh(list: ListName): Promise<void> | undefined {
    const link = this.#link;
    if (!link || list === "tools") return undefined;
    const capability = link.connection.client.getServerCapabilities()?.[list === "prompts" ? list : "resources"];
    if (!capability || (capability.listChanged && this.#extrasListed?.link === link)) return undefined;
    return atMost(REFRESH_WAIT_MS, this.#listExtras(link));
  }

  async subscribe(uri: string, updated: (uri: string) => void): Promise<() => void> {
    const release = this.retain();
    try {
      const link = this.#trustedLink() ?? (await this.#check());
      const remove = await this.#watchers.add(link, uri, updated).catch(async (cause) => {
        throw cause instanceof Unanswered ? await this.#explained(cause, link) : cause;
      });
      return () => {
        remove();
        release();
      };
    } catch (cause) {
      release();
      throw cause;
    }
  }

  /** Stops the server once its running calls have finished. A later call starts it again. */
  stopWhenIdle(): void {
    clearTimeout(this.#reconnectTimer);
    this.#reconnectTimer = undefined;
    this.#link?.retire();
  }

  /** Stops the server for good. Running calls finish first, unless `how` is `now`. */
  async close(how?: "now"): Promise<void> {
    this.#isRetired = true;
    this.#onReleased = undefined;
    for (const link of this.#links) link[how ? "close" : "retire"]();
    await Promise.all([...this.#links].map(({ ended }) => ended));
  }

  async #explained(cause: Unanswered, { connection }: Link): Promise<FindingError> {
    const finding = await explainUnanswered(cause, connection.server, this.#timing.callTimeoutMs);
    return new FindingError(this.#hooks.explain(finding));
  }

  /** The open link, if its tools were listed recently and nothing suggests that they have changed. */
  #trustedLink(): Link | undefined {
    const link = this.#link;
    return link?.relistGeneration === this.#checked.generation && isRecent(this.#checked.at, link) ? link : undefined;
  }

  /** Lists the prompts and resources again, unless that was done recently. */
  async #checkExtras(link: Link): Promise<void> {
    if (this.#extrasListed?.link !== link || !isRecent(this.#extrasListed.at, link)) await this.#listExtras(link);
  }

  /** Gives a link whose tools have just been listed. Calls that arrive together share one listing. */
  #check(): Promise<Link> {
    this.#checking ??= this.#relistOrStart().finally(() => {
      this.#checking = undefined;
    });
    return this.#checking;
  }

  async #relistOrStart(): Promise<Link> {
    const running = this.#link;
    if (running) {
      await relist(running, this.#hooks, this.#timing.callTimeoutMs, (timeoutMs) =>
        this.#listTools(running, timeoutMs),
      );
      if (this.#link === running) return running;
    }
    try {
      const link = await this.#start();
      this.#hooks.onStarted?.();
      return link;
    } catch (cause) {
      this.#link?.retire();
      const explained = new FindingError(findingsIn(cause).map(this.#hooks.explain));
      if (!this.#isRetired) this.#hooks.onStartFailed?.(explained);
      throw explained;
    }
  }

  async #start(): Promise<Link> {
    const { Link } = await import("./link.ts");
    this.#refuseIfRetired();
    const link: Link = new Link(
      await this.#hooks.connect(),
      {
        listChanged: (list) => this.#relistSoon(link, list),
        resourceUpdated: (uri) => this.#watchers.notify(uri),
        relay: this.#hooks.relay,
        retired: () => {
          if (this.#link === link) this.#link = undefined;
        },
        lost: () => this.#reconnectSoon(),
      },
      this.#timing.callTimeoutMs,
    );
    this.#links.add(link);
    void link.ended.then(() => this.#links.delete(link));
    if (this.#isRetired) link.retire();
    this.#refuseIfRetired();
    this.#link = link;
    this.#checked = { generation: -1, at: 0 };
    await link.listenForChanges();
    await this.#listTools(link);
    this.#watchers.renew(link);
    return link;
  }

  #reconnectSoon(): void {
    clearTimeout(this.#reconnectTimer);
    const wait = Math.max(RECONNECT_MS.pause, this.#reconnectedAt + RECONNECT_MS.every - Date.now());
    const timer = setTimeout(() => {
      if (this.#trustedLink() || this.#watchers.isEmpty || this.#isRetired) return;
      this.#reconnectedAt = Date.now();
      this.start().catch(() => this.#reconnectTimer === timer && this.#reconnectSoon());
    }, wait).unref();
    this.#reconnectTimer = timer;
  }

  #refuseIfRetired(): void {
    if (!this.#isRetired) return;
    const what = "The server was changed or removed before the call was sent";
    const finding = error("HUB_CONNECTION_LOST", {
      what,
      why: "The call did not run.",
      fix: "List the tools and call again.",
    });
    throw new FindingError(finding);
  }

  /** Lists again if the server announces a change meanwhile, since the list may be from before that change. */
  async #listTools(link: Link, timeoutMs?: number): Promise<void> {
    const { listEverything, listTools } = await import("../../mcp/list.ts");
    for (let round = 1; round <= LIST_ROUNDS; round++) {
      const generation = link.relistGeneration;
      const { protocol_version, failed, findings, ...lists } = this.#hooks.hasKnownList()
        ? await listTools(link.connection, timeoutMs)
        : (await listEverything(link.connection)).listing;
      await this.#hooks.onListed({ instructions: undefined, ...lists }, this.#checked.at === 0);
      this.#checked = { generation, at: Date.now() };
      if (link.relistGeneration === generation) return;
    }
  }

  async #listExtras(link: Link): Promise<void> {
    const { listExtras } = await import("../../mcp/list.ts");
    const seen = await listExtras(link.connection);
    if (this.#link !== link) return;
    this.#extrasListed = { link, at: Date.now() };
    // A list that failed is left out, so that it does not erase what is known.
    const answered = EXTRA_LISTS.filter((list) => !seen.failed?.includes(list));
    await this.#hooks.onListed(Object.fromEntries(answered.map((list) => [list, seen[list]])));
  }

  #relistSoon(link: Link, list: "tools" | "extras"): void {
    if (list === "extras") this.#extrasListed = undefined;
    if (this.#pendingRelists.has(list)) return;
    this.#pendingRelists.add(list);
    setTimeout(() => {
      this.#pendingRelists.delete(list);
      if (this.#link !== link || (list === "tools" && this.#trustedLink())) return;
      const release = this.retain();
      (list === "tools" ? this.#check() : this.#listExtras(link)).catch(() => {}).finally(release);
    }, DEBOUNCE_MS).unref();
  }
}
