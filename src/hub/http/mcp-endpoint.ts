import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { claimedRevision, LEGACY_REVISIONS, MODERN_REVISION, unsupportedRevision } from "../protocol/eras.ts";
import { decodeHeader } from "../protocol/headers.ts";
import { failure, isId, isMessage, type Message, NOT_JSON, parseMessage, RPC, RpcError } from "../protocol/messages.ts";
import { readBody } from "./guard.ts";
import { keepAlive, Refusal, sendAnswer, sendJson, sendNotification } from "./reply.ts";
import type { Conversation, OpenSession, Sessions } from "./sessions.ts";

const MODERN_STATUS = { [RPC.methodNotFound]: 404, [RPC.missingCapability]: 400, [RPC.unsupportedRevision]: 400 };

const expectsAnswer = (input: unknown): boolean =>
  Array.isArray(input) && input.length > 0
    ? input.some(expectsAnswer)
    : !isMessage(input) || (input.method !== undefined && input.id !== undefined);

/** A modern request repeats parts of its body in headers, and a proxy may have acted on those, so they must match. */
function headerFault(headers: IncomingHttpHeaders, { id, method, params }: Message): RpcError | undefined {
  const revision = claimedRevision(params);
  const stated = headers["mcp-protocol-version"] as string | undefined;
  if (!isId(id)) return undefined;
  if (revision === undefined && stated !== MODERN_REVISION) {
    const isKnown = stated === undefined || method === "initialize" || LEGACY_REVISIONS.includes(stated);
    return isKnown ? undefined : unsupportedRevision(stated);
  }
  const name =
    method === "resources/read"
      ? params?.uri
      : /^(tools\/call|prompts\/get)$/.test(method ?? "")
        ? params?.name
        : undefined;
  const differs = (header: string) => new RpcError(RPC.headerMismatch, `The ${header} header and the body disagree`);
  if (stated !== revision) return differs("MCP-Protocol-Version");
  if (headers["mcp-method"] !== method) return differs("Mcp-Method");
  return name === undefined || decodeHeader(String(headers["mcp-name"])) === name ? undefined : differs("Mcp-Name");
}

function sessionFor(
  sessions: Sessions,
  request: IncomingMessage,
  response: ServerResponse,
  method?: string,
): Conversation {
  if (method === "initialize") {
    const open = sessions.begin();
    response.setHeader("mcp-session-id", open.id);
    return open;
  }
  const id = request.headers["mcp-session-id"];
  if (typeof id === "string") return sessions.find(id);
  // With no session, each request stands alone, and closing the connection cancels it.
  const counted = method === "subscriptions/listen" ? sessions.begin() : undefined;
  const alone = counted ?? sessions.alone();
  response.on("close", () => (counted ? sessions.end(counted) : alone.session.close()));
  return alone;
}

async function post(sessions: Sessions, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!/^application\/json\b/i.test(request.headers["content-type"] ?? "")) {
    throw new Refusal(415, "The Content-Type must be application/json");
  }
  const input = parseMessage(await readBody(request));
  if (input === undefined) return sendJson(response, 400, NOT_JSON);
  const message = isMessage(input) ? input : undefined;
  const fault = message && headerFault(request.headers, message);
  if (fault) return sendJson(response, 400, failure(message.id ?? null, fault));

  const { session, unread } = sessionFor(sessions, request, response, message?.method);
  const answer = await session.receive(input, (notification) => sendNotification(response, notification));
  if (!answer && !expectsAnswer(input)) return void response.writeHead(202).end();
  if (!message) sendAnswer(response, Array.isArray(answer) ? 200 : 400, answer);
  else sendAnswer(response, statusOf(message, answer as Message | undefined), answer);
  unread.add(response);
}

function statusOf({ params }: Message, answer: Message | undefined): number {
  const code = claimedRevision(params) === undefined ? undefined : answer?.error?.code;
  return MODERN_STATUS[code ?? 0] ?? 200;
}

/** A client that opens a second stream has lost its first. */
function openStream(open: OpenSession, response: ServerResponse): void {
  open.stream?.end();
  open.stream = response;
  keepAlive(response);
  open.session.attach((message) => sendNotification(response, message));
  response.on("close", () => {
    open.usedAt = Date.now();
    if (open.stream === response) open.session.detach();
  });
}

/** Streamable HTTP, for every revision of the protocol. */
export function serveMcp(
  sessions: Sessions,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> | undefined {
  const { method, headers } = request;
  if (method === "POST") return post(sessions, request, response);
  const id = headers["mcp-session-id"];
  if (typeof id !== "string" || (method !== "GET" && method !== "DELETE")) {
    throw new Refusal(405, "Use POST, or GET or DELETE with an Mcp-Session-Id", { allow: "POST, GET, DELETE" });
  }
  if (method === "GET") openStream(sessions.find(id), response);
  else {
    sessions.end(sessions.find(id));
    response.writeHead(204).end();
  }
  return undefined;
}
