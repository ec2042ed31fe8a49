import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { listen } from "../support/loopback.ts";
import { eventually, homeWith, httpHub, remote, request, scripted, stdioHub } from "./support.ts";

describe("a server's log messages", () => {
  const talker = () =>
    scripted(
      "a",
      ["talk"],
      `for (let round = 0; round < params.arguments.rounds; round++)
        for (const level of ["info", "error"]) send({ method: "notifications/message", params: { level, data: { round } } });
      answer({ content: [] });`,
    );
  const logOf = (agent) => agent.heard("notifications/message").map(({ params }) => params);

  test("reach the one client of a stdio hub, from the level that it sets, and a flood is thinned", async () => {
    const hub = await stdioHub(homeWith([talker()]));
    await hub.call("talk", { rounds: 1 });
    await hub.client.setLoggingLevel("warning");
    await hub.call("talk", { rounds: 1 });
    expect(logOf(hub)).toMatchObject(
      ["info", "error", "error"].map((level) => ({ level, logger: "a", data: { round: 0 } })),
    );
    await expect(hub.client.setLoggingLevel("loud")).rejects.toMatchObject({ code: -32602 });
    await hub.call("talk", { rounds: 20_000 });
    expect(logOf(hub).length).toBeLessThan(10_000);
  });

  test("reach no agent once several have used the connection, since they may be about another's call", async () => {
    const hub = await httpHub(homeWith([talker()]));
    const agents = [await hub.connect(), await hub.connect()];
    await agents[0].call("talk", { rounds: 0 });
    await agents[1].call("talk", { rounds: 1 });
    for (const { client } of agents) await client.ping();
    expect(agents.flatMap(logOf)).toEqual([]);
  });
});

describe("a subscription", () => {
  const folders = (onSubscribe, onOther = "") => {
    const server = scripted(
      "a",
      ["touch"],
      `if (method === "resources/subscribe") return ${onSubscribe};
      ${onOther}
      for (const uri of params.arguments?.uris ?? []) send({ method: "notifications/resources/updated", params: { uri } });
      answer({ content: [], resources: [{ name: "docs", uri: "files://docs" }], resourceTemplates: [] });`,
      { capabilities: { tools: {}, resources: { subscribe: true } } },
    );
    return homeWith([{ ...server, known: { ...server.known, resources: [{ name: "docs", uri: "files://docs" }] } }]);
  };

  test("hears of the resources under its own, and of no other", async () => {
    const hub = await stdioHub(folders("answer({})"));
    await hub.client.subscribeResource({ uri: "files://docs" });
    await hub.call("touch", { uris: ["files://docs", "files://docs-old", "files://docs/a.md", "files://other"] });
    expect(hub.heard("resources/updated").map(({ params }) => params.uri)).toEqual([
      "files://docs",
      "files://docs/a.md",
    ]);
  });

  test("outlives its server's crash, with no further call", async () => {
    const hub = await stdioHub(
      folders(
        `answer({}), setTimeout(send, 50, { method: "notifications/resources/updated", params: { uri: "files://docs/" + process.pid } })`,
      ),
    );
    const uris = () => hub.heard("resources/updated").map(({ params }) => params.uri);
    await hub.client.subscribeResource({ uri: "files://docs" });
    await eventually(() => expect(uris()).toHaveLength(1));
    process.kill(Number(uris()[0].split("/").at(-1)), "SIGKILL");
    await eventually(() => expect(uris()).toHaveLength(3));
    expect(uris().slice(1).sort()).toEqual(["files://docs", expect.stringMatching(/docs\/\d+$/)]);
  });

  test("whose every read crashes its server is told of the gap once, and not without end", async () => {
    const hub = await stdioHub(folders("answer({})", 'if (method === "resources/read") process.exit(1);'));
    await hub.client.subscribeResource({ uri: "files://docs" });
    for (let round = 0; round < 3; round++)
      await expect(hub.client.readResource({ uri: "files://docs" })).rejects.toThrow("HUB_CONNECTION_LOST");
    expect(hub.heard("resources/updated")).toHaveLength(1);
  });

  test("is made again when a remote server has restarted, with no further call", async () => {
    const subscribed = [];
    let [session, stream] = ["first", undefined];
    const server = await listen(async (incoming, response) => {
      if ((incoming.headers["mcp-session-id"] ?? session) !== session) return response.writeHead(404).end();
      if (incoming.method === "GET") {
        stream = response.writeHead(200, { "content-type": "text/event-stream" });
        return stream.write(": open\n\n");
      }
      const { id, method, params } = incoming.method === "POST" ? await json(incoming) : {};
      if (id === undefined) return response.writeHead(202).end();
      if (method === "resources/subscribe") subscribed.push(session);
      const capabilities = { tools: {}, resources: { subscribe: true } };
      const lists = { tools: [], resources: [{ name: "docs", uri: "files://docs" }], resourceTemplates: [] };
      const result =
        method === "initialize" ? { ...params, capabilities, serverInfo: { name: "s", version: "1" } } : lists;
      response.writeHead(200, { "content-type": "application/json", "mcp-session-id": session });
      response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });
    onTestFinished(server.close);
    const hub = await stdioHub(homeWith([remote("a", `http://${server.host}/mcp`)]));
    await eventually(() => hub.client.subscribeResource({ uri: "files://docs" }));
    await eventually(() => expect(stream).toBeDefined());
    session = "second";
    stream.destroy();
    await eventually(() => expect(hub.heard("resources/updated")).toHaveLength(1));
    expect(subscribed).toEqual(["first", "second"]);
  });

  test("that ends its server names that server", async () => {
    const hub = await stdioHub(folders("process.exit(3)"));
    await expect(hub.client.subscribeResource({ uri: "files://docs" })).rejects.toThrow(
      /HUB_CONNECTION_LOST\s+"a" \(stdio\)/,
    );
  });
});

test("a piped call that outlasts the hub is told so", async () => {
  const input = JSON.stringify(request(1, "tools/call", { name: "hang" }));
  const { stdout } = await homeWith([scripted("a", ["hang"], "")]).run(["serve"], { input });
  expect(JSON.parse(stdout)).toMatchObject({ id: 1, error: { message: expect.stringContaining("Keep stdin open") } });
});
