import type { IncomingMessage, ServerResponse } from "node:http";
import { failure, jsonOf, MAX_UNREAD_BYTES, type Message, RPC, textOf } from "../protocol/messages.ts";

/** An answer that is not a message of the protocol, such as 401. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers?: Record<string, string>;

  constructor(status: number, message: string, headers?: Record<string, string>) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export const sendJson = (response: ServerResponse, status: number, value: unknown, headers?: object): void =>
  sendBody(response, status, JSON.stringify(value), headers);

function sendBody(response: ServerResponse, status: number, body: string, headers?: object): void {
  // Neither end needs these on loopback, and writing and reading them is a twentieth of a call.
  response.sendDate = false;
  if (response.shouldKeepAlive && response.req.httpVersion === "1.1") response.removeHeader("connection");
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
    ...headers,
  });
  response.end(body);
}

export const pathOf = ({ url = "" }: IncomingMessage): string =>
  url.includes("?") ? url.slice(0, url.indexOf("?")) : url;

/** Uses the same format as the other errors of that path. */
export function sendRefusal(response: ServerResponse, { status, message, headers }: Refusal): void {
  const isMcp = pathOf(response.req) === "/mcp";
  const body = isMcp ? failure(null, { code: RPC.refused, message }) : { status: "error", error: message };
  sendJson(response, status, body, headers);
}

/** Writes to an event stream, which begins with the first thing that is written. */
function writeStream(response: ServerResponse, text: string): void {
  if (response.writableEnded || response.destroyed) return;
  if (!response.headersSent)
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
  response.write(text);
}

export const keepAlive = (response: ServerResponse): void => writeStream(response, ": waiting\n\n");

const event = (message: Message): string => `event: message\ndata: ${textOf(message)}\n\n`;

/** A client that is behind misses a notification, but never a request, which a server waits on. */
export function sendNotification(response: ServerResponse, message: Message): void {
  if (message.id !== undefined || response.writableLength < MAX_UNREAD_BYTES) writeStream(response, event(message));
}

/** Plain JSON is quickest, so an answer is a stream only if a notification was sent before it. */
export function sendAnswer(response: ServerResponse, status: number, answer: Message | Message[] | undefined): void {
  if (answer && !response.headersSent) {
    sendBody(response, status, jsonOf(answer));
    return;
  }
  writeStream(response, [answer ?? []].flat().map(event).join(""));
  response.end();
}
