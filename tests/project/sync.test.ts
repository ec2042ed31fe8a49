import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { credential, tempShelf, tool } from "../local/shelf.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { FILE, LOCK, PROJECT, projectOf } from "./support.ts";

const tools = [tool("info")];
const root = credential("ROOT", { kind: "path", secret: false });

describe.concurrent("sync", () => {
  test("gives a clone the locked release, asks only for consent and secrets, and update moves the lock", async () => {
    const fields = { credentials: [root, credential("TOKEN")] };
    const shelf = tempShelf().publish("files", { tools, ...fields });
    const author = projectOf(shelf.user());
    const added = await author.json([
      "install",
      "files",
      "--project",
      "--set",
      "ROOT=.",
      "--set",
      "TOKEN=authors-token",
    ]);
    expect(added).toMatchObject({ exitCode: 0, findings: [] });
    expect(author.read(FILE)).toEqual({ servers: { files: { set: { ROOT: PROJECT } } } });
    for (const text of ["authors-token", author.folder, author.user.home, shelf.root])
      expect(author.text(LOCK)).not.toContain(text);
    expect(existsSync(join(author.user.state, "installed.json"))).toBe(false);

    shelf.publish("files", { tools: [...tools, tool("echo")], ...fields, version: "1.1.0", packageVersion: "1.1.0" });
    const clone = author.clone(shelf.user());
    const asked = await clone.json(["sync"]);
    expect([asked.exitCode, codesOf(asked.findings)]).toEqual([1, ["PROJECT_NEEDS_SYNC"]]);
    for (const text of ["@example/files@1.0.0", `ROOT=${PROJECT}`, shelf.index]) expect(asked.stderr).toContain(text);
    expect((await clone.json(["sync", "--yes"])).findings).toMatchObject([
      { fix: "hive-mcp config files --set TOKEN=…" },
    ]);
    await clone.run(["config", "files", "--secret", "TOKEN"], { input: "clones-token" });
    expect(await clone.json(["sync", "--frozen", "--yes"])).toMatchObject({
      exitCode: 0,
      servers: [{ version: "1.0.0" }],
    });
    expect(await (await clone.hub()).json("info")).toMatchObject({
      cwd: clone.folder,
      env: { ROOT: clone.folder, TOKEN: "clones-token" },
    });
    expect(await clone.json(["sync"])).toMatchObject({ servers: [{ status: "unchanged" }], lock_changed: false });
    expect(clone.text(LOCK)).toBe(author.text(LOCK));

    const updated = await author.json(["update"]);
    expect(updated.servers).toMatchObject([
      { status: "updated", changes: expect.arrayContaining([expect.objectContaining({ tool: "echo" })]) },
    ]);
    expect(Object.keys(author.read(LOCK).servers.files.tools)).toEqual(["echo", "info"]);
    expect((await author.json(["sync", "--frozen"])).exitCode).toBe(0);
    writeFiles(clone.folder, { [LOCK]: author.text(LOCK) });
    expect(await (await clone.hub()).names()).toEqual([]);
    expect((await clone.json(["sync", "--yes"])).servers).toMatchObject([{ version: "1.1.0" }]);
    expect((await (await clone.hub()).json("info")).env.TOKEN).toBe("clones-token");
    expect(clone.text(LOCK)).toBe(author.text(LOCK));
  });

  test("--frozen installs nothing from a lock that lacks a server, has one too many, or has other tools", async () => {
    const shelf = tempShelf().put("one").put("two");
    const author = projectOf(shelf.user(), { servers: { one: {} } });
    const frozen = async (project) => codesOf((await project.json(["sync", "--frozen", "--yes"])).findings);
    expect([await frozen(author), existsSync(join(author.folder, LOCK))]).toEqual([["PROJECT_LOCK_OUTDATED"], false]);
    await author.run(["sync", "--yes"]);
    const clone = author.clone(shelf.user());
    clone.edit(LOCK, ({ servers }) => Object.assign(servers.one.tools, { echo: "0" }));
    expect(await frozen(clone)).toEqual(["PROJECT_LOCK_OUTDATED"]);
    expect((await clone.json(["sync", "--yes"])).findings).toMatchObject([{ detail: "echo has changed" }]);
    await clone.run(["sync", "--yes", "--accept-tools"]);
    expect(clone.text(LOCK)).toBe(author.text(LOCK));

    writeFiles(author.folder, { [FILE]: { servers: {} } });
    expect(await frozen(author)).toEqual(["PROJECT_LOCK_OUTDATED"]);
    expect(codesOf((await author.json(["sync"])).findings)).toEqual(["PROJECT_SERVER_UNUSED"]);
    await author.run(["remove", "one", "--project"]);
    expect([(await author.json(["sync"])).findings, author.read(LOCK).servers]).toEqual([[], {}]);
  });

  test("refuses a release that the index never recorded, a withdrawn one, and a sensitive one with only --yes", async () => {
    const shelf = tempShelf()
      .publish("kept")
      .put("risky", { tools: [tool("wipe")], security_sensitive: true });
    const author = projectOf(shelf.user(), { servers: { kept: {}, risky: {} } });
    const first = await author.json(["sync", "--yes"]);
    expect(first.servers.map(({ status }) => status)).toEqual(["installed", "failed"]);
    expect(first.findings).toMatchObject([{ fix: "hive-mcp sync --yes --accept-sensitive" }]);
    const sync = async (project) => codesOf((await project.json(["sync", "--yes", "--accept-sensitive"])).findings);
    expect(await sync(author)).toEqual([]);

    const forged = author.clone(shelf.user());
    forged.edit(LOCK, ({ servers }) => Object.assign(servers.kept.package, { version: "6.6.6" }));
    expect(await sync(forged)).toEqual(["PROJECT_LOCK_INVALID"]);
    shelf.amend("kept", { withdrawn: "It leaks files." });
    expect([await sync(author), await sync(author.clone(shelf.user()))]).toEqual([
      ["SERVER_WITHDRAWN"],
      ["SERVER_WITHDRAWN"],
    ]);
  });

  test("two branches that update neighbouring servers merge, and a real conflict is named", async () => {
    const shelf = tempShelf().put("one").put("two");
    const project = projectOf(shelf.user(), { servers: { two: {}, one: {} } });
    await project.run(["sync", "--yes"]);
    const [base, other] = [project.clone(shelf.user()), project.clone(project.user)];
    await other.run(["sync", "--yes"]);
    for (const name of ["one", "two"]) shelf.put(name, { version: "1.1.0", tools: [tool("echo"), tool("info")] });
    await project.run(["update", "one"]);
    await other.run(["update", "two"]);
    await execa("git", ["merge-file", ...[project, base, other].map(({ folder }) => join(folder, LOCK))]);
    const merged = await project.json(["sync", "--frozen", "--yes"]);
    expect(merged.servers).toMatchObject([
      { version: "1.1.0", status: "installed" },
      { version: "1.1.0", status: "unchanged" },
    ]);

    writeFiles(project.folder, {
      [LOCK]: project.text(LOCK).replace('    "two"', "<<<<<<< HEAD\n=======\n>>>>>>> main\n$&"),
    });
    expect((await project.json(["sync"])).findings).toMatchObject([{ what: "The lock has a merge conflict" }]);
  });

  test("never writes through a lock that is a link", async () => {
    const project = projectOf(tempShelf().put("one").user(), { servers: { one: {} } });
    const target = join(tempFolder(), "profile");
    symlinkSync(target, join(project.folder, LOCK));
    expect([codesOf((await project.json(["sync", "--yes"])).findings), existsSync(target)]).toEqual([
      ["PROJECT_LOCK_INVALID"],
      false,
    ]);
  });

  test("an edit keeps the layout of the user's file", async () => {
    const text =
      '\ufeff{\r\n\t"_note": "ours",\r\n\t"servers": {\r\n\t\t"one": { "deny": ["x*"] }\r\n\t},\r\n\t"include": []\r\n}';
    const project = projectOf(tempShelf().put("one").put("two").user(), text);
    await project.run(["install", "two", "--project", "--as", "second"]);
    expect(readFileSync(join(project.folder, FILE), "utf8")).toBe(
      text.replace('["x*"] }', '["x*"] },\r\n\t\t"second": {\r\n\t\t\t"use": "two"\r\n\t\t}'),
    );
    await project.run(["remove", "second"]);
    expect([project.text(FILE), project.read(LOCK).servers]).toEqual([text, {}]);
  });

  test.for([
    [{ use: "one", command: "node" }, "PROJECT_SERVER_INVALID"],
    [{ url: "https://example.com/mcp", args: ["x"] }, "PROJECT_SERVER_INVALID"],
    [{ url: "file:///etc/passwd" }, "MCP_INSTALL_FAILED"],
    [{ set: { A: `\${keychain:other}` } }, "PROJECT_SERVER_INVALID"],
    [{ readOnly: true }, "SCHEMA_UNKNOWN_FIELD"],
    [{ env: { A: "b" } }, "SCHEMA_UNKNOWN_FIELD"],
    [{ use: "absent" }, "MCP_INSTALL_FAILED"],
  ])("refuses %j", async ([server, code]) => {
    const project = projectOf(tempShelf().put("one").user(), { servers: { one: server } });
    expect(await project.json(["sync", "--yes"])).toMatchObject({ exitCode: 1, findings: [{ code }] });
  });
});
