// Plain clients, so that what is measured is the other end.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import type { Tool } from "../src/formats/types.ts";
import { cleanEnvironment, type Run } from "./measure.ts";

export interface Peer {
  ask(method: string, params?: object): Promise<{ tools: Tool[]; instructions?: string; content?: { text: string }[] }>;
  tell(method: string): Promise<unknown>;
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  stop(): Promise<unknown>;
}

export function start({ argv: [command = "", ...args], env }: Run): Started {
  const child = spawn(command, args, { env: { ...cleanEnvironment, ...env } });
  const exited = once(child, "exit");
  child.stderr.resume();
  return {
    child,
    stop() {
      child.kill();
      return exited;
    },
  };
}

export function overStdio({ child }: Started): Peer {
  const waiting = new Map<number, (result: never) => void>();
  let lastId = 0;
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input: child.stdout }).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    waiting.get(id)?.(result as never);
    waiting.delete(id);
  });
  return {
    ask: (method, params) =>
      new Promise((resolve) => {
        waiting.set(++lastId, resolve);
        send({ id: lastId, method, params });
      }),
    tell: async (method) => send({ method }),
  };
}

export function overHttp(port: number, token: string): Peer & { headers: Record<string, string> } {
  const agent = new Agent({ keepAlive: true });
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    authorization: `Bearer ${token}`,
  };
  let lastId = 0;
  const post = (message: object) =>
    new Promise<string>((resolve, reject) => {
      const outgoing = request(
        { host: "127.0.0.1", port, path: "/mcp", method: "POST", agent, headers },
        (response) => {
          const session = response.headers["mcp-session-id"];
          if (session) headers["mcp-session-id"] = String(session);
          let body = "";
          response.setEncoding("utf8").on("data", (part) => {
            body += part;
          });
          response.on("end", () => resolve(body));
        },
      );
      outgoing.on("error", reject).end(JSON.stringify({ jsonrpc: "2.0", ...message }));
    });
  return {
    headers,
    async ask(method, params) {
      const body = await post({ id: ++lastId, method, params });
      return JSON.parse(body.startsWith("{") ? body : body.slice(body.lastIndexOf("data: {") + "data: ".length)).result;
    },
    tell: (method) => post({ method }),
  };
}

/** Shakes hands and lists the tools. */
export async function greet(peer: Peer): Promise<{ tools: Tool[]; instructions?: string }> {
  const clientInfo = { name: "bench", version: "1.0.0" };
  const { instructions } = await peer.ask("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo,
  });
  await peer.tell("notifications/initialized");
  return { tools: (await peer.ask("tools/list")).tools, instructions };
}
