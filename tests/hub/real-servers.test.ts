import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { realProgram, WITHOUT_NETWORK } from "../../bench/hub-setup.ts";
import { tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";
import { launchFields } from "../support/servers/index.ts";
import { eventually, homeWith, stdioHub } from "./support.ts";

describe.each(["SDK 1.x", "SDK 2.x modern"])("the reference servers, to %s", (kind) => {
  const files = tempFolder({ "note.txt": "on disk" });
  let hub;
  beforeAll(async () => {
    const real = (name, ...args) => ({
      manifest: manifestOf(name, launchFields(realProgram(`mcp-server-${name}`), "stdio", args)),
    });
    const entry = { overrides: { env: { MEMORY_FILE_PATH: join(files, "memory.jsonl") }, headers: {} } };
    const home = homeWith([real("everything"), real("filesystem", files), { ...real("memory"), entry }]);
    hub = await stdioHub(home, [], { kind, before: WITHOUT_NETWORK });
    await eventually(async () =>
      expect(await hub.names()).toEqual(expect.arrayContaining(["echo", "read_graph", "read_text_file"])),
    );
  });

  test("their tools give text, images, structured results and progress", async () => {
    expect(await hub.text("echo", { message: "hi" })).toBe("Echo: hi");
    expect((await hub.call("get-tiny-image")).content).toContainEqual(expect.objectContaining({ type: "image" }));
    expect(await hub.text("read_text_file", { path: join(files, "note.txt") })).toBe("on disk");
    expect(await hub.call("read_text_file", { path: join(tempFolder({ a: "a" }), "a") })).toMatchObject({
      isError: true,
    });
    const entities = [{ name: "Al", entityType: "person", observations: ["tests"] }];
    await hub.call("create_entities", { entities });
    expect((await hub.call("read_graph")).structuredContent).toMatchObject({ entities });
    const reports = [];
    await hub.call(
      "trigger-long-running-operation",
      { duration: 0.3, steps: 3 },
      { onprogress: (report) => reports.push(report) },
    );
    expect(reports[0]).toMatchObject({ progress: 1, total: 3 });
  });

  test("their prompts, resources and templates are read", async () => {
    const { client } = hub;
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toContain("args-prompt");
    expect(
      (await client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } })).messages[0].content.text,
    ).toContain("Oslo");
    const [{ uri }] = (await client.listResources()).resources;
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    for (const address of [uri, uriTemplate.replace(/\{.*\}/, "1")]) {
      expect((await client.readResource({ uri: address })).contents).toMatchObject([{ uri: address }]);
    }
  });
});
