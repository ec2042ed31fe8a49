import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { MINUTE_MS } from "../../formats/time.ts";
import type { Tool } from "../../formats/types.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import type { Connection } from "../../mcp/connect.ts";
import type { Call } from "../call.ts";
import { findingsIn } from "../log.ts";
import type { Params, Result } from "../protocol/messages.ts";
import type { ListName, Lists, Offer, SourceMethod } from "../source.ts";
import { atMost } from "../view.ts";
import type { Link } from "./link.ts";
import { ResourceWatchers } from "./resource-watchers.ts";
import { explainUnanswered, Unanswered } from "./unanswered.ts";

/**
 * A server may change its tools without a word, so a list this old is checked before the next call. A remote server's
 * list costs more, and a server that is busy with a call may be unable to give one.
 */
const TRUST_MS = { local: 5000, remote: 60_000, busy: 600_000 };
/** Changes are gathered for this long, so that a flood of notifications is not a flood of requests. */
const GATHER_MS = 100;
const RELIST_TIMEOUT_MS = 10_000;
const LIST_ROUNDS = 3;
const REFRESH_WAIT_MS = 1000;
/** A server that is lost is reached again for its subscribers, but one that keeps failing only this often. */
const RESUME_MS = { pause: 500, every: MINUTE_MS };

export interface Timing {
  idleMs: number;
  callTimeoutMs: number;
}

/** What is particular to one server. */
interface Peer {
  /** Throws a `FindingError`. */
  connect(): Promise<Connection>;
  /** Until it is, prompts and resources are listed with the tools. */
  isKnown(): boolean;
  /** Takes lists as they are seen live. Tools are seen before any call is sent. */
  listed(seen: Partial<KnownListing>, isAtStart?: boolean): void | Promise<void>;
  /** Throws unless the tool may be called, and gives it. */
  admit?(name: string): Tool | undefined;
  /** Names the server in what a call or a listing ran into. */
  explain(finding: Finding): Finding;
  logged?(message: Params): void;
  started?(): void;
  failedToStart?(cause: unknown): void;
}

export const offerOf = (listing: KnownListing | undefined): Offer => ({
  tools: listing?.tools,
  instructions: listing?.instructions,
  prompts: listing?.prompts,
  resources: listing?.resources as Lists["resources"],
  resourceTemplates: listing?.resource_templates as Lists["resourceTemplates"],
});

/** The one connection to a server: opened at the first call, counted by reference, and closed when idle. */
export class Upstream {
  readonly #peer: Peer;
  readonly #timing: Timing;
  readonly #watchers = new ResourceWatchers();
  /** The current one, and those that are still finishing their calls. */
  readonly #links = new Set<Link>();
  readonly #gathering = new Set<string>();
  #link?: Link;
  #checked = { doubts: -1, at: 0 };
  #checking?: Promise<Link>;
  #othersListedOn?: Link;
  #references = 0;
  #idle?: NodeJS.Timeout;
  #isRetired = false;
  #resumedAt = 0;
  #resuming?: NodeJS.Timeout;

  constructor(timing: Timing, peer: Peer) {
    this.#timing = timing;
    this.#peer = peer;
  }

  get isRunning(): boolean {
    return this.#link !== undefined;
  }

  hold(): () => void {
    this.#references++;
    return this.#release;
  }

  readonly #release = (): void => {
    if (--this.#references > 0) return;
    this.#idle ??= setTimeout(() => this.#references === 0 && this.#link?.retire(), this.#timing.idleMs).unref();
    this.#idle.refresh();
  };

  /** Tries once more after a broken connection, unless that could run a tool twice. */
  async request(method: SourceMethod, params: Params, call: Call): Promise<Result> {
    const release = this.hold();
    try {
      for (let isLast = false; ; isLast = true) {
        const link = this.#trustedLink() ?? (await this.#check());
        const tool = method === "tools/call" ? this.#peer.admit?.(params.name as string) : undefined;
        try {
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

  /** Starts the server with no call to make, so that its lists are seen. */
  async start(): Promise<void> {
    await this.#check().finally(this.hold());
  }

  /** Brings a running server's prompts and resources up to date, unless it would have told of a change. */
  refresh(list: ListName): Promise<void> | undefined {
    const link = this.#link;
    if (!link || list === "tools") return undefined;
    const capability = link.connection.client.getServerCapabilities()?.[list === "prompts" ? list : "resources"];
    if (!capability || (capability.listChanged && this.#othersListedOn === link)) return undefined;
    return atMost(REFRESH_WAIT_MS, this.#listOthers(link));
  }

  async subscribe(uri: string, updated: (uri: string) => void): Promise<() => void> {
    const release = this.hold();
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

  /** Running calls finish. The next one, if any, starts the server anew. */
  rest(): void {
    clearTimeout(this.#resuming);
    this.#resuming = undefined;
    this.#link?.retire();
  }

  /** Running calls finish, unless it is `now`, and there is no next one. Settles when the server has stopped. */
  async close(how?: "now"): Promise<void> {
    this.#isRetired = true;
    for (const link of this.#links) link[how ? "close" : "retire"]();
    await Promise.all([...this.#links].map(({ ended }) => ended));
  }

  async #explained(cause: Unanswered, { connection }: Link): Promise<FindingError> {
    const finding = await explainUnanswered(cause, connection.server, this.#timing.callTimeoutMs);
    return new FindingError(this.#peer.explain(finding));
  }

  #trustedLink(): Link | undefined {
    const link = this.#link;
    if (!link || link.doubts !== this.#checked.doubts) return undefined;
    const kind = link.isBusy ? "busy" : link.connection.server.launch.process ? "local" : "remote";
    return Date.now() - this.#checked.at < TRUST_MS[kind] ? link : undefined;
  }

  /** Gives a link whose tools have just been listed. Callers that come together share the work. */
  #check(): Promise<Link> {
    this.#checking ??= this.#relistOrStart().finally(() => {
      this.#checking = undefined;
    });
    return this.#checking;
  }

  async #relistOrStart(): Promise<Link> {
    const running = this.#link;
    if (running) {
      const timeoutMs = Math.min(RELIST_TIMEOUT_MS, this.#timing.callTimeoutMs);
      await this.#listTools(running, timeoutMs).catch(() => running.retire());
      if (this.#link === running) return running;
    }
    try {
      const link = await this.#start();
      this.#peer.started?.();
      return link;
    } catch (cause) {
      this.#link?.retire();
      const explained = new FindingError(findingsIn(cause).map(this.#peer.explain));
      if (!this.#isRetired) this.#peer.failedToStart?.(explained);
      throw explained;
    }
  }

  async #start(): Promise<Link> {
    const { Link } = await import("./link.ts");
    this.#refuseIfRetired();
    const link: Link = new Link(
      await this.#peer.connect(),
      {
        listChanged: (list) => this.#relistSoon(link, list),
        resourceUpdated: (uri) => this.#watchers.tell(uri),
        logged: (message) => this.#peer.logged?.(message),
        retired: () => {
          if (this.#link === link) this.#link = undefined;
        },
        lost: () => this.#resumeSoon(),
      },
      this.#timing.callTimeoutMs,
    );
    this.#links.add(link);
    void link.ended.then(() => this.#links.delete(link));
    if (this.#isRetired) link.retire();
    this.#refuseIfRetired();
    this.#link = link;
    this.#checked = { doubts: -1, at: 0 };
    await link.hearOfChanges();
    await this.#listTools(link);
    this.#watchers.renew(link);
    return link;
  }

  #resumeSoon(): void {
    clearTimeout(this.#resuming);
    const wait = Math.max(RESUME_MS.pause, this.#resumedAt + RESUME_MS.every - Date.now());
    const timer = setTimeout(() => {
      if (this.#trustedLink() || this.#watchers.isEmpty || this.#isRetired) return;
      this.#resumedAt = Date.now();
      this.start().catch(() => this.#resuming === timer && this.#resumeSoon());
    }, wait).unref();
    this.#resuming = timer;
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

  /** A change that is announced during a listing may be missing from it. */
  async #listTools(link: Link, timeoutMs?: number): Promise<void> {
    const { listEverything, listTools } = await import("../../mcp/list.ts");
    for (let round = 1; round <= LIST_ROUNDS; round++) {
      const { doubts } = link;
      const { protocol_version, failed, findings, ...lists } = this.#peer.isKnown()
        ? await listTools(link.connection, timeoutMs)
        : (await listEverything(link.connection)).listing;
      await this.#peer.listed({ instructions: undefined, ...lists }, this.#checked.at === 0);
      this.#checked = { doubts, at: Date.now() };
      if (link.doubts === doubts) return;
    }
  }

  async #listOthers(link: Link): Promise<void> {
    const { listExtras } = await import("../../mcp/list.ts");
    const { findings, failed: _, ...seen } = await listExtras(link.connection);
    if (this.#link !== link) return;
    this.#othersListedOn = link;
    // An empty list is left out, and so is one that failed, which must not erase what is known.
    const emptied = findings.length === 0 && {
      prompts: undefined,
      resources: undefined,
      resource_templates: undefined,
    };
    await this.#peer.listed({ ...emptied, ...seen });
  }

  #relistSoon(link: Link, list: "tools" | "others"): void {
    if (list === "others") this.#othersListedOn = undefined;
    if (this.#gathering.has(list)) return;
    this.#gathering.add(list);
    setTimeout(() => {
      this.#gathering.delete(list);
      if (this.#link !== link || (list === "tools" && this.#trustedLink())) return;
      const release = this.hold();
      (list === "tools" ? this.#check() : this.#listOthers(link)).catch(() => {}).finally(release);
    }, GATHER_MS).unref();
  }
}
