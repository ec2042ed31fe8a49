import { describe, expect, it } from "vitest";
import { LEGACY, MODERN } from "./relay-support.ts";
import { eventually, fixture, homeWith, httpHub, stdioHub, tool } from "./support.ts";

const [info, ask] = [tool("info"), tool("ask")];
const capabilities = { elicitation: {} };

/** A registry's server that lists `live` to a client with elicitation, and has `variants` on record. */
function held(live, variants) {
  const server = fixture("held", [info], { held: [info], config: { toolsFor: { elicitation: live } } });
  return { ...server, known: { ...server.known, variants } };
}

describe.concurrent("tools that only a capable client gets", () => {
  it.each([LEGACY, MODERN])("are listed to it on %s without a start, and to no other client", async (kind) => {
    const server = held([ask], [{ needs: ["elicitation"], tools: [ask] }]);
    const hub = await httpHub(homeWith([server]));
    const [plain, capable] = await Promise.all([{ kind }, { kind, capabilities }].map(hub.connect));
    const lists = () => Promise.all([plain.names(), capable.names()]);
    expect([await lists(), server.pids()]).toEqual([[["info"], ["info", "ask"]], []]);
    expect(await capable.text("ask")).toBe("ask called");
    await plain.call("info");
    expect([await lists(), hub.log("tools_withheld")]).toEqual([[["info"], ["info", "ask"]], []]);
  });

  it("stay in the `allow` list of the log's summary once they were called", async () => {
    const home = homeWith([held([ask], [{ needs: ["elicitation"], tools: [ask] }])]);
    const hub = await stdioHub(home, [], { capabilities });
    await hub.call("ask");
    await eventually(async () => expect((await home.json(["log"])).calls).toHaveLength(1));
    const [{ command }] = (await home.json(["log", "--summary"])).unused;
    expect(command).toBe("hive-mcp config held --allow ask");
    expect((await home.run(command.split(" ").slice(1))).stderr).toBe("");
    await eventually(async () => expect(await hub.names()).toEqual(["ask"]));
  });

  it("are found through --compact by a capable client alone", async () => {
    const hub = await httpHub(homeWith([held([ask], [{ needs: ["elicitation"], tools: [ask] }])]), ["--compact"]);
    const agents = await Promise.all([{}, { capabilities }].map(hub.connect));
    expect(await Promise.all(agents.map(async ({ json }) => (await json("find_tools")).total))).toEqual([1, 2]);
  });

  it("are withheld once they differ from the record", async () => {
    const server = held([tool("ask", "Changed")], [{ needs: ["elicitation"], tools: [ask] }]);
    const { call, names } = await stdioHub(homeWith([server]), [], { capabilities });
    expect((await call("ask")).content[0].text).toContain("HUB_TOOL_WITHHELD");
    expect(await names()).toEqual(["info"]);
  });

  it("wait for `accept` if an older record lacks them, while the server stays healthy", async () => {
    const home = homeWith([held([ask])]);
    const { json, names, text } = await stdioHub(home, [], { capabilities });
    await json("info");
    expect(await names()).toEqual(["info"]);
    expect((await home.json(["health", "held"])).servers[0].status).not.toBe("failing");
    expect((await home.json(["accept", "held", "--accept-tools"])).changes).toMatchObject([{ tool: "ask" }]);
    await eventually(async () => expect(await names()).toEqual(["info", "ask"]));
    expect(await text("ask")).toBe("ask called");
  });

  it("do not cost a recorded tool that the server words differently for such a client", async () => {
    const { call, log } = await stdioHub(homeWith([held([tool("info", "Asks first")])]), [], { capabilities });
    expect([(await call("info")).isError, log("tools_withheld")]).toEqual([undefined, []]);
    await eventually(() =>
      expect(log("connection_reduced")).toMatchObject([{ server: "held", without: "elicitation" }]),
    );
  });

  it.each(["health", "the hub"])("are recorded by %s for the user's own server", async (recorder) => {
    const server = fixture("own", [info], { known: false, config: { toolsFor: { elicitation: [ask] } } });
    const home = homeWith([server]);
    if (recorder === "health") await home.json(["health", "own"]);
    else {
      const first = await stdioHub(home, [], { capabilities });
      await eventually(async () => expect(await first.names()).toEqual(["info", "ask"]));
      await eventually(async () => expect(await (await stdioHub(home, [], { capabilities })).names()).toHaveLength(2));
    }
    const starts = server.pids().length;
    const agents = await Promise.all([{}, { capabilities }].map((settings) => stdioHub(home, [], settings)));
    expect(await Promise.all(agents.map(({ names }) => names()))).toEqual([["info"], ["info", "ask"]]);
    expect(server.pids()).toHaveLength(starts);
  });
});
