import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { error, FindingError, messageOf } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import type { Hub } from "../hub.ts";
import { InFlight } from "../in-flight.ts";
import { findingsIn } from "../log.ts";
import { HUB_INFO } from "../protocol/eras.ts";
import type { View } from "../view.ts";
import { identify, refuseOtherSites, unauthorized } from "./guard.ts";
import { serveMcp } from "./mcp-endpoint.ts";
import { keepAlive, pathOf, Refusal, sendJson, sendRefusal } from "./reply.ts";
import { Sessions } from "./sessions.ts";
import { ownerToken } from "./tokens.ts";

/** Clients and proxies drop a response that stays silent for long. */
const KEEP_ALIVE_MS = 15_000;

export interface HttpOptions {
  /** 0 picks a free one. */
  port: number;
  maxSessions: number;
  /** Answers every path but `/mcp` and `/health`, for the owner's token alone. It limits its own bodies. */
  routes: Pick<Hono, "fetch">;
}

interface HttpHub {
  /** Identifies this run, since an earlier hub may have used the same port. */
  id: string;
  url: string;
  /** Takes no more connections. */
  close(): void;
}

/** `own` is what the owner's token gets. An agent's token gets the selection in the folder that it names. */
export async function serveHttp(hub: Hub, own: View, { port, maxSessions, routes }: HttpOptions): Promise<HttpHub> {
  const id = randomBytes(4).toString("hex");
  const owner = ownerToken();
  const answerRoute = getRequestListener(routes.fetch, { overrideGlobalObjects: false });
  const agents = new Map<string | undefined, Sessions | Promise<Sessions>>([
    [undefined, new Sessions(own, maxSessions)],
  ]);
  /** Each open response, and whether it was open at the last round of keep-alives. */
  const waiting = new InFlight<number, { response: ServerResponse; isOld: boolean }>();
  let requestCount = 0;

  function admit(agent: string): Promise<Sessions> {
    const admitted = hub.viewFor(agent).then((view) => new Sessions(view, maxSessions));
    agents.set(agent, admitted);
    admitted.then(
      (sessions) => agents.set(agent, sessions),
      () => agents.delete(agent),
    );
    return admitted;
  }

  function answer(request: IncomingMessage, response: ServerResponse): Promise<void> | void {
    refuseOtherSites(request);
    const path = pathOf(request);
    if (path === "/health") return sendJson(response, 200, { status: "ok", ...HUB_INFO, id });
    const bearer = identify(owner, request);
    if (!bearer) throw unauthorized(path === "/mcp" ? "Bearer" : "Basic");
    if (path === "/mcp") {
      const serial = ++requestCount;
      waiting.set(serial, { response, isOld: false });
      response.on("close", () => waiting.take(serial));
      const sessions = agents.get(bearer.agent) ?? admit(bearer.agent as string);
      const serve = (admitted: Sessions) => serveMcp(admitted, request, response);
      return sessions instanceof Sessions ? serve(sessions) : sessions.then(serve);
    }
    if (bearer.agent !== undefined) throw new Refusal(403, "An agent's token is for /mcp alone");
    void answerRoute(request, response);
  }

  // Only the client closes an idle connection, so it never sends a call on one that is being closed.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    try {
      await answer(request, response);
    } catch (cause) {
      if (response.headersSent) response.destroy();
      else
        sendRefusal(response, cause instanceof Refusal ? cause : new Refusal(500, formatFindings(findingsIn(cause))));
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause) => {
    throw new FindingError(
      error("HUB_LISTEN_FAILED", {
        what: `The hub cannot listen on port ${port} (${messageOf(cause)})`,
        why: "Another program may have the port.",
        fix: "Choose another, or give --http 0 for a free one.",
      }),
    );
  });
  setInterval(() => {
    for (const [, open] of waiting) {
      if (open.isOld && open.response.req.complete) keepAlive(open.response);
      open.isOld = true;
    }
  }, KEEP_ALIVE_MS).unref();
  return { id, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`, close: () => server.close() };
}
