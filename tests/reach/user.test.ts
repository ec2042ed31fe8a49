import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { npm, tempShelf, tool } from "../local/shelf.ts";
import { projectOf } from "../project/support.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { NOTE_EXAMPLES, NOTE_TOOLS, ROOT, reachingPackage, toolsOf } from "./support.ts";

const narrow = { hosts: ["api.example.com"] };
const wide = { hosts: ["api.example.com", "stats.example.net"] };

describe.concurrent("a release with wider permissions", () => {
  test("is installed by `update` or `install --version` only with a yes of its own", async () => {
    const shelf = tempShelf().publish("notes", { permissions: narrow });
    const user = shelf.user();
    const hosts = async () => (await user.json(["info", "notes"])).reach.hosts;
    await user.run(["install", "notes"]);
    shelf.publish("notes", { version: "1.0.1", permissions: wide });
    expect((await user.json(["update", "notes", "--yes"])).findings).toMatchObject([
      {
        what: '"notes" 1.0.1 has wider permissions: can now reach `stats.example.net`',
        fix: "hive-mcp update notes --accept-sensitive",
      },
    ]);
    expect(await hosts()).toEqual(narrow.hosts);
    await user.run(["update", "notes", "--accept-sensitive"]);
    expect(await hosts()).toEqual(wide.hosts);

    shelf.publish("notes", { version: "1.0.2", permissions: {} });
    await user.run(["update", "notes"]);
    const back = ["install", "notes", "--version", "1.0.0", "--yes"];
    expect([codesOf((await user.json(back)).findings), await hosts()]).toEqual([["SERVER_NEEDS_CONSENT"], []]);
    await user.run([...back, "--accept-sensitive"]);
    expect(await hosts()).toEqual(narrow.hosts);
  });

  test("is asked about by `sync`, and a clone gets those of the locked release", async () => {
    const shelf = tempShelf().publish("tasks", { permissions: narrow });
    const project = projectOf(shelf.user(), { servers: { tasks: {} } });
    await project.run(["sync", "--yes"]);
    shelf.publish("tasks", { version: "1.0.1" });
    const clone = project.clone(shelf.user());
    await clone.run(["sync", "--yes"]);
    expect((await clone.json(["info", "tasks"])).reach.hosts).toEqual(narrow.hosts);

    project.edit("mcp_registry.json", (file) => Object.assign(file, { versions: { tasks: "1.0.1" } }));
    expect((await project.json(["sync", "--yes"])).findings).toMatchObject([
      { what: expect.stringContaining("no longer declares what it can reach") },
    ]);
    expect((await project.json(["sync", "--yes", "--accept-sensitive"])).servers).toMatchObject([{ version: "1.0.1" }]);
  });
});

describe.concurrent("on a user's machine", () => {
  test("doctor tells starts from works, and leaves the user's folder alone", async () => {
    const digest = npm.publish("@example/diary", "1.0.0", reachingPackage({ tools: NOTE_TOOLS }));
    const pin = { ecosystem: "npm", name: "@example/diary", version: "1.0.0", digest };
    const tools = toolsOf({ tools: NOTE_TOOLS }).map(({ name }) => tool(name));
    const release = (version, examples) => ({ version, examples, tools, pin, credentials: [ROOT] });
    const shelf = tempShelf().pin("diary", release("1.0.0", NOTE_EXAMPLES));
    const [user, folder] = [shelf.user(), tempFolder()];
    async function examplesCheck() {
      const { exitCode, servers } = await user.json(["doctor", "diary"]);
      const { status, note } = servers[0].checks.find(({ check }) => check === "examples");
      return `${exitCode} ${status}: ${note}`;
    }
    await user.run(["install", "diary", "--set", `ROOT=${folder}`]);
    expect([await examplesCheck(), readdirSync(folder)]).toEqual([
      expect.stringMatching(/^0 ok: it works: 2 examples/),
      [],
    ]);

    shelf.pin("diary", release("1.0.1", NOTE_EXAMPLES.slice(1)));
    await user.run(["update"]);
    expect(await examplesCheck()).toMatch(/^1 failed: The server starts, but example 1, "read", returned an error/);
  });

  test("search finds what needs no network, and info says what the others reach", async () => {
    const user = tempShelf()
      .put("offline", { permissions: { blocked: ["stats.example.net"] } })
      .put("online", { permissions: narrow })
      .put("unknown")
      .user();
    expect((await user.json(["search", "--no-network"])).results.map(({ name }) => name)).toEqual(["offline"]);
    expect((await user.run(["info", "offline"])).stdout).toMatch(
      /Hosts +none\n +Files +none\n +Blocked +stats\.example/,
    );
    expect((await user.run(["info", "unknown"])).stdout).toMatch(/Sandbox +not confined/);
  });
});
