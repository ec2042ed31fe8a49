import type { Peer } from "./peers/peer.ts";
import type { Notify, Params } from "./protocol/messages.ts";
import type { Source } from "./source.ts";
import type { Tasks } from "./tasks.ts";

let callsSoFar = 0;

/** One request on its way through the hub. */
export class Call {
  /** Stands for it as a key, which would otherwise keep it alive: see `InFlight`. */
  readonly serial = ++callsSoFar;
  cancelled = false;
  /** The client that sent it. The hub's own requests have none. */
  peer?: Peer;
  /** Its agent's tasks. */
  tasks?: Tasks;
  /** What a modern client can do. A legacy client has none. */
  capabilities?: object;
  /** What a modern server is told that the client can do. */
  declared?: object;
  /** Set when a modern client asked for log messages. */
  leastSeverity?: number;
  /** Sends a message to the client, ahead of this request's answer. */
  notify?: Notify;
  /** Set when the client asked for progress. Takes `progress`, and perhaps `total` and `message`. */
  progress?: (params: Params) => void;
  /** Used in place of `signal` when a call is forwarded, because making a signal costs more than the forwarding. */
  onCancel?: (reason: unknown) => void;
  /** Told of each source that the call reaches. */
  onRouted?: (source: Source, call: Call) => void;
  /** Where a tool call leads, and what is sent there. With `refusal` it was not sent: a rule forbids it, or no source has it. */
  target?: { source?: Pick<Source, "name" | "project">; params: Params; refusal?: "refused" | "unknown" };
  #controller?: AbortController;

  /** Aborts when the client cancels or leaves. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.cancelled) this.#controller.abort();
    return this.#controller.signal;
  }

  cancel(reason?: unknown): void {
    if (this.cancelled) return;
    this.cancelled = true;
    this.onCancel?.(reason);
    this.#controller?.abort();
  }
}
