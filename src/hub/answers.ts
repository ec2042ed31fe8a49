import { error, FindingError } from "../findings/finding.ts";
import { formatFindings } from "../findings/print.ts";
import { findingsIn } from "./log.ts";
import {
  HUB_INFO,
  LEGACY_REVISIONS,
  legacyResult,
  legacyTool,
  MODERN_REVISION,
  modernResult,
  modernTool,
} from "./protocol/eras.ts";
import { failure, type Id, type Message, type Params, type Result, RPC, RpcError } from "./protocol/messages.ts";
import type { ListName } from "./source.ts";
import type { View } from "./view.ts";

/** Servers come and go, so the hub declares all that any of them may bring. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
};

export const initializeResult = (view: View, { protocolVersion }: Params): Result => ({
  protocolVersion: LEGACY_REVISIONS.find((revision) => revision === protocolVersion) ?? LEGACY_REVISIONS[0],
  capabilities: { ...CAPABILITIES, logging: {} },
  serverInfo: HUB_INFO,
  instructions: view.table.instructions,
});

export const discoverResult = (view: View): Result => ({
  supportedVersions: [MODERN_REVISION],
  capabilities: CAPABILITIES,
  instructions: view.table.instructions,
});

/** Always one page, since some clients read no other. */
export async function listResult(view: View, list: ListName, isModern: boolean): Promise<Result> {
  await view.prepare(list);
  const { lists } = view.table;
  return { [list]: list === "tools" ? lists.tools.map(isModern ? modernTool : legacyTool) : lists[list] };
}

export function resultMessage(id: Id, method: string, result: Result, isModern: boolean): Message {
  if (isModern) return { jsonrpc: "2.0", id, result: modernResult(method, result) };
  if (result.resultType !== "input_required") return { jsonrpc: "2.0", id, result: legacyResult(result) };
  const finding = error("HUB_INPUT_UNSUPPORTED", {
    what: "The server needs more input before it answers",
    why: `The hub passes such a question only to a client that speaks revision ${MODERN_REVISION}.`,
    fix: "Use such a client, or connect this one to the server directly.",
  });
  return failureMessage(id, method, new FindingError(finding), false);
}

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
