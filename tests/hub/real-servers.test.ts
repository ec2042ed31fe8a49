import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { realProgram, WITHOUT_NETWORK } from "../../bench/hub-setup.ts";
import { tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";
import { launchFields } from "../support/servers/index.ts";
import { answering, CAPABLE, LEGACY, MODERN } from "./relay-support.ts";
import { eventually, homeWith, stdioHub } from "./support.ts";

const real = (name, ...args) => ({
  manifest: manifestOf(name, launchFields(realProgram(`mcp-server-${name}`), "stdio", args)),
});

test.each([LEGACY, MODERN])("the reference servers ask a client on %s, and roots widen no folder", async (kind) => {
  const [given, other] = [tempFolder({ a: "given" }), tempFolder({ a: "other" })];
  const home = homeWith([real("everything"), real("filesystem", given)]);
  const hub = answering(await stdioHub(home, [], { kind, before: WITHOUT_NETWORK, capabilities: CAPABLE }), "Al");
  hub.client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(other).href }] }));
  await eventually(async () => expect(await hub.names()).toEqual(expect.arrayContaining(["echo", "read_text_file"])));
  await hub.call("echo", { message: "hi" });
  await eventually(async () => expect(await hub.names()).toContain("get-roots-list"));

  expect(await hub.text("get-roots-list")).toContain(other);
  expect(await hub.text("trigger-sampling-request", { prompt: "hi" })).toContain('"Al"');
  expect(JSON.stringify(await hub.call("trigger-elicitation-request"))).toContain("Name: Al");
  expect(await hub.text("read_text_file", { path: join(given, "a") })).toBe("given");
  expect((await hub.call("read_text_file", { path: join(other, "a") })).isError).toBe(true);
  expect(await hub.text("list_allowed_directories")).toBe(`Allowed directories:\n${given}`);
});

describe.each(["SDK 1.x", "SDK 2.x modern"])("the reference servers, to %s", (kind) => {
  const files = tempFolder({ "note.txt": "on disk" });
  let hub;
  beforeAll(async () => {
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
