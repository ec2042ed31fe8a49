import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { MAX_REQUEST_BYTES, TOO_LARGE } from "../protocol/messages.ts";
import { Refusal } from "./reply.ts";
import { type Bearer, bearerOf } from "./tokens.ts";

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** A web page can send requests to a loopback port, so requests with another host or origin are refused. */
export function refuseOtherSites({ headers: { host = "", origin } }: IncomingMessage): void {
  if (!LOOPBACK_HOST.test(host)) throw new Refusal(403, "The Host header must name 127.0.0.1 or localhost");
  if (origin !== undefined && origin !== `http://${host}`) throw new Refusal(403, "Other origins may not call the hub");
}

/** A browser cannot send a bearer token, so the token also serves as the password for any user name. */
function tokenIn(authorization: string): string {
  const [scheme = "", value = ""] = authorization.split(/ +/);
  if (/^basic$/i.test(scheme))
    return Buffer.from(value, "base64")
      .toString()
      .replace(/^[^:]*:/, "");
  return /^bearer$/i.test(scheme) ? value : "";
}

/** A client sends one token again and again on its connection, and checking an agent's takes a signature. */
const lastOnConnection = new WeakMap<Socket, { authorization: string; bearer: Bearer | undefined }>();

export function identify(owner: string, { socket, headers: { authorization = "" } }: IncomingMessage) {
  const last = lastOnConnection.get(socket);
  if (last?.authorization === authorization) return last.bearer;
  const bearer = bearerOf(owner, tokenIn(authorization));
  lastOnConnection.set(socket, { authorization, bearer });
  return bearer;
}

export function unauthorized(scheme: "Bearer" | "Basic"): Refusal {
  const inBrowser = scheme === "Basic" ? ". In a browser, give any user name and the token as the password" : "";
  const message = `Send "Authorization: Bearer TOKEN", with the token that \`hive-mcp token\` prints${inBrowser}`;
  return new Refusal(401, message, { "www-authenticate": `${scheme} realm="hive-mcp"` });
}

export function readBody(request: IncomingMessage): Promise<string> {
  if (Number(request.headers["content-length"]) > MAX_REQUEST_BYTES) throw new Refusal(413, TOO_LARGE);
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_REQUEST_BYTES) chunks.push(chunk);
      else reject(new Refusal(413, TOO_LARGE));
    });
    request.on("end", () => resolve(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
    request.on("error", () => reject(new Refusal(400, "The request was cut short")));
  });
}
