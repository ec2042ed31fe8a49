import { existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { lacks } from "../support/tools.ts";
import { installationsOf, talkTo } from "./hive.ts";
import { tempShelf, tool } from "./shelf.ts";

const folderOf = (user, name) =>
  join(
    user.state,
    "servers",
    installationsOf(user).find((folder) => folder.startsWith(`${name}-`)),
  );

/** The text of each installed file whose path ends like this. */
const textsOf = (user, suffix) =>
  readdirSync(join(user.state, "servers"), { recursive: true })
    .filter((path) => path.endsWith(suffix) && !path.includes("lib64"))
    .map((path) => readFileSync(join(user.state, "servers", path), "utf8"));

/** What `hive mcp update` does: it writes the entry anew from the index, with a new time. */
function updateInHive(shelf, user, name) {
  const manifest = readJson(shelf.index).servers[name];
  const installed_at = new Date().toISOString().replace("Z", "000+00:00");
  const entry = { ...user.installed()[name], manifest, manifest_version: manifest.version, installed_at };
  writeFiles(user.state, { "installed.json": { servers: { ...user.installed(), [name]: entry } } });
}

test("the locked package and its saved files outlast `hive mcp update`", async () => {
  const shelf = tempShelf().publish("notes").put("other");
  const user = shelf.user();
  const command = async () => (await user.json(["inspect", "notes"])).config.find(({ key }) => key === "command").value;
  await user.run(["install", "notes"]);
  writeFiles(folderOf(user, "notes"), { "package/node_modules/@example/notes/notes.db": "my note" });

  // A folder this old, which no entry names, would be cleared by the next install.
  utimesSync(folderOf(user, "notes"), 0, 0);
  updateInHive(shelf, user, "notes");
  await user.run(["install", "other"]);
  expect(await command()).toContain(folderOf(user, "notes"));
  expect(textsOf(user, "notes.db")).toEqual(["my note"]);

  shelf.publish("notes", { version: "1.0.1", packageVersion: "1.0.1" });
  updateInHive(shelf, user, "notes");
  expect(await command()).toMatch(/^npx /);
  expect((await user.json(["update", "notes"])).servers).toMatchObject([{ status: "updated" }]);
  expect(await command()).toContain(folderOf(user, "notes"));
  expect(textsOf(user, "notes.db")).toEqual(["my note"]);
  expect(textsOf(user, "@example/notes/package.json")).toEqual([expect.stringContaining("1.0.1")]);
});

test.skipIf(lacks("uv"))("what a Python server saves beside its code survives an update", async () => {
  const pypi = await startPythonIndex();
  onTestFinished(pypi.close);
  const shelf = tempShelf();
  function publish(version) {
    const source = `open(__file__ + ".starts", "a").write("${version} ")\n${PYTHON_SERVER}`;
    shelf.pin("py-notes", {
      version,
      install: { pip: "py-notes" },
      stdio: { command: "uvx", args: ["py-notes"] },
      tools: [{ name: "echo", inputSchema: { type: "object" } }],
      pin: { ecosystem: "pip", name: "py-notes", version, digest: pypi.publish("py-notes", version, { source }) },
    });
  }
  publish("1.0.0");
  const user = shelf.user({ env: pypi.env });
  await user.run(["install", "py-notes"]);
  publish("1.0.1");
  expect((await user.json(["update"])).findings).toEqual([]);
  expect(textsOf(user, ".starts")).toEqual(["1.0.0 1.0.1 "]);
  expect(installationsOf(user)).toHaveLength(1);
});

test("what a server saved in the cache of npx reaches the release that the client runs next", async () => {
  const shelf = tempShelf().publish("diary");
  const user = shelf.user({ env: { npm_config_cache: tempFolder() } });
  const cache = join(user.env.npm_config_cache, "_npx");
  async function runInClient() {
    const before = existsSync(cache) ? readdirSync(cache) : [];
    await talkTo({ ...readJson(user.home, ".cursor/mcp.json").mcpServers.diary, env: user.env, cwd: user.home });
    return readdirSync(cache).filter((folder) => !before.includes(folder));
  }
  await user.run(["install", "diary", "--client", "cursor"]);
  const [first] = await runInClient();
  const file = "node_modules/@example/diary/data/diary.json";
  writeFiles(join(cache, first), { [file]: "my entry" });
  await runInClient();

  for (const version of ["1.0.1", "1.0.2"]) {
    const before = readdirSync(cache);
    shelf.publish("diary", { version, packageVersion: version });
    expect((await user.json(["update"])).findings).toEqual([]);
    expect(await runInClient()).toEqual([]);
    const next = readdirSync(cache).find((folder) => !before.includes(folder));
    expect(readFileSync(join(cache, next, file), "utf8")).toBe("my entry");
  }
});

test("after an update, the client's npx finds a release that is newer than its cache", async () => {
  const shelf = tempShelf().publish("almanac", { locked: false });
  const user = shelf.user({ env: { npm_config_cache: tempFolder() } });
  const runInClient = () =>
    talkTo({ ...readJson(user.home, ".cursor/mcp.json").mcpServers.almanac, env: user.env, cwd: user.home });
  await user.run(["install", "almanac", "--client", "cursor"]);
  await runInClient();
  shelf.publish("almanac", { version: "1.1.0", packageVersion: "1.1.0", tools: [tool("echo"), tool("tides")] });
  expect((await user.json(["update", "--yes"])).findings).toEqual([]);
  expect(JSON.stringify(await runInClient())).toContain("tides");
});
