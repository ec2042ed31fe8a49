import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { npm, tempShelf } from "../local/shelf.ts";
import { fixturePackage } from "../probe/support.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { lacks } from "../support/tools.ts";
import { FILE, LOCK, projectOf } from "./support.ts";

const newUser = (env = {}, shelf = tempShelf().put("memory")) =>
  shelf.user({ env: { npm_config_cache: tempFolder(), ...env } });

/** What sync says of a clone whose locked tree someone has changed, with its digest made to fit. */
async function syncForged(author, user, change) {
  const clone = author.clone(user);
  clone.edit(LOCK, ({ servers }) => {
    const [locked] = Object.values(servers);
    locked.packages = change(locked.packages);
    locked.package.tree_digest = treeDigest({ ecosystem: locked.package.ecosystem, packages: locked.packages });
  });
  const { findings } = await clone.json(["sync", "--yes"]);
  expect(codesOf(findings)).toEqual(["PROJECT_LOCK_INVALID"]);
  return findings[0].what;
}

describe.concurrent("an unlisted package in a project", () => {
  test("is locked with its tree, which a clone gets only if it fits the packages' own ranges", async () => {
    const pidFile = join(tempFolder(), "pids");
    const digests = Object.fromEntries(
      ["2.0.0", "1.0.0"].map((version) => [version, npm.publish("sky-helper", version)]),
    );
    const extra = { name: "sky-extra", version: "1.0.0", digests: [npm.publish("sky-extra", "1.0.0")] };
    npm.publish("@acme/sky-mcp", "1.0.0", fixturePackage({ pidFile }, { dependencies: { "sky-helper": "^1.0.0" } }));
    const author = projectOf(newUser());
    expect((await author.json(["install", "npm:@acme/sky-mcp", "--project"])).exitCode).toBe(0);
    expect(author.read(FILE)).toEqual({ servers: { sky: { use: "npm:@acme/sky-mcp" } } });
    expect(author.text(LOCK)).not.toContain(npm.host);

    rmSync(pidFile);
    const user = newUser();
    const swapped = { name: "sky-helper", version: "2.0.0", digests: [digests["2.0.0"]] };
    const changes = [
      ([top]) => [top, swapped],
      ([top]) => [top, { ...extra, path: "node_modules/sky-helper" }],
      ([top]) => [top],
      (all) => [...all, extra],
    ];
    const refusals = [];
    for (const change of changes) refusals.push(await syncForged(author, user, change));
    expect(refusals).toEqual([
      "@acme/sky-mcp@1.0.0 asks for sky-helper@^1.0.0, and the lock has sky-helper@2.0.0",
      "@acme/sky-mcp@1.0.0 asks for sky-helper@^1.0.0, and the lock has sky-extra@1.0.0",
      "@acme/sky-mcp@1.0.0 asks for sky-helper@^1.0.0, and the lock has none",
      "The lock has sky-extra@1.0.0, which no package asks for",
    ]);
    const renamed = author.clone(user);
    renamed.edit(LOCK, ({ servers }) => Object.assign(servers.sky.package, { name: "sky-helper" }));
    expect([codesOf((await renamed.json(["sync", "--yes"])).findings), existsSync(pidFile)]).toEqual([
      ["PROJECT_LOCK_INVALID"],
      false,
    ]);

    npm.publish("sky-helper", "1.1.0");
    const clone = author.clone(user);
    expect((await clone.json(["sync", "--yes"])).exitCode).toBe(0);
    expect(clone.text(LOCK)).toBe(author.text(LOCK));
    await clone.run(["update"]);
    expect(clone.read(LOCK).servers.sky.packages[1].version).toBe("1.1.0");
    npm.advise("sky-helper", "1.1.0", "MAL-2027-1");
    expect((await clone.clone(newUser()).json(["sync", "--yes"])).findings).toMatchObject([
      { what: expect.stringContaining("malware") },
    ]);
  });

  test("has its second instance's name before its tools, and says when a tool is hidden", async () => {
    npm.publish("twice", "1.0.0", fixturePackage({ tools: ["echo"] }));
    const project = projectOf(newUser(), { servers: { a: { use: "npm:twice" }, b: { use: "npm:twice@1.0.0" } } });
    expect((await project.json(["sync", "--yes"])).findings).toEqual([]);
    expect(await (await project.hub()).names()).toEqual(["echo", "b_echo"]);
    expect((await project.json(["install", "memory", "--project"])).findings).toMatchObject([
      { code: "SELECTION_SHADOWED", what: 'The agent does not get echo of "memory"' },
    ]);
  });

  test("gets its entry when the index lists the package", async () => {
    const shelf = tempShelf().publish("risky", { security_sensitive: true });
    const project = projectOf(newUser({}, shelf), { servers: { mine: { use: "npm:@example/risky" } } });
    expect(codesOf((await project.json(["sync", "--yes"])).findings)).toEqual(["SERVER_SENSITIVE"]);
    await project.run(["sync", "--yes", "--accept-sensitive"]);
    const clone = project.clone(newUser({}, shelf));
    expect((await clone.json(["sync", "--frozen", "--yes", "--accept-sensitive"])).exitCode).toBe(0);
  });

  test("stays at the version in its name until it is unpinned", async () => {
    for (const version of ["1.0.0", "1.1.0"]) npm.publish("@acme/tide-mcp", version, fixturePackage());
    const project = projectOf(newUser(), { servers: { tide: { use: "npm:@acme/tide-mcp@1.0.0" } } });
    await project.run(["sync", "--yes"]);
    expect((await project.json(["update"])).servers).toMatchObject([{ status: "pinned", from: "1.0.0" }]);
    await project.run(["update", "tide", "--unpin"]);
    expect(project.read(FILE).servers.tide.use).toBe("npm:@acme/tide-mcp");
    expect((await project.json(["sync", "--frozen"])).servers).toMatchObject([
      { status: "unchanged", version: "1.1.0" },
    ]);
  });

  test.skipIf(lacks("uv"))("can come from PyPI, with the same check of its tree", async () => {
    const index = await startPythonIndex();
    const release = (name, version) => ({ name, version, digests: [index.publish(name, version, { source: "#" })] });
    const [swapped, extra] = [
      release("rain-helper", "2.0.0"),
      release("rain-extra", "1.0.0"),
      release("rain-helper", "1.0.0"),
    ];
    index.publish("rain-mcp", "1.0.0", { source: PYTHON_SERVER, requires: ["rain-helper<2"] });
    const pythonUser = () => newUser({ ...index.env, UV_CACHE_DIR: tempFolder() });
    const author = projectOf(pythonUser(), { servers: { rain: { use: "pypi:rain-mcp" } } });
    expect((await author.json(["sync", "--yes"])).findings).toEqual([]);
    const user = pythonUser();
    expect(await syncForged(author, user, ([, top]) => [swapped, top])).toContain("are not those that");
    expect(await syncForged(author, user, (all) => [extra, ...all])).toContain("which no package asks for");
    expect((await author.clone(user).json(["sync", "--frozen", "--yes"]).finally(index.close)).exitCode).toBe(0);
    const second = author.clone(user);
    expect([(await second.json(["sync", "--yes"])).exitCode, (await second.json(["health"])).exitCode]).toEqual([0, 0]);
  });
});
