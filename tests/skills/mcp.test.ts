import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CLIENTS, eventually, homeWith, stdioHub } from "../hub/support.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { echoFiles, hasSandbox, processesWith, skillText, toolFiles, under } from "./support.ts";

const guide = {
  "SKILL.md": skillText({ name: "guide", description: "How to write" }, "Be brief."),
  "references/house style.md": "No jargon.",
  "references/logo.png": Buffer.from([0xff, 0]),
};

describe("serve", () => {
  it.each(CLIENTS)("gives %s a tool with its schemas, and a prompt with its references", async (kind) => {
    const folder = tempFolder({ ...under("echo/", echoFiles("echo")), ...under("guide/", guide) });
    symlinkSync(join(folder, "echo/SKILL.md"), join(folder, "guide/references/link.md"));
    const { client, call } = await stdioHub(homeWith([]), ["--skills", folder], { kind });

    expect((await client.listTools()).tools).toEqual([
      {
        name: "echo",
        description: "The echo skill",
        inputSchema: {
          type: "object",
          properties: { text: { type: "string" } },
          required: ["text"],
          additionalProperties: false,
        },
        outputSchema: { type: "object", properties: { said: { type: "string" } }, required: ["said"] },
      },
    ]);
    expect(await call("echo", { text: "hi" })).toMatchObject({
      structuredContent: { said: "hi" },
      content: [{ text: '{"said":"hi"}' }],
    });
    expect(await call("echo", {})).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('"text" is missing') }],
    });

    expect((await client.listPrompts()).prompts).toEqual([{ name: "guide", description: "How to write" }]);
    expect((await client.getPrompt({ name: "guide" })).messages[0].content.text).toMatch(/^Be brief\..*house%20style/s);
    const { resources } = await client.listResources();
    const read = await Promise.all(resources.map(async ({ uri }) => (await client.readResource({ uri })).contents[0]));
    expect(read).toEqual([
      { uri: "skill://echo/SKILL.md", mimeType: "text/markdown", text: "Use it well." },
      { uri: "skill://guide/references/house%20style.md", mimeType: "text/markdown", text: "No jargon." },
      { uri: "skill://guide/references/logo.png", mimeType: "image/png", blob: "/wA=" },
    ]);
    for (const path of ["references/link.md", "references/../../echo/SKILL.md"])
      await expect(client.readResource({ uri: `skill://guide/${path}` })).rejects.toThrow("no resource");
  });

  it("serves a skill with a name such as Hive's under a safe one, and runs it by either", async () => {
    const home = homeWith([]);
    writeFiles(join(home.state, "skills/keep-notes"), echoFiles("hive.keep-notes"));
    expect(await (await stdioHub(home)).json("hive-keep-notes", { text: "x" })).toEqual({ said: "x" });
    expect((await home.json(["skill", "run", "hive.keep-notes", "--input", '{"text":"x"}'])).status).toBe("success");
  });

  it("serves the documents beside SKILL.md and the files that a prompt names, but no script's own files", async () => {
    const body = "Read formulas.md, then fill in `./forms/a+b.csv`. Put the key in my-config.json.";
    const files = { "formulas.md": "SUM", "forms/a+b.csv": "", "config.json": "", "node_modules/a/README.md": "" };
    const folder = tempFolder({
      ...under("guide/", { ...files, "SKILL.md": skillText({ name: "guide", description: "Sheets" }, body) }),
      ...under("echo/", { ...files, ...echoFiles("echo"), "SKILL.md": echoFiles("echo")["SKILL.md"] + body }),
    });
    const { client } = await stdioHub(homeWith([]), ["--skills", folder]);
    const names = async () => (await client.listResources()).resources.map(({ name }) => name);
    expect(await names()).toEqual(["echo/SKILL.md", "echo/formulas.md", "guide/forms/a+b.csv", "guide/formulas.md"]);
    expect((await client.readResource({ uri: "skill://guide/formulas.md" })).contents[0].text).toBe("SUM");
    writeFiles(folder, { "guide/later.md": "" });
    await eventually(async () => expect(await names()).toContain("guide/later.md"));
  });

  it("reports a bad skill and a second of one name, and serves the rest", async () => {
    const folder = tempFolder({
      "bad/SKILL.md": "---\nname: [\n---\n",
      ...under("a-copy/", echoFiles("echo", "copy ")),
      ...under("echo/", echoFiles("echo")),
    });
    const hub = await stdioHub(homeWith([]), ["--skills", folder]);
    expect(await hub.json("echo", { text: "x" })).toEqual({ said: "x" });
    expect(hub.log("skill_skipped")).toMatchObject([
      { code: "SKILL_FRONT_MATTER", file: join(folder, "bad/SKILL.md") },
      { code: "SKILL_NAME", file: join(folder, "a-copy/SKILL.md") },
    ]);
  });

  it("follows the installed skills as they come, change and go", async () => {
    const home = homeWith([]);
    const hub = await stdioHub(home);
    const folder = join(home.state, "skills/echo");
    expect(await hub.names()).toEqual([]);

    writeFiles(folder, { "SKILL.md": echoFiles("echo")["SKILL.md"], "scripts/other.txt": "" });
    await eventually(() =>
      expect(hub.log("skill_skipped")).toContainEqual(expect.objectContaining({ code: "SKILL_ENTRYPOINT" })),
    );
    writeFiles(folder, { "scripts/main.cjs": echoFiles("echo")["scripts/main.cjs"] });
    await eventually(() => expect(hub.heard("tools/list_changed")).not.toEqual([]));
    expect(await hub.json("echo", { text: "x" })).toEqual({ said: "x" });

    writeFiles(folder, echoFiles("echo", "new ", { description: "Changed" }));
    await eventually(async () => expect((await hub.client.listTools()).tools[0]?.description).toBe("Changed"));
    expect(await hub.json("echo", { text: "x" })).toEqual({ said: "new x" });
    writeFiles(folder, { "references/deep/a.md": "A" });
    await eventually(async () => expect((await hub.client.listResources()).resources).toHaveLength(2));

    rmSync(folder, { recursive: true });
    await eventually(async () => expect(await hub.names()).toEqual([]));
  });

  it.each(["SIGTERM", "SIGKILL"])(
    "runs each call afresh, from a folder with any name, and leaves no process after %s",
    async (signal) => {
      const source = `const { existsSync, writeFileSync } = require("fs");
        exports.run = () => {
          const mark = require("path").join(require("os").tmpdir(), "mark");
          const isUsed = Boolean(globalThis.isUsed) || (${hasSandbox} && existsSync(mark));
          if (${hasSandbox}) writeFileSync(mark, "");
          globalThis.isUsed = true;
          return { isUsed };
        };`;
      const folder = join(
        tempFolder(under("мои 技 skills/a b/", toolFiles("fresh", "main.cjs", source))),
        "мои 技 skills",
      );
      const hub = await stdioHub(homeWith([]), ["--skills", folder]);
      for (let call = 0; call < 3; call++) expect(await hub.json("fresh")).toEqual({ isUsed: false });
      const { pid } = hub.transport;
      const waiting = () => processesWith(`HIVE_MCP_TREE=${pid}-`, "environ");
      if (hasSandbox) await eventually(() => expect(waiting()).toBeGreaterThan(0));
      process.kill(pid, signal);
      await eventually(() => expect(waiting()).toBe(0));
    },
  );

  it.each([[["--skills", "missing"]], [["--allow-upload"]]])("refuses %j", async (flags) => {
    expect(await homeWith([]).run(["serve", ...flags])).toMatchObject({ exitCode: 2 });
  });
});
