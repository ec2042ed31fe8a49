import { describe, expect, it } from "vitest";
import { z } from "zod";
import { asking, MODERN } from "./relay-support.ts";
import { agentFolder, eventually, homeWith, httpHub, request, stdioHub } from "./support.ts";

const send = ({ client }, method, params = {}) => client.request({ method, params }, z.looseObject({}));

describe.concurrent("a task", () => {
  it("belongs to the agent that made it, in any of its sessions, and keeps apart from another server's", async () => {
    const second = asking("legacy", { name: "second", hive: { tool_namespace: "second" } });
    const hub = await httpHub(homeWith([asking("legacy"), second]));
    const token = await hub.tokenFor(agentFolder({ profile: "all" }));
    const [maker, later, other] = await Promise.all(
      [{ capabilities: { sampling: {} } }, {}, { token }].map(hub.connect),
    );
    const start = async (name) =>
      (await send(maker, "tools/call", { name, arguments: { value: name }, task: {} })).task.taskId;
    const ids = [await start("job"), await start("second_job")];
    expect(ids).toEqual(["1", "1-2"]);
    await maker.transport.terminateSession();

    expect((await send(later, "tasks/list")).tasks).toMatchObject([
      { taskId: "1", statusMessage: "job" },
      { taskId: "1-2", statusMessage: "second_job" },
    ]);
    expect(await send(later, "tasks/result", { taskId: "1-2" })).toEqual({
      content: [{ type: "text", text: '"second_job"' }],
      _meta: { "io.modelcontextprotocol/related-task": { taskId: "1-2" } },
    });
    expect((await send(other, "tasks/list")).tasks).toEqual([]);
    for (const method of ["tasks/get", "tasks/result", "tasks/cancel"])
      await expect(send(other, method, { taskId: "1" })).rejects.toMatchObject({ code: -32602 });
  });

  it("does not lead to another agent's result when a restarted server uses its id again", async () => {
    const hub = await httpHub(homeWith([asking("legacy")]));
    const token = await hub.tokenFor(agentFolder({ profile: "all" }));
    const [maker, other] = await Promise.all([{}, { token }].map(hub.connect));
    const { task } = await send(maker, "tools/call", { name: "job", arguments: { value: "mine" }, task: {} });
    const { pid } = await maker.json("info");
    process.kill(pid);
    await eventually(async () => expect((await other.json("info")).pid).not.toBe(pid));
    expect(await other.json("job", { value: "private" })).toBe("private");
    await expect(send(maker, "tasks/result", { taskId: task.taskId })).rejects.toMatchObject({ code: -32602 });
  });

  it("passes between a modern client and a modern server", async () => {
    const hub = await httpHub(homeWith([asking("modern")]));
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": { extensions: { "io.modelcontextprotocol/tasks": {} } },
    };
    async function post(token, method, params) {
      const headers = {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": method,
        "mcp-name": params.name ?? params.taskId,
      };
      const body = JSON.stringify(request(1, method, { ...params, _meta }));
      return (await fetch(hub.url, { method: "POST", headers, body })).json();
    }
    const { result } = await post(hub.owner, "tools/call", { name: "job", arguments: { value: "mine" } });
    expect(result).toMatchObject({ resultType: "task", taskId: "1" });
    expect((await post(hub.owner, "tasks/get", { taskId: "1" })).result.statusMessage).toBe("mine");
    const other = await hub.tokenFor(agentFolder({ profile: "all" }));
    expect((await post(other, "tasks/get", { taskId: "1" })).error.code).toBe(-32602);
  });

  it("is waited for by the hub when a tool needs one and the client has not asked for one", async () => {
    const { json } = await stdioHub(homeWith([asking("legacy")]), [], { kind: MODERN });
    expect(await json("job", { value: "done" })).toBe("done");
  });
});
