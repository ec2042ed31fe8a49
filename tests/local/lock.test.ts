import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { buildIndex } from "../../src/catalog/index.ts";
import { loadCatalog } from "../../src/catalog/load.ts";
import { dataFiles, programFiles } from "../../src/catalog/site/files.ts";
import { readLockFile, treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { clonesIndex } from "../../src/local/index/cache.ts";
import { findLock } from "../../src/local/index/lock.ts";
import { PUBLIC_INDEX } from "../../src/local/state/config.ts";
import { fixturePackage } from "../probe/support.ts";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";

const npm = await startNpmRegistry();
afterAll(() => npm.close());

const publishHelper = (name, version, text = version, fields = {}) =>
  npm.publish(`${name}-helper`, version, { files: { "text.txt": text }, ...fields });

/** A registry whose one entry was recorded by a real probe, with its helper at 1.1.0. */
async function recorded(name) {
  publishHelper(name, "1.0.0");
  publishHelper(name, "1.1.0");
  npm.publish(`@example/${name}`, "1.0.0", fixturePackage({}, { dependencies: { [`${name}-helper`]: "^1.0.0" } }));
  const root = tempRegistry([manifestOf(name)]);
  const run = (...args) => hiveMcpJson(args, { cwd: root, env: { ...npm.env, npm_config_cache: tempFolder() } });
  const publishIndex = async () => [await run("registry", "health", "--write"), await run("registry", "index")];
  await publishIndex();
  const folder = join(root, "registry/servers", name);
  return { root, folder, run, publishIndex, index: join(root, "registry_index.json") };
}

/** A user with an empty npm cache. */
const userOf = (index, env = {}) => tempHome({ index, env: { ...npm.env, npm_config_cache: tempFolder(), ...env } });

function installedFile(user, suffix) {
  const path = readdirSync(user.state, { recursive: true }).find((one) => one.endsWith(suffix));
  return path && readFileSync(join(user.state, path), "utf8");
}

describe.concurrent("a release with a lock", () => {
  it("installs the recorded bytes without reading any metadata, and is refused by name once they are gone", async () => {
    const { folder, index, run } = await recorded("moved");
    const lock = readLockFile(join(folder, "lock.json"));
    expect(readJson(index).servers.moved.package.tree_digest).toBe(treeDigest(lock));
    expect(readFileSync(join(folder, "lock.json"), "utf8")).not.toContain(npm.host);

    // Deprecated, with `latest` moved back: by date, npm now takes 1.0.0.
    publishHelper("moved", "1.1.0", "1.1.0", { deprecated: "Do not use" });
    publishHelper("moved", "1.0.0");
    const user = userOf(index);
    const asked = () => npm.requests.filter((path) => path === "moved-helper").length;
    const before = asked();
    expect((await user.json(["install", "moved"])).exitCode).toBe(0);
    expect([installedFile(user, "moved-helper/text.txt"), asked()]).toEqual(["1.1.0", before]);
    expect(installedFile(user, "/lock.json")).toBe(readFileSync(join(folder, "lock.json"), "utf8"));

    publishHelper("moved", "1.1.0", "other bytes");
    const refusal = { code: "INSTALL_DIGEST_MISMATCH", what: expect.stringContaining("moved-helper@1.1.0") };
    expect(await userOf(index).json(["install", "moved"])).toMatchObject({ exitCode: 1, findings: [refusal] });
    expect((await run("registry", "health")).results).toMatchObject([{ state: "failing", findings: [refusal] }]);

    // npm's cache still has the recorded bytes.
    expect((await user.json(["install", "moved", "--force"])).exitCode).toBe(0);
    expect(installedFile(user, "moved-helper/text.txt")).toBe("1.1.0");
  });

  it("installs an older release from its own lock, through a private copy of the built site", async () => {
    const { root, folder, run, publishIndex } = await recorded("older");
    publishHelper("older", "1.2.0");
    writeFiles(folder, { "manifest.json": manifestOf("older", { version: "1.0.1" }) });
    await run("test", folder, "--update", "--write");
    await publishIndex();

    const catalog = loadCatalog(root, new Date());
    const built = buildIndex(catalog);
    const files = new Map([
      ...dataFiles(catalog, built, []),
      ...programFiles(catalog, built, [], "https://a.example/"),
    ]);
    const site = await listen((request, response) => {
      const file = request.headers.authorization === "Bearer s3cret" && files.get(request.url.slice(1));
      response.writeHead(file ? 200 : 404).end(file || "");
    });
    const index = `${site.url}/registry_index.json`;
    const user = userOf(undefined);
    await user.run(["config", "--index-url", index, "--index-token"], { input: "s3cret\n" });
    expect((await user.json(["install", "older", "--version", "1.0.0"])).findings).toEqual([]);
    expect(installedFile(user, "older-helper/text.txt")).toBe("1.1.0");
    expect((await user.json(["update", "older", "--unpin"])).servers[0].tree).toEqual([
      { name: "older-helper", before: ["1.1.0"], after: ["1.2.0"] },
    ]);
    expect(installedFile(user, "older-helper/text.txt")).toBe("1.2.0");
    await site.close();
  });

  it("installs from an index that is served alone, for as long as its date gives the recorded tree", async () => {
    const { run } = await recorded("alone");
    const file = join(tempFolder(), "index.json");
    await run("registry", "index", "--out", file);
    // As a storage bucket does, it answers 403 for a file that it lacks.
    const host = await listen(({ url }, response) =>
      url === "/index.json" ? response.end(readFileSync(file)) : response.writeHead(403).end(),
    );
    const user = userOf(`${host.url}/index.json`);
    expect((await user.json(["install", "alone"])).findings).toEqual([]);
    expect(installedFile(user, "alone-helper/text.txt")).toBe("1.1.0");

    publishHelper("alone", "1.1.1");
    const fix = expect.stringMatching(/registry\/history\/alone\/\w+\.lock\.json/);
    expect((await userOf(file).json(["install", "alone"])).findings).toMatchObject([
      { code: "INSTALL_LOCK_MISMATCH", fix },
    ]);
    await host.close();
  });

  it("finds the lock of a listed entry in a clone, before the public index has been fetched", async () => {
    vi.stubEnv("HIVE_HOME", tempFolder());
    const index = clonesIndex(PUBLIC_INDEX);
    const { lock } = await findLock(index, index.entry("memory"));
    expect(lock).toEqual(readLockFile("registry/servers/memory/lock.json"));
  });

  it("never falls back to the date when its lock is missing or changed, and `test --write` restores it", async () => {
    const { root, folder, index, run } = await recorded("lost");
    const [path, history] = [join(folder, "lock.json"), join(root, "registry/history/lost")];
    const text = readFileSync(path, "utf8");
    rmSync(history, { recursive: true });
    const loseLockAndTree = () => {
      rmSync(path);
      publishHelper("lost", "1.1.0", "other bytes");
    };
    for (const damage of [() => writeFileSync(path, text.replace('"1.1.0"', '"1.0.0"')), loseLockAndTree]) {
      damage();
      expect(codesOf((await userOf(index).json(["install", "lost"])).findings)).toEqual(["INSTALL_LOCK_MISMATCH"]);
      expect(codesOf((await run("validate")).findings)).toContain("MANIFEST_STALE_LOCK");
      expect((await run("registry", "health")).results[0].code).toBe("INSTALL_LOCK_MISMATCH");
    }
    publishHelper("lost", "1.1.0");
    await run("test", folder, "--write");
    expect(readFileSync(path, "utf8")).toBe(text);

    // As an editor on Windows may save it.
    writeFileSync(path, `\uFEFF${JSON.stringify(JSON.parse(text), null, 4).replaceAll("\n", "\r\n")}`);
    expect((await userOf(index).json(["install", "lost"])).exitCode).toBe(0);
  });
});
