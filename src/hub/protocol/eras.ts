// Revisions up to 2025-11-25 ("legacy") open with a handshake. From 2026-07-28 ("modern"), each request stands alone.
import { version } from "../../../package.json";
import { isObject } from "../../formats/json-value.ts";
import type { Tool } from "../../formats/types.ts";
import { type Params, type Result, RPC, RpcError } from "./messages.ts";

export const MODERN_REVISION = "2026-07-28";
export const LEGACY_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
export const HUB_INFO = { name: "hive-mcp", version };

export const META = {
  revision: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscription: "io.modelcontextprotocol/subscriptionId",
  relatedTask: "io.modelcontextprotocol/related-task",
  /** The server that a question or a log message is from. */
  server: "hive-mcp/server",
  /** Tells apart one hub's modern clients, for the hub that it passes their requests to. */
  peer: "hive-mcp/peer",
} as const;

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
export const ALL_REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS];

export const claimedRevision = (params: Params | undefined): unknown => params?._meta?.[META.revision];

export const unsupportedRevision = (requested: unknown): RpcError =>
  new RpcError(RPC.unsupportedRevision, `Unsupported protocol version: ${requested}`, {
    supported: ALL_REVISIONS,
    requested,
  });

/** What a modern client can do, or undefined for a legacy request. */
export function modernCapabilities(params: Params): object | undefined {
  const revision = claimedRevision(params);
  if (revision === undefined) return undefined;
  if (revision !== MODERN_REVISION) throw unsupportedRevision(revision);
  const capabilities = params._meta?.[META.capabilities];
  if (isObject(capabilities)) return capabilities;
  throw missingMeta(META.capabilities);
}

export const missingMeta = (key: string): RpcError =>
  new RpcError(RPC.invalidParams, `The request's _meta has no ${key}`);

const BETWEEN_CLIENT_AND_HUB: string[] = [META.revision, META.capabilities, META.clientInfo, META.logLevel, META.peer];

/** A client's parameters as a server gets them, with the hub's own `_meta` keys in place of the client's. */
export function forwardedParams(given: Params, added?: Params["_meta"]): Params {
  if (given._meta === undefined && !added) return given;
  const kept = Object.entries(given._meta ?? {}).filter(([key]) => !BETWEEN_CLIENT_AND_HUB.includes(key));
  return { ...given, _meta: { ...Object.fromEntries(kept), ...added } };
}

export const modernEnvelope = (capabilities: object, logLevel?: string): Params["_meta"] => ({
  [META.revision]: MODERN_REVISION,
  [META.clientInfo]: HUB_INFO,
  [META.capabilities]: capabilities,
  ...(logLevel && { [META.logLevel]: logLevel }),
});

const CACHEABLE = /\/(list|read|discover)$/;

export function modernResult(method: string, result: Result): Result {
  const { resultType = "complete", ttlMs = 0 } = result;
  // What one agent is given depends on its token, so no cache may share it.
  const caching = resultType === "complete" && CACHEABLE.test(method) ? { ttlMs, cacheScope: "private" } : undefined;
  return { ...result, resultType, ...caching, _meta: { ...result._meta, [META.serverInfo]: HUB_INFO } };
}

export function legacyResult(result: Result): Result {
  if (result.resultType === undefined) return result;
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, _meta, ...plain } = result;
  const { [META.serverInfo]: _server, ...meta } = _meta ?? {};
  const { structuredContent } = plain;
  if (structuredContent !== undefined && !isObject(structuredContent)) {
    plain.structuredContent = { result: structuredContent };
  }
  return Object.keys(meta).length > 0 ? { ...plain, _meta: meta } : plain;
}

export const modernTool = ({ execution: _removed, ...tool }: Tool): Tool => tool as Tool;

/** A legacy client refuses a whole list for one output schema whose root is not an object. */
export const legacyTool = (tool: Tool): Tool =>
  tool.outputSchema && tool.outputSchema.type !== "object" ? { ...tool, outputSchema: undefined } : tool;
