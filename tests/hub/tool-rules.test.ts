import { expect, test } from "vitest";
import { agentFolder, eventually, fixture, homeWith, httpHub, stdioHub } from "./support.ts";

const homeWithNotes = () => homeWith([fixture("notes", ["read", "wipe", "set_tools"])]);
const agent = agentFolder({ profile: "all", exclude: ["wipe", "purge"], colour: "red" });

test("a tool that the selection takes away cannot be listed or called, even if it appears later", async () => {
  const home = homeWithNotes();
  const hub = await stdioHub(home, ["--agent", agent]);
  expect(await hub.names()).toEqual(["read", "set_tools"]);
  await expect(hub.call("wipe")).rejects.toThrow("MCP_TOOL_NOT_FOUND");
  expect((await home.run(["why-not", "wipe", "--agent", agent])).stdout).toContain('left out: it is in "exclude"');

  await hub.call("set_tools", { tools: ["purge", "write"] });
  await eventually(async () => expect(await hub.names()).toEqual(["write"]));
  await expect(hub.call("purge")).rejects.toThrow("MCP_TOOL_NOT_FOUND");
  expect(hub.log("tool_denied").map(({ tool }) => tool)).toEqual(["wipe", "purge"]);
  expect(hub.log("selection_warning")[0].what).toContain("colour");
});

test("nor can it be reached through --compact or --discover", async () => {
  const home = homeWithNotes();
  const compact = await stdioHub(home, ["--agent", agent, "--compact"]);
  expect((await compact.json("find_tools")).tools.map(({ name }) => name)).toEqual(["read", "set_tools"]);
  await expect(compact.call("call_tool", { name: "wipe" })).rejects.toThrow("MCP_TOOL_NOT_FOUND");

  const { id } = await httpHub(home);
  const visitor = await stdioHub(home, ["--discover", "--agent", agentFolder({ exclude: ["wipe"] })]);
  await visitor.call("instances_connect", { id });
  expect(await visitor.text("read")).toBe("read called");
  await expect(visitor.call("wipe")).rejects.toThrow("MCP_TOOL_NOT_FOUND");
});

test.each([{ deny: ["wipe"] }, { read_only: true }, { blockedTools: ["wipe"] }])(
  "a hub does not start with the unknown restriction %j",
  async (rule) => {
    const args = ["serve", "--agent", agentFolder({ profile: "all", ...rule })];
    const { exitCode, stderr } = await homeWithNotes().run(args, { input: "" });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining("SELECTION_UNKNOWN_RULE")]);
  },
);
