import { formatFindings } from "../findings/print.ts";
import { findingsIn } from "./log.ts";
import type { Peer } from "./peers/peer.ts";
import {
  ALL_REVISIONS,
  HUB_INFO,
  LEGACY_REVISIONS,
  legacyResult,
  legacyTool,
  modernResult,
  modernTool,
  TASKS_EXTENSION,
} from "./protocol/eras.ts";
import { failure, type Id, type Message, type Params, type Result, RPC, RpcError } from "./protocol/messages.ts";
import type { ListName } from "./source.ts";
import { toolsFor } from "./table.ts";
import type { View } from "./view.ts";

/** Servers come and go, so the hub declares all that any of them may bring. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

export const initializeResult = (view: View, { protocolVersion }: Params): Result => ({
  protocolVersion: LEGACY_REVISIONS.find((revision) => revision === protocolVersion) ?? LEGACY_REVISIONS[0],
  capabilities: { ...CAPABILITIES, tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } },
  serverInfo: HUB_INFO,
  instructions: view.table.instructions,
});

export const discoverResult = (view: View): Result => ({
  supportedVersions: ALL_REVISIONS,
  capabilities: { ...CAPABILITIES, extensions: { [TASKS_EXTENSION]: {} } },
  instructions: view.table.instructions,
});

/** Always one page, since some clients read no other. */
export async function listResult(view: View, list: ListName, peer: Peer): Promise<Result> {
  await view.prepare(list, peer);
  if (list !== "tools") return { [list]: view.table.lists[list] };
  return { tools: toolsFor(view.table, peer).map(peer.isModern ? modernTool : legacyTool) };
}

export const resultMessage = (id: Id, method: string, result: Result, isModern: boolean): Message => ({
  jsonrpc: "2.0",
  id,
  result: isModern ? modernResult(method, result) : legacyResult(result),
});

/** A tool's failure is a result, so that the model reads what to do about it. */
export function failureMessage(id: Id, method: string, cause: unknown, isModern: boolean): Message {
  if (cause instanceof RpcError) {
    const code = isModern && cause.code === RPC.resourceNotFound ? RPC.invalidParams : cause.code;
    return failure(id, { code, message: cause.message, data: cause.data });
  }
  const findings = findingsIn(cause);
  const text = formatFindings(findings);
  if (method !== "tools/call") return failure(id, { code: RPC.internalError, message: text, data: { findings } });
  const result = { content: [{ type: "text", text }], isError: true, _meta: { "hive-mcp/findings": findings } };
  return resultMessage(id, method, result, isModern);
}
