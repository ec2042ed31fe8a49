import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { isBundledIndexStale } from "../../src/local/index/renew.ts";
import { PUBLIC_INDEX } from "../../src/local/state/config.ts";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { tempShelf, tool } from "./shelf.ts";

const indexOf = (...names) =>
  JSON.stringify({ servers: Object.fromEntries(names.map((name) => [name, { version: "1.0.0" }])) });

/** An index on loopback. Set `answer` to change what it does. */
async function host(answer) {
  const served = { answer, requests: [] };
  const server = await listen((request, response) => {
    served.requests.push(request.headers);
    served.answer(request, response);
  });
  onTestFinished(server.close);
  return Object.assign(served, { url: `${server.url}/registry_index.json` });
}

const available = async (user, ...flags) => {
  const { servers, findings } = await user.json(["list", "--available", ...flags]);
  return { names: servers?.map(({ name }) => name), findings };
};

function age(user, hours) {
  const timestamp = new Date(Date.now() - hours * 3_600_000).toISOString();
  writeFiles(user.state, { "cache/last_fetched": { ...readJson(user.state, "cache/last_fetched"), timestamp } });
}

test("the index is cached where Hive reads it, and then fetched conditionally", async () => {
  const index = await host(({ headers }, response) =>
    headers["if-none-match"] === '"v1"'
      ? response.writeHead(304).end()
      : response.writeHead(200, { etag: '"v1"' }).end(indexOf("a")),
  );
  const user = tempHome({ index: index.url });
  await available(user);
  await available(user);
  expect(index.requests).toHaveLength(1);
  expect(readFileSync(join(user.state, "cache/registry_index.json"), "utf8")).toBe(indexOf("a"));
  expect(readJson(user.state, "cache/last_fetched").timestamp).toMatch(/\+00:00$/);

  age(user, 25);
  expect(await available(user)).toEqual({ names: ["a"], findings: [] });
  await available(user);
  expect(index.requests.map((headers) => headers["if-none-match"])).toEqual([undefined, '"v1"']);
  await user.run(["config", "--refresh-hours", "0"]);
  await available(user);
  expect(index.requests).toHaveLength(3);
});

test.each([
  ["an error", (_, response) => response.writeHead(500).end()],
  ["a sign-in page", (_, response) => response.end("<html>Sign in</html>")],
  ["other JSON", (_, response) => response.end('{"message":"rate limit"}')],
  ["half an index", (_, response) => response.end(indexOf("b").slice(0, 20))],
  ["a dropped connection", (request) => request.destroy()],
])("after %s the last good index is used, with its age", async (_, answer) => {
  const index = await host(answer);
  const files = { "cache/registry_index.json": indexOf("a"), "cache/last_fetched": {} };
  const user = tempHome({ index: index.url, files });
  age(user, 73);
  expect(await available(user)).toMatchObject({
    names: ["a"],
    findings: [{ code: "INDEX_STALE", why: expect.stringContaining("3 days ago") }],
  });
  expect(codesOf((await available(tempHome({ index: index.url }))).findings)).toEqual(["INDEX_UNAVAILABLE"]);
});

test("a damaged cache is fetched again, and one that Hive has rewritten is read again", async () => {
  const index = await host((_, response) => response.end(indexOf("a")));
  const user = tempHome({ index: index.url });
  await available(user);
  writeFiles(user.state, { "cache/registry_index.json": "{" });
  expect((await user.json(["info", "a"])).version).toBe("1.0.0");
  writeFiles(user.state, {
    "cache/registry_index.json": { servers: { é: { version: "0.1.0" }, a: { version: "2.0.0" } } },
  });
  expect((await user.json(["info", "a"])).version).toBe("2.0.0");
  const table = join(user.state, "cache/entries.table");
  expect((await user.json(["info", "a"])).version).toBe("2.0.0");
  writeFileSync(table, readFileSync(table).subarray(0, -5));
  expect((await user.json(["info", "a"])).version).toBe("2.0.0");
  expect(index.requests).toHaveLength(2);
});

test("a token goes to its index, but follows no redirect and reaches no other index", async () => {
  const other = await host((_, response) => response.end(indexOf("b")));
  const index = await host(({ headers }, response) =>
    headers.authorization === "Bearer index-secret"
      ? response.writeHead(302, { location: other.url }).end()
      : response.writeHead(401).end(),
  );
  const user = tempHome();
  expect((await user.json(["config", "--index-url", index.url])).findings[0].fix).toContain("--index-token");
  const set = await user.run(["config", "--index-token"], { input: "index-secret\n" });
  expect(set.stdout).toContain("(1 server)");
  expect(set.stdout + readFileSync(join(user.state, "config.json"), "utf8")).not.toContain("index-secret");
  expect(statSync(join(user.state, "index_tokens.json")).mode & 0o777).toBe(0o600);
  await available(user, "--index", other.url);
  expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  expect((await user.json(["config", "--no-index-token"])).has_token).toBe(false);
});

test("another index never enters Hive's cache, and a wrong path never replaces the setting", async () => {
  const index = await host((_, response) => response.end(indexOf("a")));
  const user = tempHome();
  const config = readJson(user.state, "config.json");
  expect((await available(user, "--index", index.url)).names).toEqual(["a"]);
  expect(existsSync(join(user.state, "cache/registry_index.json"))).toBe(false);
  expect((await user.run(["config", "--index-url", "absent.json"])).exitCode).toBe(1);
  expect(readJson(user.state, "config.json")).toEqual(config);
});

test("a past release is found in a site's layout", async () => {
  const shelf = tempShelf()
    .put("notes", { tools: [tool("old")] })
    .put("notes", { version: "2.0.0" });
  const files = {
    "/registry_index.json": readJson(shelf.index),
    "/api/servers/notes.json": { history: readJson(shelf.root, "registry/history/notes.json") },
  };
  const index = await host(({ url }, response) =>
    response.writeHead(files[url] ? 200 : 404).end(JSON.stringify(files[url])),
  );
  const { servers } = await tempHome({ index: index.url }).json(["install", "notes", "--version", "1.0.0"]);
  expect(servers).toMatchObject([{ version: "1.0.0", tools: ["old"] }]);
});

test("a newer registry's index works, and so does one with odd entries", async () => {
  const shelf = tempShelf().put("notes");
  const { notes } = readJson(shelf.index).servers;
  const future = {
    ...notes,
    status: "platinum",
    health: { state: "glowing" },
    quic: {},
    tags: null,
    prerequisites: "One thing",
    hive: { profiles: null },
  };
  const index = {
    format_version: 7,
    extra: [],
    servers: { notes: future, gone: null, bare: { tools: "none", credentials: [1] } },
  };
  writeFiles(shelf.root, { "registry_index.json": `\ufeff${JSON.stringify(index)}` });
  const user = shelf.user();
  expect((await available(user)).names).toEqual(["bare", "notes"]);
  expect((await user.json(["install", "notes", "bare"])).servers).toMatchObject([
    { status: "installed" },
    { status: "failed" },
  ]);
  expect((await user.run(["info", "bare"])).exitCode).toBe(0);
});

test("a clone's own index works with no set-up", async () => {
  const clone = tempFolder({ "registry_index.json": indexOf("from-the-clone") });
  cpSync(dirname(BIN), join(clone, "lib/cli"), { recursive: true, filter: (file) => !file.endsWith(".cache") });
  // The copy has no HTTP library beside it, so it could not make a request.
  const env = { HIVE_HOME: tempFolder(), HOME: tempFolder() };
  const { stdout } = await execa(process.execPath, [join(clone, "lib/cli/hive-mcp.cjs"), "info", "from-the-clone"], {
    env,
    extendEnv: false,
  });
  expect(stdout).toContain("hive-mcp install from-the-clone");
});

test("install asks again for a name that the cached index lacks", async () => {
  const shelf = tempShelf().put("old");
  const index = await host((_, response) => response.end(readFileSync(shelf.index)));
  const user = tempHome({ index: index.url });
  await available(user);
  shelf.put("new");
  expect((await user.run(["install", "new"])).exitCode).toBe(0);
});

test("a clone's own index stands in only until a server from it is as old as a stale cache", () => {
  vi.stubEnv("HIVE_HOME", tempFolder());
  const installed = (hours) => [
    {
      kind: "registry",
      index: PUBLIC_INDEX,
      installedAt: new Date(Date.now() - hours * 3_600_000).toISOString(),
    },
  ];
  expect([23, 25].map((hours) => isBundledIndexStale(PUBLIC_INDEX, installed(hours)))).toEqual([false, true]);
  vi.unstubAllEnvs();
});

test("an entry with no more than Hive reads, or with nulls and numbers, works from the index and as Hive stored it", async () => {
  const loose = {
    tools: ["echo"],
    credentials: [{ env_var: "TOKEN", required: true }],
    stdio: { command: "node", args: [FIXTURE, 8], env: { PORT: 3000, UNSET: null }, cwd: null },
    http: null,
  };
  const servers = {
    loose,
    nulls: { stdio: { command: "node", args: [FIXTURE], env: null } },
    odd: { stdio: { args: "x" } },
  };
  const own = { source: "local", transport: "stdio", manifest: { ...loose, credentials: null, tags: null } };
  const user = tempHome({
    index: join(tempFolder({ "index.json": { servers } }), "index.json"),
    files: { "installed.json": { servers: { own } } },
  });
  expect(await user.json(["info", "loose"])).toMatchObject({ tools: [{ name: "echo" }] });
  expect((await user.json(["snippet", "loose", "--client", "claude-code"])).text).toContain("--env PORT=3000 --");
  expect(codesOf((await user.json(["snippet", "odd", "--client", "cursor"])).findings)).toEqual(["LAUNCH_MISSING"]);
  const { servers: results } = await user.json(["install", "loose", "nulls", "odd", "--set", "TOKEN=a-token"]);
  expect(results.map(({ status }) => status)).toEqual(["installed", "installed", "failed"]);
  expect(await user.json(["doctor"])).toMatchObject({ servers: { length: 3 }, findings: [] });
  expect(user.installed().own.manifest).toEqual(own.manifest);
});

test("a file URL that names no file is wrong usage", async () => {
  expect(await tempHome().json(["list", "--index", "file:///a%2Fb"])).toMatchObject({ exitCode: 2 });
});
