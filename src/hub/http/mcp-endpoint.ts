import type { IncomingMessage, ServerResponse } from "node:http";
import { Call } from "../call.ts";
import { claimedRevision } from "../protocol/eras.ts";
import {
  failure,
  isMessage,
  type Message,
  NOT_JSON,
  parseMessage,
  RPC,
  type RpcError,
  textOf,
} from "../protocol/messages.ts";
import { readBody } from "./guard.ts";
import { headerFault } from "./header-fault.ts";
import { keepAlive, Refusal, sendAnswer, sendJson, sendNotification } from "./reply.ts";
import type { Conversation, OpenSession, Sessions } from "./sessions.ts";

const MODERN_STATUS = { [RPC.methodNotFound]: 404, [RPC.missingCapability]: 400, [RPC.unsupportedRevision]: 400 };

const expectsAnswer = (input: unknown): boolean =>
  Array.isArray(input) && input.length > 0
    ? input.some(expectsAnswer)
    : !isMessage(input) || (input.method !== undefined && input.id !== undefined);

function sessionFor(
  sessions: Sessions,
  request: IncomingMessage,
  response: ServerResponse,
  { method, params }: Partial<Message> = {},
): Conversation {
  if (method === "initialize" && claimedRevision(params) === undefined) {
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
  const fault = message && headerFault(sessions.view, request.headers, message);
  if (fault) return refuse(sessions, response, message, fault);

  const { session, unread } = sessionFor(sessions, request, response, message);
  const notify = (notification: Message) => sendNotification(response, notification);
  session.receive(input, notify, (answer) => {
    if (!answer && !expectsAnswer(input)) return void response.writeHead(202).end();
    if (!message) sendAnswer(response, Array.isArray(answer) ? 200 : 400, answer);
    else sendAnswer(response, statusOf(message, answer as Message | undefined), answer);
    unread.add(response);
  });
}

/** No session sees this request, so a tool call gets its line in the log here. */
function refuse({ view }: Sessions, response: ServerResponse, { id, method, params = {} }: Message, cause: RpcError) {
  const answer = failure(id ?? null, cause);
  if (method === "tools/call") view.logCall?.(params, new Call())({ cause, bytes: Buffer.byteLength(textOf(answer)) });
  sendJson(response, 400, answer);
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
