import { randomUUID } from "node:crypto";
import { type Feature, featuresOf } from "../../contract/variants.ts";
import { getOwnProperty, isObject } from "../../formats/json-value.ts";
import { MINUTE_MS } from "../../formats/time.ts";
import type { Call } from "../call.ts";
import type { Params, Result } from "../protocol/messages.ts";

/** A server's own request, which only a client can answer. */
export interface Question {
  method: string;
  params?: Params;
}

export interface Asking {
  /** The call during which the server asks, if one is running. */
  call?: Call;
  /** Aborts when the answer is no longer wanted. */
  signal: AbortSignal;
  progress?(report: Params): void;
}

/** How long a person gets to answer. `--call-timeout` does not run meanwhile. */
export const ANSWER_TIMEOUT_MS = 30 * MINUTE_MS;

const CAPABILITY_OF = {
  "elicitation/create": "elicitation",
  "roots/list": "roots",
  "sampling/createMessage": "sampling",
};

export const canAnswer = (features: readonly string[], method: unknown): boolean =>
  features.includes(getOwnProperty(CAPABILITY_OF, String(method)) ?? "");

/** Of a client's capabilities, those that let a server ask something. */
export const answeringCapabilities = (declared: unknown): Record<string, object> =>
  Object.fromEntries(
    Object.values(CAPABILITY_OF).flatMap((name) =>
      isObject(declared) && isObject(declared[name]) ? [[name, declared[name]]] : [],
    ),
  );

/** One client, as the servers see it: what it can answer, and the way to reach it. */
export abstract class Peer {
  abstract readonly isModern: boolean;
  capabilities: Record<string, object> = {};
  features: Feature[] = [];
  /** The connections that only this client uses. */
  readonly connections = new Set<{ rootsChanged(): void; peerLeft(): void }>();
  /** The least log level of a session, which gets no log messages before it has initialized. */
  leastSeverity = Number.POSITIVE_INFINITY;
  #id?: string;

  get id(): string {
    this.#id ??= randomUUID();
    return this.#id;
  }

  declare(capabilities: unknown): void {
    this.capabilities = answeringCapabilities(capabilities);
    this.features = featuresOf(this.capabilities);
  }

  /** Whether the client has asked for log messages. */
  abstract wantsLogs(call?: Call): boolean;

  canBeAskedIn(_call: Call): boolean {
    return true;
  }

  /** Rejects with the client's `RpcError`. */
  abstract ask(question: Question, asking: Asking): Promise<Result>;

  /** Passes on a server's notification. `calls` are this client's running calls to that server, the oldest first. */
  abstract tell(method: string, params: Params, calls: Call[]): void;

  close(): void {
    for (const connection of this.connections) connection.peerLeft();
  }
}
