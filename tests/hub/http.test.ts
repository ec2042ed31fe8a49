import { once } from "node:events";
import { chmodSync, statSync } from "node:fs";
import { Agent, request as httpRequest } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { isRunning } from "../support/servers/index.ts";
import {
  agentFolder,
  aMinuteLater,
  CLIENTS,
  eventually,
  fixture,
  homeWith,
  httpHub,
  MOVABLE_CLOCK,
  request,
  spawnHub,
} from "./support.ts";

const INITIALIZE = request(1, "initialize", { protocolVersion: "2025-11-25" });

/** Node's own client, since `fetch` sets `Host` itself. */
function send(hub, options = {}) {
  const { path = "/mcp", method = "POST", token = hub.owner, headers = {}, body, agent = false } = options;
  const all = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers };
  return new Promise((resolve, reject) => {
    const outgoing = httpRequest(new URL(path, hub.url), { method, headers: all, agent }, async (response) => {
      const answer = await text(response);
      resolve({
        status: response.statusCode,
        headers: response.headers,
        reusedSocket: outgoing.reusedSocket,
        json: answer ? JSON.parse(answer) : undefined,
      });
    });
    outgoing.on("error", reject).end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

describe("one hub for many agents", () => {
  const servers = {
    shared: fixture("shared", ["info", "progress", "slow"]),
    vault: fixture("vault", ["open"], {
      config: { prompts: [{ name: "p" }], resources: [{ name: "r", uri: "vault://r" }] },
    }),
  };
  let home;
  let hub;
  let narrow;
  let wide;
  beforeAll(async () => {
    home = homeWith(Object.values(servers));
    hub = await httpHub(home);
    narrow = await hub.tokenFor(agentFolder({ include: ["shared"] }));
    wide = await hub.tokenFor(agentFolder({ profile: "all" }));
  });

  test("they share one process, and each gets only its own progress", async () => {
    const agents = await Promise.all(
      CLIENTS.flatMap((kind) => [narrow, wide].map((token) => hub.connect({ kind, token }))),
    );
    const totals = await Promise.all(
      agents.map(async (agent, position) => {
        const seen = new Set();
        await agent.call("progress", { steps: 3 + position }, { onprogress: ({ total }) => seen.add(total) });
        return [...seen];
      }),
    );
    expect(totals).toEqual([[3], [4], [5], [6], [7], [8]]);
    expect(servers.shared.pids()).toHaveLength(1);
  });

  test.each(CLIENTS)("%s reaches nothing outside its selection", async (kind) => {
    const agent = await hub.connect({ kind, token: narrow });
    expect(await (await hub.connect({ kind, token: wide })).text("open")).toBe("open called");
    expect(await agent.names()).toEqual(["info", "progress", "slow"]);
    await expect(agent.call("open")).rejects.toThrow(/MCP_TOOL_NOT_FOUND/);
    await expect(agent.client.getPrompt({ name: "p" })).rejects.toThrow(/no prompt/);
    await expect(agent.client.readResource({ uri: "vault://r" })).rejects.toThrow(/no resource/);
  });

  test("an agent's token fits no other folder, no other's session and no other path", async () => {
    const mixed = `${wide.split(".")[0]}.${narrow.split(".")[1]}`;
    expect((await send(hub, { token: mixed, body: INITIALIZE })).status).toBe(401);
    const headers = {
      "mcp-session-id": (await send(hub, { token: wide, body: INITIALIZE })).headers["mcp-session-id"],
    };
    expect((await send(hub, { token: narrow, headers, body: request(2, "tools/list") })).status).toBe(404);
    expect((await send(hub, { token: wide, headers, body: request(2, "tools/list") })).status).toBe(200);
    expect((await send(hub, { token: narrow, path: "/api/v1/skills", method: "GET" })).status).toBe(403);
  });

  test("each request on one connection is judged by its own token", async () => {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    const seen = [];
    for (const token of [wide, narrow, "0".repeat(64), "", wide]) {
      const { status, json, reusedSocket } = await send(hub, { agent, token, body: request(1, "tools/list") });
      seen.push(`${status} ${json.result?.tools.length} ${reusedSocket}`);
    }
    agent.destroy();
    expect(seen).toEqual(["200 4 false", "200 3 true", "401 undefined true", "401 undefined true", "200 4 true"]);
  });

  test("one agent cannot cancel another's call that has the same id", async () => {
    const running = send(hub, {
      token: wide,
      body: request(7, "tools/call", { name: "slow", arguments: { ms: 500 } }),
    });
    const body = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 7 } };
    expect((await send(hub, { token: narrow, body })).status).toBe(202);
    expect((await running).json.result.content[0].text).toBe("done");
  });

  const modern = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const modernHeaders = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "info" };
  test("a call that is refused for its headers is in the call log", async () => {
    await send(hub, { headers: modernHeaders, body: request(1, "tools/call", { name: "open", _meta: modern }) });
    await eventually(async () =>
      expect((await home.json(["log", "vault"])).calls.at(-1)).toMatchObject({
        tool: "open",
        outcome: "error",
        code: -32020,
      }),
    );
  });

  test.each([
    ["no token", { token: "" }, 401],
    ["a wrong token", { token: "0".repeat(64) }, 401],
    ["another site's name as the host", { headers: { host: "rebound.example" } }, 403],
    ["another origin", { headers: { origin: "https://site.example" } }, 403],
    ["another local origin", { headers: { origin: "http://localhost:1" } }, 403],
    ["a form", { headers: { "content-type": "text/plain" } }, 415],
    ["a body that is not JSON", { body: "{" }, 400],
    ["JSON that is no message", { body: "[]" }, 400],
    ["a body that declares itself too large", { headers: { "content-length": 17_000_000 }, body: "{" }, 413],
    [
      "a revision that it does not know",
      { headers: { "mcp-protocol-version": "1999-01-01" }, body: request(1, "ping") },
      400,
    ],
    [
      "headers that name another tool",
      { headers: modernHeaders, body: request(1, "tools/call", { name: "slow", _meta: modern }) },
      400,
    ],
    ["a stream with no session", { method: "GET", body: "" }, 405],
    ["an unknown session", { headers: { "mcp-session-id": "none" }, body: request(1, "ping") }, 404],
  ])("it refuses %s", async (_, options, status) => {
    expect(await send(hub, { body: INITIALIZE, ...options })).toMatchObject({
      status,
      json: { error: { message: expect.any(String) } },
    });
  });

  test("it refuses a body that grows past the limit", async () => {
    const headers = { "transfer-encoding": "chunked", connection: "keep-alive" };
    expect((await send(hub, { headers, body: " ".repeat(17_000_000) })).status).toBe(413);
  });

  test("/health needs no token and tells nothing of the servers", async () => {
    const { json } = await send(hub, { path: "/health", method: "GET", token: "" });
    expect(json).toEqual({ status: "ok", name: "hive-mcp", version: expect.any(String), id: hub.id });
  });

  test("it listens on loopback, and keeps its token private and out of the log", () => {
    expect(hub.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    expect(statSync(hub.log("listening")[0].token_file).mode & 0o777).toBe(0o600);
    expect(JSON.stringify(hub.log())).not.toContain(hub.owner);
  });

  test("a second hub on the port says what to do", async () => {
    const { exitCode, stderr } = await home.run(["serve", "--http", new URL(hub.url).port]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("HUB_LISTEN_FAILED")]);
  });

  test("only the agents whose list changes are told", async () => {
    const [untouched, touched] = await Promise.all([narrow, wide].map((token) => hub.connect({ token })));
    await home.run(["disable", "vault"]);
    await eventually(() => expect(touched.heard("tools/list_changed")).toHaveLength(1));
    await untouched.client.ping();
    expect(untouched.heard("list_changed")).toEqual([]);
  });
});

test("a server lives while an agent that has called it is connected, and stops when it is idle", async () => {
  const [kept, passing] = [fixture("kept", ["info"]), fixture("passing")];
  const hub = await httpHub(homeWith([kept, passing]), ["--idle-timeout", "1"]);
  const [first, second] = await Promise.all([hub.connect(), hub.connect()]);
  await first.call("info");
  const { pid } = await second.json("info");
  await second.call("info");
  await first.client.close();
  await send(hub, { body: request(1, "tools/call", { name: "echo" }) });
  await eventually(() => expect(passing.pids().filter(isRunning)).toEqual([]));
  expect(isRunning(pid)).toBe(true);
  await second.client.close();
  await eventually(() => expect(isRunning(pid)).toBe(false));
  expect((await (await hub.connect()).json("info")).pid).not.toBe(pid);
});

test("sessions are limited for each token, and one that is ended or abandoned makes room", async () => {
  const hub = await httpHub(homeWith([]), ["--max-sessions", "2"], MOVABLE_CLOCK);
  const begin = (token) => send(hub, { token, body: INITIALIZE });
  const answers = [await begin(), await begin(), await begin(), await begin(await hub.tokenFor(agentFolder({})))];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
  await send(hub, { method: "DELETE", headers: { "mcp-session-id": answers[0].headers["mcp-session-id"] } });
  expect([(await begin()).status, (await begin()).status]).toEqual([200, 429]);
  await aMinuteLater(hub);
  expect((await begin()).status).toBe(200);
});

test("a token that others can read is refused", async () => {
  const home = homeWith([]);
  const tokens = await Promise.all([1, 2, 3].map(async () => (await home.run(["token"])).stdout));
  expect(new Set(tokens).size).toBe(1);
  chmodSync(join(home.state, "hub", "token"), 0o644);
  expect((await home.run(["serve", "--http", "0"])).stderr).toContain("HUB_TOKEN_UNSAFE");
});

test("a person who starts the hub is told its address, its token and its page", async () => {
  const home = homeWith([]);
  const { child } = spawnHub(home, ["--http", "0"]);
  const text = String(await once(child.stdout, "data"));
  expect(text).toMatch(/(http:\/\/127\.0\.0\.1:\d+)\/mcp\n.*`hive-mcp token`.*\n.*\1\/docs/);
  expect(text).toContain(join(home.state, "hub", "token"));
});
