import type { Finding } from "../../findings/finding.ts";
import type { Tool } from "../../formats/types.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import type { Connection } from "../../mcp/connect.ts";
import type { Params } from "../protocol/messages.ts";

/** Takes what a server sends for a client. */
export interface Relay {
  /** Whether the server is waiting for a client's answer. */
  isAsking(): boolean;
  /** Whether a request with this method would be passed on. */
  takes(method: string): boolean;
  /** The server has used this id for a task that belongs to no agent. */
  forgetTask(taskId: unknown): void;
  notified(method: string, params: Params): void;
}

/** The parts of an `Upstream` that differ between an installed server and another hub. */
export interface UpstreamHooks {
  /** Throws a `FindingError`. */
  connect(): Promise<Connection>;
  /** Until there is a known list, prompts and resources are listed together with the tools. */
  hasKnownList(): boolean;
  /** Gets the lists as the server gives them. It gets the tools before any call is sent. */
  onListed(seen: Partial<KnownListing>, isAtStart?: boolean): void | Promise<void>;
  /** If true, a request is sent only after a recent list of what it names. */
  enforcesContract?: boolean;
  /** Throws unless the request may be sent. For a tool call, it gives the tool. */
  checkRequest?(method: string, params: Params): Tool | undefined;
  /** Puts the server's name into a finding. */
  explain(finding: Finding): Finding;
  relay: Relay;
  onStarted?(): void;
  onStartFailed?(cause: unknown): void;
  onRelistFailed?(cause: unknown): void;
}
