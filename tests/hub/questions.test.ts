import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { isRunning } from "../support/servers/index.ts";
import { answering, asking, CAPABLE, form, LEGACY, MODERN, roots, sampling } from "./relay-support.ts";
import { agentFolder, eventually, homeWith, httpHub, stdioHub } from "./support.ts";

const PAIRS = [LEGACY, MODERN].flatMap((kind) => ["legacy", "modern"].map((era) => [kind, era]));
const url = { method: "elicitation/create", params: { mode: "url", url: "https://example.com/", message: "Go" } };

const capableStdio = async (home, kind, args = [], before = undefined) =>
  answering(await stdioHub(home, args, { kind, capabilities: CAPABLE }), "al", before);

describe.concurrent.each(PAIRS)("a client on %s and a %s server", (kind, era) => {
  it("gets each kind of question with the server's name, also through --compact", async () => {
    const agent = await capableStdio(homeWith([asking(era)]), kind, ["--compact"]);
    const ask = (question) => agent.json("call_tool", { name: "ask", arguments: { question } });
    expect(await ask(form())).toEqual({ action: "accept", content: { name: "al" } });
    const visit = era === "legacy" ? { ...url, params: { ...url.params, elicitationId: "1" } } : url;
    expect(await ask(visit)).toEqual({ action: "accept" });
    expect((await ask(sampling)).content.text).toBe("al");
    expect(await ask(roots)).toEqual({ roots: [{ uri: "file:///al" }] });
    const _meta = { "hive-mcp/server": "asker" };
    expect(agent.asked).toMatchObject([
      { message: "[asker] Who?", _meta },
      { message: "[asker] Go", url: "https://example.com/" },
      // The SDK's modern client drops the `_meta` of this one.
      kind === MODERN ? sampling.params : { ...sampling.params, _meta },
    ]);
  });

  it("on a shared hub, gets only its own questions, also through --discover", async () => {
    const home = homeWith([asking(era)]);
    const hub = await httpHub(home);
    const everyoneIsAsked = () => eventually(() => expect(agents.every(({ asked }) => asked.length > 0)).toBe(true));
    const withToken = async () =>
      hub.connect({ kind, capabilities: CAPABLE, token: await hub.tokenFor(agentFolder({ profile: "all" })) });
    const discovering = async () => {
      const agent = answering(await stdioHub(home, ["--discover"], { kind, capabilities: CAPABLE }), "");
      await agent.call("instances_connect", { id: hub.id });
      return agent;
    };
    const connected = await Promise.all([withToken(), withToken(), discovering(), discovering()]);
    const agents = connected.map((agent, position) => answering(agent, `n${position}`, everyoneIsAsked));
    const answers = await Promise.all(
      agents.map(({ json }, position) => json("ask", { question: form(`${position}`) })),
    );
    expect(answers.map(({ content }) => content.name)).toEqual(["n0", "n1", "n2", "n3"]);
    expect(agents.map(({ asked }) => asked.map(({ message }) => message))).toEqual(
      [0, 1, 2, 3].map((position) => [`[asker] ${position}`]),
    );
    const pids = new Set(await Promise.all(agents.map(async ({ json }) => (await json("info")).pid)));
    expect(pids.size).toBe(kind === MODERN && era === "modern" ? 1 : 4);
  });

  it("may take longer to answer than --call-timeout", async () => {
    const agent = await capableStdio(homeWith([asking(era)]), kind, ["--call-timeout", "1"], () => delay(2000));
    expect((await agent.json("ask", { question: form() })).action).toBe("accept");
  });

  it.each([
    [
      "a value",
      (folder) => ({ credentials: [{ id: "dir", env_var: "DIR", description: "It.", kind: "path", default: folder }] }),
    ],
    ["an argument", (folder) => ({ args: [`--root=${folder}`] })],
  ])("tells no roots to a server that has a folder in %s", async (_, fields) => {
    const agent = await capableStdio(homeWith([asking(era, fields(tempFolder()))]), kind);
    expect(Object.keys((await agent.json("info")).declared).sort()).toEqual(["elicitation", "sampling"]);
    expect(await agent.text("ask", { question: roots })).not.toContain("file:///al");
  });
});

it.concurrent.each([
  [
    "relative to its working folder",
    ({ args }) => ({ command: "node", args: [...args, "docs"], cwd: tempFolder({ "docs/a": "" }) }),
  ],
  [
    "in a shell's command line",
    ({ args }) => ({ command: "sh", args: ["-c", `exec node ${args.join(" ")} "${tempFolder()}"`] }),
  ],
  ["that is not made yet", ({ args }) => ({ command: "node", args: [...args, `${tempFolder()}/later`] })],
])("a server with a folder %s is told no roots", async (_, launch) => {
  const server = asking("legacy", { stdio: launch(asking("legacy").manifest.stdio) });
  const agent = await capableStdio(homeWith([server]), LEGACY);
  expect(await agent.json("ask", { question: roots })).toMatchObject({ code: -32601 });
});

describe.concurrent("a server that cannot run twice", () => {
  async function sharedHub() {
    const lock = JSON.stringify(`${tempFolder()}/lock`);
    const takeLock = `data:text/javascript,import{mkdirSync}from"fs";mkdirSync(${lock})`;
    const args = ["--import", takeLock, ...asking("legacy").manifest.stdio.args];
    return httpHub(homeWith([asking("legacy", { stdio: { command: "node", args } })]));
  }

  it("serves every client from its one process, and asks none of them", async () => {
    const hub = await sharedHub();
    const capabilities = { ...CAPABLE, roots: undefined };
    const first = await hub.connect({ kind: LEGACY, capabilities });
    const { pid } = await first.json("info");
    for (const settings of [{ kind: LEGACY, capabilities }, { kind: MODERN, capabilities }, {}]) {
      const later = await hub.connect(settings);
      expect((await later.json("info")).pid).toBe(pid);
      expect(await later.json("ask", { question: form() })).toEqual({
        code: -32601,
        message: "Method not found: elicitation/create",
      });
    }
    await first.transport.terminateSession();
    expect((await (await hub.connect()).json("info")).pid).toBe(pid);
  });

  it("is not shared once it has a client's roots", async () => {
    const hub = await sharedHub();
    const first = answering(await hub.connect({ kind: LEGACY, capabilities: CAPABLE }), "al");
    expect(await first.text("ask", { question: roots })).toContain("file:///al");
    expect(await (await hub.connect()).text("info")).toContain("exited with code 1");
  });
});

describe.concurrent("an older server's request", () => {
  it.each([LEGACY, MODERN])("is refused for a client on %s that lacks the capability", async (kind) => {
    const { json } = await stdioHub(homeWith([asking("legacy")]), [], { kind, capabilities: { sampling: {} } });
    expect((await json("info")).declared).toEqual({ sampling: {} });
    expect((await json("ask", { question: form() })).code).toBe(-32601);
  });

  it.each([LEGACY, MODERN])("for roots, outside any call, reaches a client on %s", async (kind) => {
    const { json, client } = await capableStdio(homeWith([asking("legacy")]), kind);
    const answers = async () => (await json("info")).heard.filter((each) => each.roots);
    await eventually(async () => expect(await answers()).toEqual([{ roots: [{ uri: "file:///al" }] }]));
    if (kind === MODERN) return;
    await client.sendRootsListChanged();
    await eventually(async () => expect(await answers()).toHaveLength(2));
  });

  it("that its tool list waits for reaches a modern client at its first call", async () => {
    const server = { ...asking("legacy", { args: ["--lists-by-roots"] }), known: undefined };
    const agent = await capableStdio(homeWith([server]), MODERN);
    expect(await agent.names()).toContain("info");
    expect((await agent.json("info", {}, { timeout: 20_000 })).heard).toContainEqual({
      roots: [{ uri: "file:///al" }],
    });
  });

  it("is withdrawn from the client when the server cancels it, or the client cancels the call", async () => {
    const withdrawn = [];
    const never = async (signal) => withdrawn.push(await once(signal, "abort"));
    const agent = await capableStdio(homeWith([asking("legacy")]), LEGACY, [], never);
    const first = agent.json("withdraw", { question: form() });
    await eventually(() => expect(agent.asked).toHaveLength(1));
    await agent.call("release");
    expect(await first).toBe("withdrawn");
    await eventually(() => expect(withdrawn).toHaveLength(1));

    const controller = new AbortController();
    agent.call("ask", { question: form() }, { signal: controller.signal }).catch(() => {});
    await eventually(() => expect(agent.asked).toHaveLength(2));
    controller.abort();
    await eventually(() => expect(withdrawn).toHaveLength(2));
    expect((await agent.json("info")).heard).toContain("notifications/cancelled");
  });

  it("to visit a URL first is an error for an older client, and a question for a modern one", async () => {
    const home = homeWith([asking("legacy")]);
    const [older, modern] = await Promise.all([capableStdio(home, LEGACY), capableStdio(home, MODERN)]);
    const input = { url: "https://example.com/" };
    await expect(older.call("visit", input)).rejects.toMatchObject({
      code: -32042,
      data: { elicitations: [{ message: "[asker] Go" }] },
    });
    await expect(modern.json("visit", input)).resolves.toBe("visited");
  });

  it("can be answered once, and only by the agent that was asked", async () => {
    const hub = await httpHub(homeWith([asking("legacy")]));
    const settings = { kind: MODERN, capabilities: { elicitation: {} } };
    const asked = await hub.connect(settings);
    const other = await hub.connect({ ...settings, token: await hub.tokenFor(agentFolder({ profile: "all" })) });
    const call = ({ client }, more = {}) =>
      client.callTool({ name: "ask", arguments: { question: form() }, ...more }, { allowInputRequired: true });
    const { inputRequests, requestState } = await call(asked);
    const answer = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action: "decline" } } };
    await expect(call(other, answer)).rejects.toMatchObject({ code: -32602 });
    expect((await call(asked, answer)).content[0].text).toBe('{"action":"decline"}');
    await expect(call(asked, answer)).rejects.toMatchObject({ code: -32602 });
  });
});

describe.concurrent("a shared hub", () => {
  it("shares a process among the clients that answer nothing, and ends an own one with its session", async () => {
    const hub = await httpHub(homeWith([asking("legacy")]));
    const settings = [{}, { kind: MODERN }, { kind: LEGACY, capabilities: { sampling: {} } }];
    const [plain, modern, capable] = await Promise.all(settings.map(hub.connect));
    const { pid } = await plain.json("info");
    expect((await modern.json("info")).pid).toBe(pid);
    const own = (await capable.json("info")).pid;
    expect(own).not.toBe(pid);
    await capable.transport.terminateSession();
    await eventually(() => expect([isRunning(own), isRunning(pid)]).toEqual([false, true]));
  });

  it.each(PAIRS)("gives a client on %s only its own log messages from a %s server", async (kind, era) => {
    const hub = await httpHub(homeWith([asking(era)]));
    const token = await hub.tokenFor(agentFolder({ profile: "all" }));
    const [first, second, silent] = await Promise.all([{ kind }, { kind, token }, {}].map(hub.connect));
    const _meta = kind === MODERN ? { "io.modelcontextprotocol/logLevel": "debug" } : {};
    for (const [data, { client }] of [first, second].entries()) {
      if (kind === LEGACY) await client.setLoggingLevel("debug");
      await client.callTool({ name: "log", arguments: { data }, _meta });
    }
    await silent.call("info");
    const logOf = ({ heard }) => heard("notifications/message").map(({ params }) => [params.logger, params.data]);
    await eventually(() => expect([first, second, silent].map(logOf)).toEqual([[["asker", 0]], [["asker", 1]], []]));
  });
});
