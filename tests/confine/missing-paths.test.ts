import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { isRunning } from "../../src/process/is-running.ts";
import { tempShelf } from "../local/shelf.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { hubInWorld, publishReacher } from "./support.ts";

const shared = tempFolder();
const shelf = tempShelf();
publishReacher(shelf, "closed", { permissions: {} });
publishReacher(shelf, "exporter", { permissions: { files: [`${shared}/exports/`, "~/.pgpass"] } });

const textOf = (...parts) => readFileSync(join(...parts), "utf8");

async function userAllowing(...paths) {
  const user = shelf.user();
  writeFiles(user.home, { ".ssh/id_ed25519": "key", "papers/b.txt": "paper" });
  const flags = paths.flatMap((path) => ["--allow-path", path]);
  expect(await user.json(["install", "closed", ...flags])).toMatchObject({ exitCode: 0 });
  return user;
}

describe.concurrent("a permitted path that does not exist", () => {
  it("is made first if it is a declared folder, so that its files appear at once", async () => {
    const user = shelf.user();
    await user.run(["install", "exporter"]);
    const call = await hubInWorld(user);
    await call("write", { path: `${shared}/exports/1.json` });
    expect(textOf(shared, "exports/1.json")).toBe("written");
    await call.close();
    expect(existsSync(join(user.home, ".pgpass"))).toBe(false);
  });

  it("reaches its real place when the server stops, and nothing beside it does", async () => {
    const folder = tempFolder({ "private.txt": "private" });
    const user = await userAllowing(`${folder}/notes.db`, `${folder}/out/shots`, "~/papers/new.txt");
    const call = await hubInWorld(user);
    for (const path of [`${folder}/notes.db`, `${folder}/other.txt`, `${user.home}/papers/new.txt`])
      expect(await call("write", { path })).toBe("done");
    await call("write", { path: `${folder}/out/shots/1.png`, makeFolders: true });
    expect(await call("read", { path: `${folder}/private.txt` })).toMatch(/^ENOENT/);
    await call.close();

    const saved = [`${folder}/notes.db`, `${folder}/out/shots/1.png`, `${user.home}/papers/new.txt`];
    expect(saved.map((path) => textOf(path))).toEqual(["written", "written", "written"]);
    expect(readdirSync(folder).sort()).toEqual(["notes.db", "out", "private.txt"]);
  });

  it("is shared by two hubs until the last one ends, and outlasts one that is killed", async () => {
    const path = join(tempFolder(), "notes.db");
    const user = await userAllowing(path);
    const [first, second] = [await hubInWorld(user), await hubInWorld(user)];
    await first("write", { path, text: "first" });
    expect(await second("read", { path })).toBe("first");
    await first.close();
    expect(existsSync(path)).toBe(false);

    await second("write", { path, text: "second" });
    process.kill(second.pid, "SIGKILL");
    await vi.waitUntil(() => !isRunning(second.pid));
    expect(await (await hubInWorld(user))("read", { path })).toBe("second");
    expect(textOf(path)).toBe("second");
  });

  it("never becomes a link, and replaces no file of the user's", async () => {
    const folder = tempFolder();
    const user = await userAllowing(`${folder}/link`, `${folder}/notes.db`);
    const call = await hubInWorld(user);
    expect(await call("write", { path: `${folder}/link`, linkTo: "~/.ssh" })).toBe("done");
    await call("write", { path: `${folder}/notes.db` });
    writeFiles(folder, { "notes.db": "the user's" });
    await call.close();
    expect(readdirSync(folder)).toEqual(["notes.db"]);
    expect(textOf(folder, "notes.db")).toBe("the user's");
  });

  it("is not made through a link in a project", async () => {
    const user = shelf.user();
    const elsewhere = tempFolder();
    const project = tempFolder({ "mcp_registry.json": { servers: { closed: { allow_paths: ["docs/new.txt"] } } } });
    symlinkSync(elsewhere, join(project, "docs"));
    await user.run(["sync", "--yes"], { cwd: project });
    const call = await hubInWorld(user, { args: ["--agent", project] });
    expect(await call("write", { path: "docs/new.txt", makeFolders: true })).toBe("done");
    await call.close();
    expect(readdirSync(elsewhere)).toEqual([]);
  });
});
