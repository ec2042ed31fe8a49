import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { manifestOf } from "../support/registry.ts";
import { launchFields } from "../support/servers/index.ts";
import { CLIENTS, eventually, homeWith, httpHub, stdioHub } from "./support.ts";

const RICH = fileURLToPath(new URL("rich-server.mjs", import.meta.url));

const richHome = (transport, flags) =>
  homeWith([
    { manifest: manifestOf("rich", { ...launchFields(RICH, transport, flags), hive: { tool_namespace: "r" } }) },
  ]);

const SERVERS = [
  ["a legacy server on stdio", "stdio", []],
  ["a modern server on stdio", "stdio", ["--modern-only"]],
  ["a modern server on HTTP", "http", ["--modern-only"]],
];

function passesEverythingThrough(kind, open) {
  let hub;
  beforeAll(async () => {
    hub = await open();
    await eventually(async () => expect(await hub.names()).toContain("r_sum"));
  });

  test("results, failures and metadata arrive as they were sent", async () => {
    expect(await hub.call("r_sum", { a: 2, b: 3 })).toMatchObject({ structuredContent: { sum: 5 } });
    expect(await hub.call("r_refuse")).toMatchObject({ isError: true, content: [{ type: "text", text: "no" }] });
    const traced = await hub.client.callTool({ name: "r_meta", arguments: {}, _meta: { trace: "t-1" } });
    expect(traced.content[0].text).toBe("t-1");
    expect(await hub.text("r_regional", { region: " Zürich" })).toBe(" Zürich");
    expect(await hub.text("r_primes")).toBe("[2,3,5]");
  });

  test("an error keeps its code, and an unknown tool names the nearest", async () => {
    await expect(hub.client.getPrompt({ name: "greet", arguments: {} })).rejects.toMatchObject({ code: -32602 });
    await expect(hub.call("r_summ")).rejects.toThrow(/MCP_TOOL_NOT_FOUND.*Did you mean "r_sum"/);
    await expect(hub.client.readResource({ uri: "other://x" })).rejects.toThrow(/no resource "other:\/\/x"/);
  });

  test("progress reaches the caller, and a cancellation reaches the server", async () => {
    const controller = new AbortController();
    const reports = [];
    const onprogress = (report) => reports.push(report) === 2 && controller.abort();
    await expect(hub.call("r_wait", { tag: kind }, { signal: controller.signal, onprogress })).rejects.toThrow();
    expect(reports).toEqual([1, 2].map((progress) => ({ progress, total: 9, message: kind })));
    await eventually(async () => expect(await hub.json("r_cancelled")).toContain(kind));
  });

  test("prompts, resources, templates and completions work", async () => {
    const { client } = hub;
    expect((await client.listPrompts()).prompts).toMatchObject([{ name: "greet" }]);
    expect((await client.getPrompt({ name: "greet", arguments: { who: "Al" } })).messages[0].content.text).toBe(
      "Greet Al",
    );
    expect((await client.listResources()).resources).toMatchObject([{ uri: "note://today" }]);
    expect((await client.listResourceTemplates()).resourceTemplates).toMatchObject([
      { uriTemplate: "note://days/{day}" },
    ]);
    for (const uri of ["note://today", "note://days/monday"]) {
      expect((await client.readResource({ uri })).contents).toEqual([{ uri, text: `at ${uri}` }]);
    }
    const complete = async (ref, name) =>
      (await client.complete({ ref, argument: { name, value: "Al" } })).completion.values;
    expect(await complete({ type: "ref/prompt", name: "greet" }, "who")).toEqual(["Alice"]);
    expect(await complete({ type: "ref/resource", uri: "note://days/{day}" }, "day")).toEqual(["monday"]);
  });

  test("a subscriber hears of a resource's update", async () => {
    if (kind === "SDK 2.x modern") await hub.client.listen({ resourceSubscriptions: ["note://today"] });
    else await hub.client.subscribeResource({ uri: "note://today" });
    await hub.call("r_touch");
    await eventually(() => expect(hub.heard("resources/updated")).toMatchObject([{ params: { uri: "note://today" } }]));
  });
}

describe.each(SERVERS)("in front of %s", (_, transport, flags) => {
  let shared;
  beforeAll(async () => {
    shared = await httpHub(richHome(transport, flags));
  });

  describe.each(CLIENTS)("to %s over HTTP", (kind) => passesEverythingThrough(kind, () => shared.connect({ kind })));

  test.each(["SDK 2.x legacy", "SDK 2.x modern"])(
    "a question goes to the %s client that made the call",
    async (kind) => {
      const { client, text } = await shared.connect({
        kind,
        capabilities: { elicitation: { form: {} } },
      });
      client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "Al" } }));
      expect(await text("r_ask")).toBe("Hello, Al");
    },
  );

  test("a client without the capability is asked nothing, and its call fails rather than hangs", async () => {
    const { text } = await shared.connect();
    expect(await text("r_ask").catch(({ message }) => message)).toMatch(/capabilit/i);
  });
});

describe.each([
  ["SDK 1.x", ["--modern-only"]],
  ["SDK 2.x legacy", []],
  ["SDK 2.x modern", []],
])("to %s over stdio, from a server with the flags %j", (kind, flags) =>
  passesEverythingThrough(kind, () => stdioHub(richHome("stdio", flags), [], { kind })),
);
