import { type Feature, featuresOf } from "../../contract/variants.ts";
import type { Connection } from "../../mcp/connect.ts";
import type { Call } from "../call.ts";
import type { Peer } from "../peers/peer.ts";
import { MODERN_REVISION } from "../protocol/eras.ts";
import type { Params, Result } from "../protocol/messages.ts";
import type { ListName, SourceContext } from "../source.ts";
import { Lane, type LaneHost } from "./lane.ts";
import { withoutRoots } from "./questions.ts";
import type { Timing } from "./upstream.ts";

/**
 * All of the hub's connections to one server. Clients share one wherever they can. An older server's requests and any
 * server's log messages do not say whose call they are about, so a client that takes those gets a connection of its own.
 * A client stays on the connection that it began with, which has its state.
 */
export class Lanes {
  readonly #host: LaneHost;
  readonly #timing: Timing;
  readonly #context: SourceContext;
  readonly #all = new Set<Lane>();
  readonly #byPeer = new WeakMap<Peer, Lane>();
  /** For the clients that are retained, and get their first connection or another. */
  readonly #retainers = new WeakMap<Peer, (lane: Lane) => void>();
  /** For the clients that answer nothing. */
  #shared: Lane;
  /** For modern clients, once the server is known to speak their revision. Each request then says what its client can do. */
  #modern?: Lane;
  #latest: Lane;
  #speaksModern?: boolean;
  #findingOut?: { lane: Lane; started: Promise<unknown> };
  #offersCapabilities = true;
  #isClosed = false;

  constructor(host: LaneHost, timing: Timing, context: SourceContext) {
    this.#host = host;
    this.#timing = timing;
    this.#context = context;
    this.#shared = this.#open();
    this.#latest = this.#shared;
  }

  get isRunning(): boolean {
    return [...this.#all].some(({ upstream }) => upstream.isRunning);
  }

  laneOf(peer: Peer): Lane | undefined {
    return this.#byPeer.get(peer);
  }

  /** What the server is told that this client can answer. */
  featuresFor(peer: Peer): Feature[] {
    return featuresOf(this.#capabilitiesOf(peer));
  }

  request(method: string, params: Params, call: Call): Promise<Result> {
    const lane = call.peer && this.#byPeer.get(call.peer);
    if (!lane?.upstream.isRunning)
      return this.#usableLane(call.peer, call).then((usable) => usable.request(method, params, call));
    this.#latest = lane;
    return lane.request(method, params, call);
  }

  /** Starts the server only to see its lists. */
  async start(call?: Call): Promise<void> {
    const lane = await this.#assign(call?.peer, call);
    await lane.during(call, () => lane.upstream.start());
  }

  async subscribe(uri: string, updated: (uri: string) => void, peer?: Peer): Promise<() => void> {
    return (await this.#usableLane(peer)).upstream.subscribe(uri, updated);
  }

  /** Keeps this client's connection open until the returned function is called. */
  retain(peer: Peer): () => void {
    let release = this.#byPeer.get(peer)?.upstream.retain();
    const retainer = (lane: Lane) => {
      release?.();
      release = lane.upstream.retain();
    };
    this.#retainers.set(peer, retainer);
    return () => {
      this.#retainers.delete(peer);
      release?.();
    };
  }

  refresh(list: ListName): Promise<void> | undefined {
    return this.#latest.upstream.refresh(list);
  }

  /** Stops the server once its running calls have finished. A later call starts it again. */
  stopWhenIdle(): void {
    for (const { upstream } of this.#all) upstream.stopWhenIdle();
  }

  /** Stops the server for good. Running calls finish first, unless `how` is `now`. */
  async close(how?: "now"): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#all].map((lane) => lane.close(how)));
  }

  get #hasOneClient(): boolean {
    return this.#context.passLog !== undefined;
  }

  #capabilitiesOf(peer: Peer | undefined): object {
    if (!peer || !this.#offersCapabilities) return {};
    return "roots" in peer.capabilities && this.#host.hidesRoots()
      ? withoutRoots(peer.capabilities)
      : peer.capabilities;
  }

  async #assign(peer: Peer | undefined, call?: Call): Promise<Lane> {
    if (!peer || this.#isClosed) return this.#shared;
    while (this.#findingOut && !this.#byPeer.has(peer)) {
      const { lane, started } = this.#findingOut;
      // The server may be waiting for this client's answer before it lists its tools.
      await lane.during(lane.owner === peer ? call : undefined, () => started).catch(() => {});
    }
    const found = this.#mustFindOut(peer) ? await this.#findOut(peer, call) : undefined;
    let lane = this.#byPeer.get(peer);
    if (!lane) {
      lane = found ?? this.#choose(peer, call);
      this.#byPeer.set(peer, lane);
      this.#retainers.get(peer)?.(lane);
    }
    this.#latest = lane;
    return lane.usedBy(peer, this.#hasOneClient);
  }

  /**
   * Some servers cannot run twice, because they hold a port or a lock. If a second process does not start, the client
   * joins the running one, which then passes its questions to nobody.
   */
  async #usableLane(peer: Peer | undefined, call?: Call): Promise<Lane> {
    const lane = await this.#assign(peer, call);
    if (!peer || !this.#host.hasProcess || lane.upstream.isRunning || !this.isRunning) return lane;
    try {
      await lane.during(call, () => lane.upstream.start());
      return lane;
    } catch (cause) {
      const running = [...this.#all].find(({ upstream, hasRoots }) => upstream.isRunning && !hasRoots);
      if (!running) throw cause;
      running.share();
      this.#byPeer.set(peer, running);
      this.#retainers.get(peer)?.(running);
      this.#context.log("connection_reduced", { server: this.#host.name, without: "a second process" });
      // The failed start was recorded as the server's health.
      this.#host.hooksFor(running).onStarted?.();
      return running.usedBy(peer, this.#hasOneClient);
    }
  }

  /** A client that answers nothing joins a process that others are using, and no second one is started to ask. */
  #mustFindOut(peer: Peer): boolean {
    if (!peer.isModern || this.#speaksModern !== undefined || this.#byPeer.has(peer)) return false;
    return this.#shared.isUnused || !this.#host.hasProcess || this.featuresFor(peer).length > 0;
  }

  #wantsOwnLogs(peer: Peer, call?: Call): boolean {
    return peer.wantsLogs(call) && !this.#hasOneClient;
  }

  #choose(peer: Peer, call?: Call): Lane {
    if (this.#wantsOwnLogs(peer, call)) return this.#open(peer);
    if (peer.isModern && this.#speaksModern) {
      this.#modern ??= this.#open(peer, "shared");
      return this.#modern;
    }
    return this.featuresFor(peer).length > 0 ? this.#open(peer) : this.#shared;
  }

  /** Only a connection shows whether the server speaks the modern revision. It is kept if it suits this client. */
  async #findOut(peer: Peer, call?: Call): Promise<Lane | undefined> {
    const lane = this.#open(peer);
    this.#findingOut = { lane, started: lane.during(call, () => lane.upstream.start()) };
    try {
      await this.#findingOut.started;
    } catch (cause) {
      void lane.close();
      // It may be a server that can run only once.
      if (!this.isRunning) throw cause;
      this.#speaksModern = false;
      return undefined;
    } finally {
      this.#findingOut = undefined;
    }
    this.#speaksModern = lane.isModern;
    if (this.#wantsOwnLogs(peer, call) || (!lane.isModern && lane.features.length > 0)) return lane;
    if (lane.isModern) this.#modern = lane;
    else if (this.#shared.isUnused) {
      void this.#shared.close();
      this.#shared = lane;
    } else return void lane.close();
    lane.share();
    return lane;
  }

  #open(peer?: Peer, how?: "shared"): Lane {
    const lane = new Lane(this.#host, this.#timing, {
      owner: how ? undefined : peer,
      connect: (opened) => this.#connect(opened, peer),
      closed: (closed) => this.#all.delete(closed),
    });
    this.#all.add(lane);
    // It was started only to be listed, and some servers cannot run twice.
    if (peer && this.#shared.isUnused && this.#shared.upstream.isListed) this.#shared.upstream.stopWhenIdle();
    return lane;
  }

  /**
   * A server may list other tools in another revision, or to a client with capabilities, than those on record. They would
   * be withheld, so the hub goes back step by step to the connection that the record was made with.
   */
  async #connect(lane: Lane, peer: Peer | undefined): Promise<Connection> {
    for (;;) {
      const prefersModern = Boolean(peer?.isModern) && this.#speaksModern !== false;
      const connection = await lane.connect(this.#capabilitiesOf(peer), prefersModern);
      const isModernByChoice = prefersModern && lane.isModern;
      if ((!isModernByChoice && lane.features.length === 0) || (await this.#fits(connection, lane))) return connection;
      await connection.close();
      const without = isModernByChoice ? MODERN_REVISION : lane.features.join(", ");
      this.#context.log("connection_reduced", { server: this.#host.name, without });
      if (isModernByChoice) this.#speaksModern = false;
      else this.#offersCapabilities = false;
    }
  }

  /** A list that fails is left for the next one to report. */
  async #fits(connection: Connection, lane: Lane): Promise<boolean> {
    if (!this.#host.fits) return true;
    const { listTools } = await import("../../mcp/list.ts");
    const listing = await listTools(connection).catch(() => undefined);
    return !listing || this.#host.fits(listing.tools, lane);
  }
}
