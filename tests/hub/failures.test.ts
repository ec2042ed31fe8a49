import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { placeServers } from "../../bench/hub-setup.ts";
import { BIN } from "../support/cli.ts";
import { listen } from "../support/loopback.ts";
import { isRunning, listeningFixture } from "../support/servers/index.ts";
import {
  atEnd,
  eventually,
  fixture,
  homeWith,
  httpHub,
  remote,
  request,
  scripted,
  spawnHub,
  stdioHub,
  tool,
} from "./support.ts";

test("a server that cannot start is named, with its transport, its output and the fix, and no secret", async () => {
  const entry = { overrides: { env: { API_KEY: "s3cret-value" }, headers: {} } };
  const credentials = [{ id: "key", env_var: "NEEDED", description: "A key" }];
  const home = homeWith([
    fixture("broken", ["echo"], { entry, config: { exit: 3, stderr: "cannot use $ENV(API_KEY)" } }),
    fixture("keyless", ["keyed"], { fields: { credentials } }),
  ]);
  const hub = await stdioHub(home);
  const result = await hub.call("echo");
  expect(result.isError).toBe(true);
  expect(result.content[0].text).toMatchInlineSnapshot(`
    "error MCP_HEALTH_FAILED
      "broken" (stdio) exited with code 3 before it had answered. A client would get no tools.
      > cannot use ************
      Fix: Correct the error in the server's output above, then run: hive-mcp doctor broken"
  `);
  expect(await hub.text("keyed")).toMatch(
    /"keyless" \(stdio\) needs NEEDED[\s\S]*hive-mcp config keyless --set NEEDED=/,
  );
  await eventually(() => expect(home.installed().broken.last_health_status).toBe("unhealthy"));
  expect(JSON.stringify([result, hub.log()])).not.toContain("s3cret");
});

test.each(["stdio", "http", "sse", "unix"])(
  "a call that crashes a server on %s is not sent twice, and the next one works",
  async (transport) => {
    const server = fixture("a", ["crash", "echo"], { transport });
    const hub = await stdioHub(homeWith([server]));
    const failure = await hub.text("crash");
    expect(failure).toContain(`"a" (${transport}): The server exited with code 1`);
    expect(failure).toContain("The call may have run, so it was not sent again.");
    expect(server.pids()).toHaveLength(1);
    expect(await hub.text("echo", { text: "back" })).toBe("back");
    expect(server.pids()).toHaveLength(2);
  },
);

test("a call to a remote SSE server that goes away is answered", async () => {
  const far = await listeningFixture({ tools: ["crash"] }, "sse");
  atEnd(far.stop);
  const hub = await stdioHub(
    homeWith([{ ...remote("far", far.url, { transport: "sse" }), known: { tools: [tool("crash")] } }]),
  );
  expect(await hub.text("crash")).toContain("HUB_CONNECTION_LOST");
  expect(await hub.text("crash")).toMatch(/"far" \(sse\).*refused/);
});

test("a call that a server refused for a forgotten session is sent again, and one that it dropped is not", async () => {
  const ran = [];
  let session = 0;
  const far = await listen(async (incoming, response) => {
    if (incoming.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(await textOf(incoming));
    const headers = { "content-type": "application/json", "mcp-session-id": String(session) };
    const answer = (result) => response.writeHead(200, headers).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    if (method === "initialize") {
      return answer({
        protocolVersion: "2025-11-25",
        capabilities: { tools: {} },
        serverInfo: { name: "far", version: "1" },
      });
    }
    if (incoming.headers["mcp-session-id"] !== String(session)) return response.writeHead(404).end();
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/list") return answer({ tools: [tool("pay"), tool("drop")] });
    ran.push(params.name);
    return params.name === "drop" ? response.destroy() : answer({ content: [{ type: "text", text: "paid" }] });
  });
  atEnd(far.close);
  const hub = await stdioHub(homeWith([remote("far", `${far.url}/mcp`)]));
  await eventually(async () => expect(await hub.names()).toContain("pay"));
  session++;
  expect(await hub.text("pay")).toBe("paid");
  expect(await hub.text("drop")).toContain("may have run");
  expect(ran).toEqual(["pay", "drop"]);
});

test("a server that hangs delays no other, and is replaced", async () => {
  const [stuck, fine] = [fixture("stuck", ["info"]), fixture("fine")];
  const hub = await stdioHub(homeWith([stuck, fine]), ["--call-timeout", "2"]);
  const { pid } = await hub.json("info");
  process.kill(pid, "SIGSTOP");
  const hanging = hub.text("info");
  await eventually(async () => expect(await hub.text("echo", { text: "fine" })).toBe("fine"));
  expect(await hanging).toMatch(/HUB_CALL_TIMEOUT\s+"stuck" \(stdio\)/);
  await eventually(async () => expect((await hub.json("info")).pid).not.toBe(pid));
  await eventually(() => expect(isRunning(pid)).toBe(false));
});

test("progress keeps a call alive past the time limit", async () => {
  const hub = await stdioHub(homeWith([fixture("a", ["progress"])]), ["--call-timeout", "2"]);
  expect(await hub.text("progress", { steps: 280 }, { onprogress() {} })).toBe("done");
});

test("a server that floods is stopped at the limit, and no other notices", async () => {
  const hub = await stdioHub(
    homeWith([fixture("loud", ["flood"], { config: { stderrBytes: 5_000_000 } }), fixture("fine")]),
  );
  const [flood, echo] = await Promise.all([
    hub.text("flood", { bytes: 70_000_000 }),
    hub.text("echo", { text: "fine" }),
  ]);
  expect(flood).toMatch(/"loud" \(stdio\).*the limit is/);
  expect(echo).toBe("fine");
  expect(await hub.text("flood", { bytes: 3_000_000 })).toHaveLength(3_000_000);
});

test("a server that sends messages without end holds up no other", async () => {
  const flood = `answer({ content: [] });
    for (let round = 0; ; round++) {
      send({ method: "notifications/tools/list_changed" });
      send({ method: "notifications/progress", params: { progressToken: id, progress: round } });
      if (!send({ id: round, method: "ping" })) await require("events").once(process.stdout, "drain");
    }`;
  const hub = await stdioHub(homeWith([scripted("loud", ["flood"], flood), fixture("fine")]));
  await hub.call("flood");
  for (let call = 0; call < 30; call++) expect(await hub.text("echo", { text: "fine" })).toBe("fine");
  expect(hub.heard("")).toEqual([]);
});

describe("a hub that is installed as its own server", () => {
  test("starts no endless line of hubs", async () => {
    const stdio = { command: "node", args: [BIN, "serve"] };
    const hub = await stdioHub(homeWith([fixture("a-hub", [], { known: false, fields: { stdio } }), fixture("b")]));
    await eventually(() => expect(hub.log("tool_shadowed")).toMatchObject([{ server: "b", winner: "a-hub" }]));
    expect(await hub.text("echo", { text: "fine" })).toBe("fine");
  });

  test("ends a call that goes in a circle", async () => {
    const home = homeWith([]);
    const hub = await httpHub(home);
    const entry = { overrides: { env: {}, headers: { authorization: `Bearer ${hub.owner}` } } };
    placeServers(home.state, [{ ...remote("itself", hub.url), entry, known: { tools: [tool("echo")] } }]);
    const agent = await hub.connect();
    await eventually(async () => expect(await agent.text("echo")).toContain("HUB_LOOP"));
  });
});

test("a call that is running when its server is disabled still gets its answer", async () => {
  const server = fixture("a", ["progress"]);
  const home = homeWith([server]);
  const hub = await stdioHub(home);
  const onprogress = ({ progress }) => progress === 1 && home.run(["disable", "a"]);
  expect(await hub.text("progress", { steps: 150 }, { onprogress })).toBe("done");
  await eventually(() => expect(server.pids().filter(isRunning)).toEqual([]));
});

describe("no process outlives the hub", () => {
  test.each(["end of input", "SIGTERM", "SIGKILL"])("after %s", async (how) => {
    const config = { stubborn: true, children: true };
    const servers = [
      fixture("a", ["echo"], { config }),
      fixture("b", ["info"], { config, transport: "unix" }),
      fixture("starting", ["never"], { config: { ...config, silent: true }, known: false }),
    ];
    const { child, exited } = spawnHub(homeWith(servers));
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
    });
    for (const name of ["echo", "info"])
      child.stdin.write(`${JSON.stringify(request(name, "tools/call", { name }))}\n`);
    const pids = () => servers.flatMap((server) => server.pids());
    await eventually(() => expect([pids().filter(isRunning).length, output.split("\n").length]).toEqual([9, 3]));
    if (how === "end of input") child.stdin.end();
    else child.kill(how);
    await exited;
    await eventually(() => expect(pids().filter(isRunning)).toEqual([]));
    if (how !== "SIGKILL") expect(existsSync(dirname(/\/[^"]+mcp\.sock/.exec(output)[0]))).toBe(false);
  });
});
