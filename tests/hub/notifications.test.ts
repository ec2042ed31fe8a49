import { describe, expect, test } from "vitest";
import { eventually, homeWith, httpHub, request, scripted, stdioHub } from "./support.ts";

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
    expect(logOf(hub)).toEqual(["info", "error", "error"].map((level) => ({ level, logger: "a", data: { round: 0 } })));
    await expect(hub.client.setLoggingLevel("loud")).rejects.toMatchObject({ code: -32602 });
    await hub.call("talk", { rounds: 20_000 });
    expect(logOf(hub).length).toBeLessThan(10_000);
  });

  test("reach no agent over HTTP, where they may be about another's call", async () => {
    const agent = await (await httpHub(homeWith([talker()]))).connect();
    await agent.client.setLoggingLevel("debug");
    await agent.call("talk", { rounds: 1 });
    await agent.client.ping();
    expect(logOf(agent)).toEqual([]);
  });
});

describe("a subscription", () => {
  const folders = (onSubscribe) => {
    const server = scripted(
      "a",
      ["touch"],
      `if (method === "resources/subscribe") return ${onSubscribe};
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
