import type { Params } from "./protocol/messages.ts";
import type { Source } from "./source.ts";

/** One request on its way through the hub. */
export class Call {
  cancelled = false;
  /** What a modern client can do. A legacy client has none. */
  capabilities?: object;
  /** Set when the client asked for progress. Takes `progress`, and perhaps `total` and `message`. */
  progress?: (params: Params) => void;
  /** Used in place of `signal` when a call is forwarded, because making a signal costs more than the forwarding. */
  onCancel?: (reason: unknown) => void;
  /** Told of each source that the call reaches. */
  onRouted?: (source: Source) => void;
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
