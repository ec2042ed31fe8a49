import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { httpHub } from "../hub/support.ts";
import { credential, tempShelf, tool } from "../local/shelf.ts";
import { FILE, PROJECT, projectOf } from "./support.ts";

const credentials = [credential("ROOT", { kind: "path", secret: false }), credential("KEY", { required: false })];
const shelf = tempShelf().put("files", { tools: [tool("info")], credentials });

describe.concurrent("two projects", () => {
  test("have their own values and processes on one HTTP hub, and commands act on the one that they run in", async () => {
    const user = shelf.user();
    await user.run(["install", "files", "--set", "ROOT=.", "--set", "KEY=machine-key"]);
    const a = projectOf(user, {
      servers: { files: { set: { ROOT: PROJECT } }, docs: { use: "files", set: { ROOT: "docs" }, args: ["--ro"] } },
    });
    const b = projectOf(user, { servers: { files: { set: { ROOT: PROJECT } } } });
    mkdirSync(join(a.folder, "docs"));
    await Promise.all([a, b].map((project) => project.run(["sync", "--yes"])));
    await a.run(["config", "files", "--set", "KEY=key-of-a"], { cwd: join(a.folder, "docs") });

    const hub = await httpHub(user);
    const [ofA, ofB, owner] = await Promise.all(
      [a.folder, b.folder, undefined].map(async (folder) => hub.connect({ token: await hub.tokenFor(folder) })),
    );
    expect(await Promise.all([ofA, ofB, owner].map(({ names }) => names()))).toEqual([
      ["info", "docs_info"],
      ["info"],
      ["info"],
    ]);
    const seen = await Promise.all([ofA.json("info"), ofA.json("docs_info"), ofB.json("info"), owner.json("info")]);
    expect(seen.map(({ env }) => [env.ROOT, env.KEY])).toEqual([
      [a.folder, "key-of-a"],
      [join(a.folder, "docs"), undefined],
      [b.folder, undefined],
      [user.home, "machine-key"],
    ]);
    expect([new Set(seen.map(({ pid }) => pid)).size, seen[1].args.at(-1)]).toEqual([4, "--ro"]);
    await expect(ofB.call("docs_info")).rejects.toThrow();

    for (const words of [
      "health",
      "doctor",
      "accept docs",
      "info docs",
      "inspect docs",
      "why-not docs_info",
      "disable docs",
    ])
      expect(await a.json(words.split(" ")), words).toMatchObject({ exitCode: 0 });
    await a.run(["remove", "files"]);
    expect(Object.keys(a.read(FILE).servers)).toEqual(["docs"]);
    expect([(await b.json(["list"])).servers, Object.keys(user.installed())]).toMatchObject([
      [{ project: b.folder, status: "enabled" }],
      ["files"],
    ]);
  });

  test("keep their own values in their clients' configs", async () => {
    const user = shelf.user();
    const [a, b] = [projectOf(user), projectOf(user)];
    const install = ["install", "files", "--set", "ROOT=.", "--client", "claude-code", "--scope", "project"];
    const roots = () => [a, b].map((project) => project.read(".mcp.json").mcpServers.files.env.ROOT);
    for (const project of [a, b]) await project.run(install);
    expect(roots()).toEqual([a.folder, b.folder]);
    await user.run(["config", "files", "--set", "ROOT=."]);
    await a.run(["config", "files", "--set", `ROOT=${user.state}`]);
    expect(roots()).toEqual([user.state, b.folder]);
    expect((await user.json(["doctor"])).findings).toEqual([]);
  });
});
