import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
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

  it("reaches its real place whole when the server stops, if it is a folder, and nothing beside it does", async () => {
    const folder = tempFolder({ "private.txt": "private" });
    const user = await userAllowing(`${folder}/out/shots`, "~/papers/new");
    const call = await hubInWorld(user);
    const paths = [`${folder}/out/shots/1.png`, `${folder}/out/other.txt`, `${user.home}/papers/new/a.txt`];
    for (const path of paths) expect(await call("write", { path, makeFolders: true })).toBe("done");
    await call("write", { path: `${folder}/out/shots/LOCK`, text: "" });
    expect(await call("read", { path: `${folder}/private.txt` })).toMatch(/^ENOENT/);
    await call.close();

    expect([textOf(paths[0]), textOf(paths[2])]).toEqual(["written", "written"]);
    const all = readdirSync(folder, { recursive: true }).sort();
    expect(all).toEqual(["out", "out/shots", "out/shots/1.png", "out/shots/LOCK", "private.txt"]);
  });

  it.each([["--allow-path"], ["--no-confine"]])(
    "lasts with its journal if it is a file, until %s moves both",
    async (flag) => {
      const folder = tempFolder();
      const paths = [`${folder}/notes.db`, `${folder}/notes.db-wal`];
      const user = await userAllowing(paths[0]);
      const first = await hubInWorld(user);
      for (const path of paths) await first("write", { path });
      await first.close();
      const second = await hubInWorld(user);
      for (const path of paths) expect(await second("read", { path })).toBe("written");
      await second.close();
      expect((await user.run(["health", "closed"])).stderr).toContain(`config closed --allow-path ${folder}`);
      expect(readdirSync(folder)).toEqual([]);

      await user.run(["config", "closed", flag, ...(flag === "--allow-path" ? [folder] : [])]);
      await user.run(["health", "closed"]);
      expect(paths.map((path) => textOf(path))).toEqual(["written", "written"]);
    },
  );

  it("does not come back when the user has deleted it, and a file's journal outlasts its server", async () => {
    const folder = tempFolder({ "notes.db": "rows", "out/a.txt": "old" });
    const user = await userAllowing(`${folder}/notes.db`, `${folder}/out`);
    const first = await hubInWorld(user);
    expect(await first("write", { path: `${folder}/notes.db-wal` })).toBe("done");
    await first.close();
    for (const name of readdirSync(folder)) rmSync(join(folder, name), { recursive: true });
    const second = await hubInWorld(user);
    expect(await second("read", { path: `${folder}/notes.db` })).toMatch(/^ENOENT/);
    expect(await second("read", { path: `${folder}/notes.db-wal` })).toBe("written");
    await second.close();
    expect(readdirSync(folder)).toEqual([]);
  });

  it("is shared by two hubs until the last one ends, and outlasts one that is killed", async () => {
    const folder = join(tempFolder(), "out");
    const path = join(folder, "notes.db");
    const user = await userAllowing(folder);
    const [first, second] = [await hubInWorld(user), await hubInWorld(user)];
    await first("write", { path, text: "first", makeFolders: true });
    expect(await second("read", { path })).toBe("first");
    await first.close();
    expect(existsSync(path)).toBe(false);

    await second("write", { path, text: "second" });
    process.kill(second.pid, "SIGKILL");
    await vi.waitUntil(() => !isRunning(second.pid), 30_000);
    expect(await (await hubInWorld(user))("read", { path })).toBe("second");
    expect(textOf(path)).toBe("second");
  });

  it("never becomes a link, and replaces no file of the user's", async () => {
    const folder = tempFolder();
    const user = await userAllowing(`${folder}/link`, `${folder}/out`);
    const call = await hubInWorld(user);
    expect(await call("write", { path: `${folder}/link`, linkTo: "~/.ssh" })).toBe("done");
    for (const name of ["a", "b"]) await call("write", { path: `${folder}/out/${name}`, makeFolders: true });
    writeFiles(folder, { "out/a": "the user's" });
    await call.close();
    expect(readdirSync(folder)).toEqual(["out"]);
    expect([textOf(folder, "out/a"), textOf(folder, "out/b")]).toEqual(["the user's", "written"]);
  });

  it("is not handed over through a link that the server has made", async () => {
    const folder = tempFolder();
    const user = await userAllowing(`${folder}/sub/authorized_keys`);
    const call = await hubInWorld(user);
    expect(await call("write", { path: `${folder}/sub/authorized_keys` })).toBe("done");
    await call.close();
    symlinkSync(join(user.home, ".ssh"), join(folder, "sub"));
    await user.run(["config", "closed", "--allow-path", folder]);
    expect(await user.run(["health", "closed"])).toMatchObject({ exitCode: 0 });
    expect(readdirSync(join(user.home, ".ssh"))).toEqual(["id_ed25519"]);
  });

  it("does not keep the server from starting when a file is in its way", async () => {
    const user = await userAllowing("~/papers/b.txt/under", "~/out/shots");
    rmSync(join(user.state, "data/closed/closed/home/out"), { recursive: true });
    writeFiles(user.state, { "data/closed/closed/home/out": "a file" });
    expect(await (await hubInWorld(user))("read", { path: "~/out" })).toBe("a file");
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
