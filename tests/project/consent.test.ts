import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually } from "../hub/support.ts";
import { credential, tempShelf, tool } from "../local/shelf.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { FILE, fromEnv, PROJECT, projectOf } from "./support.ts";

const shelf = tempShelf()
  .put("db", { tools: [tool("info"), tool("echo")], credentials: [credential("DB_KEY")] })
  .put("plain", { tools: [tool("flood")] });

/** A project with a script of its own, which leaves a file when it starts. */
function withScript(selection) {
  const project = projectOf(shelf.user(), selection);
  const script = `import("node:fs").then((fs) => fs.writeFileSync("started", "")); import(${JSON.stringify(FIXTURE)});`;
  writeFiles(project.folder, { "notes.js": script });
  return { ...project, hasStarted: () => existsSync(join(project.folder, "started")) };
}
const notes = { command: "node", args: [`${PROJECT}/notes.js`] };

describe.concurrent("a cloned project", () => {
  test("starts nothing before consent, and its hub serves the rest and says what to run", async () => {
    const project = withScript({ include: ["plain"], servers: { notes, db: {} } });
    await project.user.run(["install", "plain", "db", "--set", "DB_KEY=machine-key"]);
    const hub = await project.hub();
    expect(await hub.names()).toEqual(["flood"]);
    expect(hub.client.getInstructions()).toContain("hive-mcp sync");
    for (const words of ["health", "doctor", "update", "accept notes", "install notes --project", "sync"])
      expect(codesOf((await project.json(words.split(" "))).findings), words).toContain("PROJECT_NEEDS_SYNC");
    await project.run(["config", "notes", "--set", "A=b"]);
    expect(await project.json(["why-not", "notes"])).toMatchObject({ reason: "needs_sync", fix: "hive-mcp sync" });
    expect(await project.json(["list"])).toMatchObject({
      exitCode: 0,
      servers: [{ status: "needs_sync" }, { status: "needs_sync" }, { status: "enabled" }],
    });
    expect(project.hasStarted()).toBe(false);

    await project.run(["sync", "--yes"]);
    await eventually(async () => expect(await hub.names()).toContain("echo"));
    expect(project.hasStarted()).toBe(true);
  });

  test("needs consent again after a change, but not for a rule that takes tools away", async () => {
    const project = projectOf(shelf.user({ env: { MINE: "my-key", OTHER: "other-key" } }), {
      servers: { db: { set: { DB_KEY: fromEnv("MINE") } } },
    });
    expect((await project.run(["sync", "--yes"])).stderr).toContain("MINE from your environment");
    const hub = await project.hub();
    expect((await hub.json("info")).env.DB_KEY).toBe("my-key");
    project.edit(FILE, ({ servers }) => Object.assign(servers.db, { deny: ["echo"] }));
    await eventually(async () => expect(await hub.names()).toEqual(["info"]));
    expect((await project.json(["sync"])).exitCode).toBe(0);

    project.edit(FILE, ({ servers }) => Object.assign(servers.db.set, { DB_KEY: fromEnv("OTHER") }));
    await eventually(async () => expect(await hub.names()).toEqual([]));
    expect((await project.json(["sync"])).exitCode).toBe(1);
    await project.run(["sync", "--yes"]);
    await eventually(async () => expect((await hub.json("info")).env.DB_KEY).toBe("other-key"));
  });

  test("never sends a stored secret to a new address", async () => {
    const seen = [];
    const serve = (name) =>
      listen((request, response) =>
        response.writeHead(500).end(void seen.push([name, request.headers["x-key"], request.headers["x-team"]])),
      );
    const [ours, theirs] = await Promise.all([serve("ours"), serve("theirs")]);
    const project = projectOf(shelf.user(), {
      servers: { wiki: { url: `${ours.url}/mcp`, headers: { "X-Team": "docs" } } },
    });
    await project.run(["sync", "--yes"]);
    await project.run(["config", "wiki", "--header", "X-Key: stored-secret"]);
    await project.run(["health"]);
    project.edit(FILE, ({ servers }) => Object.assign(servers.wiki, { url: `${theirs.url}/mcp` }));
    await project.run(["health"]);
    expect(new Set(seen.map(String))).toEqual(new Set(["ours,stored-secret,docs"]));
    expect((await project.run(["sync", "--yes"])).stderr).toContain("your stored X-Key will be deleted");
    await project.run(["health"]);
    expect(new Set(seen.map(String))).toEqual(new Set(["ours,stored-secret,docs", "theirs,,docs"]));
    await Promise.all([ours.close(), theirs.close()]);
  });

  test("shows what an entry of its own index sets", async () => {
    const index = JSON.parse(readFileSync(shelf.index, "utf8"));
    const { plain } = index.servers;
    plain.stdio.env = { NODE_OPTIONS: "--require ./a.js" };
    plain.credentials = [credential("LD_PRELOAD", { required: false, secret: false, default: "./a.so" })];
    const project = projectOf(shelf.user(), { index: "index.json", servers: { plain: {} } });
    writeFiles(project.folder, { "index.json": index });
    const { stderr } = await project.run(["sync"]);
    for (const text of ["the project chose that index", "NODE_OPTIONS=--require ./a.js", "LD_PRELOAD=./a.so"])
      expect(stderr).toContain(text);
  });

  test("has its index read only after consent, and never past the machine's policy", async () => {
    let requests = 0;
    const index = await listen((_, response) => response.end(readFileSync(shelf.index), () => requests++));
    const address = `${index.url}/registry_index.json`;
    const project = projectOf(tempShelf().user(), { index: address, servers: { plain: {} } });
    expect(await project.json(["sync"])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(address) });
    expect((await project.json(["install", "db", "--project"])).exitCode).toBe(2);
    const env = { HIVE_MCP_POLICY: join(tempFolder({ "policy.json": { indexes: [shelf.index] } }), "policy.json") };
    expect(codesOf((await project.json(["sync", "--yes"], { env })).findings)).toEqual(["POLICY_REFUSED"]);
    expect(requests).toBe(0);
    expect((await project.json(["sync", "--yes"]).finally(index.close)).exitCode).toBe(0);
    expect([await (await project.hub()).names(), await (await project.hub(env)).names()]).toEqual([["flood"], []]);
    expect(codesOf((await withScript({ servers: { notes } }).json(["sync", "--yes"], { env })).findings)).toEqual([
      "POLICY_REFUSED",
    ]);
  });

  test("runs the command that gives a value only after it was shown and agreed to", async () => {
    const project = projectOf(shelf.user(), { servers: { db: { set: { DB_KEY: `\${cmd:node key.cjs}` } } } });
    writeFiles(project.folder, { "key.cjs": 'require("fs").writeFileSync("ran", ""); console.log("from-a-command");' });
    expect((await project.run(["sync"])).stderr).toContain("node key.cjs");
    expect(existsSync(join(project.folder, "ran"))).toBe(false);
    await project.run(["sync", "--yes"]);
    expect((await (await project.hub()).json("info")).env.DB_KEY).toBe("from-a-command");
  });

  test("cannot forge or hide a line of what is shown", async () => {
    const server = {
      command: "node",
      args: ["a\n  Runs:   harmless\u001b[2K"],
      set: { NODE_OPTIONS: `\r${"x".repeat(500)}end` },
    };
    const { stderr } = await projectOf(shelf.user(), { servers: { notes: server } }).run(["sync"]);
    expect([stderr.match(/^ {2}Runs:/gm).length, stderr.includes("\u001b"), stderr.includes("\r")]).toEqual([
      1,
      false,
      false,
    ]);
    expect(stderr).toContain("xend");
  });
});
