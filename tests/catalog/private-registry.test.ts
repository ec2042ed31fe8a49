import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildIndex, indexText } from "../../src/catalog/index.ts";
import { loadCatalog } from "../../src/catalog/load.ts";
import { dataFiles, programFiles } from "../../src/catalog/site/files.ts";
import { codesOf } from "../support/cli.ts";
import { runDocCommands } from "../support/doc-commands.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { contractOf, manifestOf, TAXONOMY, tempRegistry } from "../support/registry.ts";

const pathOf = (name, file = "manifest.json") => `registry/servers/${name}/${file}`;
const contract = (name) =>
  contractOf(name, {}, [{ name: "echo", description: "Repeat a text", inputSchema: { type: "object" } }]);

/** An upstream with three entries, and a new registry that includes some of them. */
async function following(include = "notes") {
  const upstream = tempRegistry([], { "registry/taxonomy.json": { ...TAXONOMY, tags: { jotting: "Short notes" } } });
  const index = join(upstream, "registry_index.json");
  function publish(name, fields = {}) {
    writeFiles(upstream, { [pathOf(name)]: manifestOf(name, fields), [pathOf(name, "contract.json")]: contract(name) });
    writeFiles(upstream, { "registry_index.json": indexText(buildIndex(loadCatalog(upstream, new Date()))) });
  }
  publish("notes", { tags: ["jotting"] });
  publish("tasks");
  publish("unwanted");
  const user = tempHome();
  const root = join(user.home, "ours");
  expect((await user.run(["registry", "init", "ours", "--upstream", index, "--include", include])).exitCode).toBe(0);
  const pull = (...flags) => user.json(["registry", "pull", "--root", root, ...flags]);
  const manifest = (name) => readJson(root, pathOf(name));
  const listed = () => readdirSync(join(root, "registry/servers")).filter((name) => name !== ".gitkeep");
  return { upstream, index, publish, user, root, pull, manifest, listed };
}

describe("registry pull", () => {
  test("takes only what is included, with its tags, and only with --write", async () => {
    const { publish, root, pull, manifest, listed } = await following();
    expect((await pull()).results).toEqual([{ name: "notes", status: "added", to: "1.0.0", urgent: false }]);
    expect(listed()).toEqual([]);
    await pull("--write");
    expect(listed()).toEqual(["notes"]);
    expect(readJson(root, pathOf("notes", "contract.json"))).toEqual(contract("notes"));
    expect(loadCatalog(root, new Date())).toMatchObject({
      taxonomy: { tags: { jotting: "Short notes" } },
      warnings: [],
    });
    expect((await pull("--write")).results).toMatchObject([{ status: "current" }]);

    publish("notes", { version: "1.1.0", deprecated: true, deprecated_by: "unwanted" });
    expect((await pull("--write")).results).toMatchObject([{ status: "updated", from: "1.0.0", to: "1.1.0" }]);
    expect([listed(), manifest("notes").deprecated, manifest("notes").deprecated_by]).toEqual([
      ["notes"],
      true,
      undefined,
    ]);
    publish("notes");
    expect(codesOf((await pull("--write")).findings)).toEqual(["PULL_NOT_TAKEN"]);
    expect(manifest("notes").version).toBe("1.1.0");
  });

  test("never overwrites an entry of the registry's own, or an edit, and goes on with the others", async () => {
    const { publish, root, pull, manifest } = await following("notes,tasks,taks");
    const own = manifestOf("notes", { description: "Our own notes" });
    writeFiles(root, { [pathOf("notes")]: own });
    const first = await pull("--write");
    expect([first.exitCode, codesOf(first.findings)]).toEqual([1, ["PULL_LOCAL_ENTRY", "PULL_NOT_UPSTREAM"]]);
    expect([manifest("notes"), manifest("tasks").version]).toEqual([own, "1.0.0"]);

    const edited = { ...manifest("tasks"), description: "Our own words" };
    writeFiles(root, { [pathOf("tasks")]: edited });
    publish("tasks", { version: "1.0.1", withdrawn: "It leaks." });
    expect((await pull("--write")).results[1]).toMatchObject({ status: "skipped", urgent: true });
    expect(manifest("tasks")).toEqual(edited);
  });

  test("skips an entry whose package the registry lists under another name", async () => {
    const { root, pull, listed } = await following();
    writeFiles(root, { [pathOf("zettel")]: { ...manifestOf("notes"), name: "zettel" } });
    expect(codesOf((await pull("--write")).findings)).toEqual(["MANIFEST_DUPLICATE_SERVER"]);
    expect(listed()).toEqual(["zettel"]);
  });

  test("takes an entry from an index that has the npx flags of release 0.1.0", async () => {
    const { upstream, index, pull, listed } = await following();
    const published = readJson(index);
    const { notes } = published.servers;
    notes.stdio.args = notes.native.stdio.args.flatMap((arg) =>
      arg.startsWith("--before") ? ["--prefer-offline", arg] : arg,
    );
    delete notes.native;
    expect(notes.stdio.args).toContain("--prefer-offline");
    writeFiles(upstream, { "registry_index.json": published });
    expect([codesOf((await pull("--write")).findings), listed()]).toEqual([[], ["notes"]]);
  });

  test.each([
    ["another argument", "manifest.json", (file) => file.stdio.args.push("--more")],
    ["another name", "manifest.json", (file) => Object.assign(file, { name: "tasks" })],
    ["another tool", "contract.json", (file) => Object.assign(file.tools[0], { description: "Other words" })],
    ["another digest", "contract.json", (file) => Object.assign(file.package, { digest: "sha512-BBBB" })],
  ])("refuses files with %s than the index has", async (_, file, change) => {
    const { upstream, pull, listed } = await following();
    const content = readJson(upstream, pathOf("notes", file));
    change(content);
    writeFiles(upstream, { [pathOf("notes", file)]: content });
    expect([codesOf((await pull("--write")).findings), listed()]).toEqual([["PULL_UNVERIFIED"], []]);
  });

  test("withdraws malware and withdrawals at once, and a later release lifts that", async () => {
    const { upstream, index, publish, root, pull, manifest } = await following("notes,tasks");
    await pull("--write");
    publish("tasks", { version: "1.0.1", withdrawn: "It leaks." });
    const published = readJson(index);
    published.servers.notes.advisories = [{ id: "MAL-1", package: "@example/notes", version: "1.2.3" }];
    writeFiles(upstream, { "registry_index.json": published });
    rmSync(join(upstream, pathOf("tasks", "contract.json")));
    expect((await pull("--write")).results).toMatchObject([
      { status: "withdrawn", urgent: true, to: "1.0.1-0", reason: "It is reported as malware (MAL-1)." },
      { status: "withdrawn", urgent: true, to: "1.0.1", reason: "It leaks." },
    ]);
    expect(buildIndex(loadCatalog(root, new Date())).servers.notes.withdrawn).toContain("MAL-1");

    publish("tasks", { version: "1.0.2" });
    await pull("--write");
    expect([manifest("tasks").withdrawn, manifest("notes").withdrawn]).toEqual([undefined, expect.any(String)]);
  });

  test("takes every committed entry from a built site, and does not fall back on an old copy of its index", async () => {
    const catalog = loadCatalog(".", new Date());
    const index = buildIndex(catalog);
    const files = new Map([...dataFiles(catalog, index, []), ...programFiles(catalog, index, [], "http://site/")]);
    const site = await listen(({ url }, response) =>
      response.writeHead(files.has(url.slice(1)) ? 200 : 404).end(files.get(url.slice(1))),
    );
    onTestFinished(site.close);
    const wanted = catalog.entries.filter(({ manifest }) => !manifest.withdrawn);
    const names = wanted.map(({ manifest }) => manifest.name).join();
    const user = tempHome();
    await user.run(["registry", "init", ".", "--upstream", `${site.url}/registry_index.json`, "--include", names]);
    expect((await user.json(["registry", "pull", "--write"])).findings).toEqual([]);
    const recorded = ({ contract, lock }) => ({ contract, lock });
    expect(loadCatalog(user.home, new Date()).entries.map(recorded)).toEqual(wanted.map(recorded));

    files.clear();
    expect(codesOf((await user.json(["registry", "pull"])).findings)).toEqual(["INDEX_UNAVAILABLE"]);
  });
});

test("registry init overwrites nothing, and --upgrade only its own workflows", async () => {
  const { user, root } = await following();
  const init = (...flags) => user.json(["registry", "init", "ours", ...flags]);
  const settings = readJson(root, "registry/settings.json");
  expect(codesOf((await init()).findings)).toEqual(["REGISTRY_FOLDER_IN_USE"]);
  await init("--upgrade", "--ref", "v9.0.0");
  expect(readFileSync(join(root, ".github/workflows/pull.yml"), "utf8")).toContain("/pull.yml@v9.0.0");
  expect(readJson(root, "registry/settings.json")).toEqual(settings);
  writeFiles(root, { ".github/workflows/check.yml": "name: Ours\n" });
  expect(codesOf((await init("--upgrade")).findings)).toEqual(["REGISTRY_FOLDER_IN_USE"]);

  for (const flags of [
    ["--include", "notes"],
    ["--upstream", "x.json", "--include", "../notes"],
    ["--ref", "a b"],
  ])
    expect((await user.run(["registry", "init", "other", ...flags])).exitCode).toBe(2);
  expect(existsSync(join(user.home, "other"))).toBe(false);
});

test("the guide's commands work", async () => {
  const user = tempHome();
  const clone = writeFiles(join(user.home, "old-clone"), { [pathOf("orders")]: manifestOf("orders") });
  cpSync("registry/taxonomy.json", join(clone, "registry/taxonomy.json"));
  cpSync("registry/history/memory.json", join(clone, "registry/history/orders.json"));
  const upstream = tempFolder({ "registry_index.json": indexText(buildIndex(loadCatalog(".", new Date()))) });
  cpSync("registry/servers", join(upstream, "registry/servers"), { recursive: true });
  const rewrite = (command) => command.replace("--upstream default", `--upstream ${upstream}/registry_index.json`);
  await runDocCommands("docs/private-registry.md", { cwd: user.home, env: user.env, rewrite });
  expect(Object.keys(readJson(user.home, "new-registry/registry_index.json").servers)).toEqual(["memory", "orders"]);
});
