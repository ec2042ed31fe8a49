import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { describe, expect, it } from "vitest";
import { credential, tempShelf } from "../local/shelf.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { hubInWorld, publishReacher } from "./support.ts";

const shelf = tempShelf();
publishReacher(shelf, "worker", {
  credentials: [credential("ROOT", { kind: "path", secret: false, required: false, default: "." })],
  permissions: { files: ["project"] },
});
publishReacher(shelf, "client", {
  credentials: [credential("SITE_URL", { secret: false, required: false })],
  permissions: { hosts: ["{SITE_URL}", "api.outside.test:6379"] },
});

describe.concurrent("a confined server", () => {
  it("is not given the home, or a client's settings, because the hub runs there", async () => {
    const user = shelf.user();
    const checkout = ".cursor/worktrees/app";
    writeFiles(user.home, { ".cursor/mcp.json": "keys", [`${checkout}/.git`]: "", [`${checkout}/a.txt`]: "code" });
    await user.run(["install", "worker"]);
    const readFrom = async (folder, path) =>
      (await hubInWorld(user, { cwd: join(user.home, folder) }))("read", { path });
    for (const folder of [".", ".cursor"]) expect(await readFrom(folder, "~/.cursor/mcp.json")).toMatch(/^ENOENT/);
    expect(await readFrom(checkout, "a.txt")).toBe("code");
  });

  it("has a project's folders, but no link that takes one's place until the user permits it", async ({ expect }) => {
    const user = shelf.user();
    const project = tempFolder({
      "docs/a.txt": "",
      "notes/a.txt": "note",
      "mcp_registry.json": { servers: { client: { allow_paths: ["docs"], args: ["--root=./notes"] } } },
    });
    const outside = tempFolder({ "a.txt": "private" });
    await user.run(["sync", "--yes"], { cwd: project });
    rmSync(join(project, "docs"), { recursive: true });
    symlinkSync(outside, join(project, "docs"));
    const call = await hubInWorld(user, { args: ["--agent", project] });
    expect(await call("read", { path: "notes/a.txt" })).toBe("note");
    const read = () => call("read", { path: "docs/a.txt" });
    const refusal = await read();
    expect(refusal).toMatch(new RegExp(`^ENOENT.*which leads to ${outside}/a.txt`, "s"));
    await user.run(refusal.split("permit that: hive-mcp ")[1].trim().split(" "), { cwd: project });
    await expect.poll(read, { timeout: 20_000 }).toBe("private");
  });

  it("has the proxy and the authority that were set for it alone, and is told of a refused https", async () => {
    const user = shelf.user();
    const folder = tempFolder({ "ca.pem": rootCertificates[0], key: "secret" });
    const values = [
      "HTTPS_PROXY=http://me:p%40ss@127.0.0.1:3128",
      "SITE_URL=http://api.example.test",
      `NODE_EXTRA_CA_CERTS=${folder}/ca.pem`,
      `SSL_CERT_FILE=${folder}/key`,
    ];
    await user.run(["install", "client", ...values.flatMap((value) => ["--set", value])]);
    const call = await hubInWorld(user);
    expect(await call("talk", { host: "api.outside.test", port: 6379 })).toBe("pong");
    expect(await call("variable", { name: "HTTPS_PROXY" })).toBe("unset");
    expect(await call("read", { path: `${folder}/ca.pem` })).toBe(rootCertificates[0]);
    expect(await call("read", { path: `${folder}/key` })).toMatch(/^ENOENT/);
    expect(await call("get", { url: "https://api.example.test/" })).toContain("was refused api.example.test:443");
  });

  it("keeps what it saved when it is given a real folder, and when a release gives it the user's home", async ({
    expect,
  }) => {
    const own = publishReacher(tempShelf(), "jotter");
    const user = own.user();
    await user.run(["install", "jotter"]);
    writeFiles(user.home, { ".jotter-mcp/state": "old", ".gitconfig": "mine", "papers/drafts/a.txt": "" });
    publishReacher(own, "jotter", { version: "1.1.0", permissions: {} });
    await user.run(["update", "jotter", "--yes"]);
    const call = await hubInWorld(user);
    const paths = [".jotter-mcp/state", ".later/notes", ".gitconfig", "papers/drafts/b.txt"];
    for (const path of paths) await call("write", { path: `~/${path}` });
    await user.run(["config", "jotter", "--allow-path", "papers"]);
    await expect.poll(() => call("read", { path: "~/papers/drafts/a.txt" }), { timeout: 20_000 }).toBe("");
    expect(await call("read", { path: "~/papers/drafts/b.txt" })).toBe("written");
    await call.close();

    publishReacher(own, "jotter", { version: "1.2.0", permissions: { files: "any" } });
    const { stderr } = await user.run(["update", "jotter", "--yes", "--accept-sensitive"]);
    expect(stderr).toContain(`jotter now uses your ${user.home}/.gitconfig. What it saved there stays in`);
    const texts = paths.map((path) => readFileSync(join(user.home, path), "utf8"));
    expect(texts).toEqual(["written", "written", "mine", "written"]);
  });
});
