import type { AnyList } from "../contract/extras.ts";
import type { Tool } from "../formats/types.ts";
import type { Call } from "./call.ts";
import type { Log } from "./log.ts";
import type { Peer } from "./peers/peer.ts";
import type { Params, Result } from "./protocol/messages.ts";

type Named = { name: string; [key: string]: unknown };

export interface Lists {
  tools: Tool[];
  prompts: Named[];
  resources: (Named & { uri: string })[];
  resourceTemplates: (Named & { uriTemplate: string })[];
}

export type ListName = keyof Lists;

export const LIST_METHODS = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
} as const;

export const LIST_NAMES = Object.keys(LIST_METHODS) as ListName[];

export interface Offer extends Partial<Lists> {
  instructions?: string;
  /** The names that must not be listed. A request for one still goes to the source, which says why. */
  withheld?: Partial<Record<AnyList, ReadonlySet<string>>>;
  /** Set when clients get different tools. `tools` then has every name that any client gets. */
  toolsFor?(peer: Peer): Tool[];
  /** It has not given a list yet, so it may have any tool. */
  isUnknown?: boolean;
}

export type SourceMethod = "tools/call" | "prompts/get" | "resources/read" | "completion/complete";

/** Whatever the hub serves: an installed server, the catalog, another hub, the skills. */
export interface Source {
  name: string;
  /** The project's folder, for a project's own server. */
  project?: string;
  /** What it has now. This answers at once, and starts nothing. */
  offer(): Offer;
  /**
   * Answers for something that it offers, under its own name for it. An `RpcError` reaches the client as it is,
   * and a `FindingError` as a failed call.
   */
  request(method: SourceMethod, params: Params, call: Call): Promise<Result>;
  /** A list waits a short time for this, so that a source can find out what it has. */
  prepare?(list: ListName, peer?: Peer): Promise<unknown> | undefined;
  /** Keeps it running for this client until the returned function is called. */
  retain?(peer: Peer): () => void;
  /** Reports updates of a resource, and of those under it, until the returned function is called. */
  subscribe?(uri: string, updated: (uri: string) => void, peer: Peer): Promise<() => void>;
  close?(): Promise<void> | void;
}

/** What the hub gives a source. */
export interface SourceContext {
  /** Says that `offer` may have changed. Only the clients whose lists really differ are notified. */
  changed(): void;
  log: Log;
  /** Takes the log messages that no client has caused. Set only where the hub has one client. */
  passLog?: (message: Params) => void;
}
