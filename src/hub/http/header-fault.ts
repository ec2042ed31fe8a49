import type { IncomingHttpHeaders } from "node:http";
import { getOwnProperty, isObject } from "../../formats/json-value.ts";
import {
  claimedRevision,
  LEGACY_REVISIONS,
  META,
  MODERN_REVISION,
  missingMeta,
  unsupportedRevision,
} from "../protocol/eras.ts";
import { decodeHeader, wrongArgumentHeader } from "../protocol/headers.ts";
import { isId, type Message, RPC, RpcError } from "../protocol/messages.ts";
import type { View } from "../view.ts";

/** The parameter that `Mcp-Name` repeats. */
const NAMED_BY = {
  "tools/call": "name",
  "prompts/get": "name",
  "resources/read": "uri",
  "tasks/get": "taskId",
  "tasks/update": "taskId",
  "tasks/cancel": "taskId",
};

const differs = (header: string) => new RpcError(RPC.headerMismatch, `The ${header} header and the body disagree`);

/**
 * What makes a request a bad one for HTTP. A modern request repeats parts of its body in headers, and a proxy may have
 * acted on those, so they must match.
 */
export function headerFault(view: View, headers: IncomingHttpHeaders, message: Message): RpcError | undefined {
  const { id, method = "", params = {} } = message;
  const revision = claimedRevision(params);
  const stated = headers["mcp-protocol-version"] as string | undefined;
  if (!isId(id) || !method) return undefined;
  if (revision === undefined) {
    if (stated === MODERN_REVISION) return missingMeta(META.revision);
    const isKnown = stated === undefined || method === "initialize" || LEGACY_REVISIONS.includes(stated);
    return isKnown ? undefined : unsupportedRevision(stated);
  }
  if (stated !== revision) return differs("MCP-Protocol-Version");
  if (revision === MODERN_REVISION && !isObject(params._meta?.[META.capabilities]))
    return missingMeta(META.capabilities);
  if (headers["mcp-method"] !== method) return differs("Mcp-Method");
  const key = getOwnProperty(NAMED_BY, method);
  if (key && params[key] !== undefined && decodeHeader(headers["mcp-name"]) !== params[key]) return differs("Mcp-Name");
  const tool = method === "tools/call" ? view.table.tools.get(params.name as string)?.tool : undefined;
  const wrong = tool && wrongArgumentHeader(tool.inputSchema, params.arguments, headers);
  return wrong ? differs(wrong) : undefined;
}
