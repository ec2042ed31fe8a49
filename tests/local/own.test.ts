import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CONFIG_CLIENT_IDS } from "../../src/clients/clients.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { manifestOf } from "../support/registry.ts";
import { FIXTURE, fixtureFields, listeningFixture } from "../support/servers/index.ts";
import { hivesLaunch, logOf, talkTo } from "./hive.ts";
import { credential, tempShelf, tool } from "./shelf.ts";

const projectWithServer = (files = {}) =>
  tempFolder({ "server.mjs": readFileSync(FIXTURE), "fixture.json": { tools: ["info"] }, ...files });

describe("add", () => {
  test("stores each transport in Hive's shape, and never connects", async () => {
    let requests = 0;
    const remote = await listen((_, response) => response.end(String(++requests)));
    const user = tempHome();
    await user.run(["add", "--name", "web", "--transport", "http", "--url", remote.url, "--header", "X-Key: a=b"]);
    await user.run(["add", "--name", "events", "--url", `${remote.url}/sse`]);
    await user.run(["add", "--name", "sock", "--transport", "unix", "--socket-path", "run/mcp.sock"]);
    await user.run(["add", "--name", "my_tools", "--transport", "stdio", "--command", "uv run 'my server.py'"]);
    await remote.close();
    expect(requests).toBe(0);
    expect(user.installed()).toMatchObject({
      web: {
        source: "local",
        manifest: { http: { url: remote.url } },
        overrides: { env: {}, headers: { "X-Key": "a=b" } },
      },
      events: { transport: "sse" },
      sock: { manifest: { unix: { socket_path: join(user.home, "run/mcp.sock") } } },
      my_tools: { manifest: { stdio: { command: "uv", args: ["run", "my server.py"], env: {}, cwd: null } } },
    });
    expect(logOf(user)).toHaveLength(4);
  });

  test("ties a relative script to the folder that it was added in", async () => {
    const user = tempHome();
    await user.run(["add", "--name", "mine", "--command", "node", "--", "server.mjs", "--flag"], {
      cwd: projectWithServer(),
    });
    expect((await user.json(["health"])).servers).toMatchObject([{ status: "healthy", tools: 1 }]);
    expect((await user.json(["info", "mine"])).tools).toMatchObject([{ name: "info" }]);
  });

  test("--from takes a manifest with a byte-order mark, and fills in its placeholders for Hive", async () => {
    const manifest = manifestOf("mine", {
      ...fixtureFields({ tools: ["info"] }),
      credentials: [credential("ROOT")],
      hive: null,
    });
    manifest.stdio.args.push("{ROOT}");
    const user = tempHome();
    writeFiles(user.home, { "manifest.json": `\ufeff${JSON.stringify(manifest)}\r\n` });
    expect(await user.json(["add", "--from", "manifest.json"])).toMatchObject({
      exitCode: 0,
      findings: [{ code: "MCP_AUTH_MISSING" }],
    });
    await user.run(["config", "mine", "--set", "ROOT=here"]);
    expect((await talkTo(hivesLaunch(user, "mine"))).args.at(-1)).toBe("here");
    expect(user.installed().mine.manifest).not.toHaveProperty("hive");
  });

  test.each([
    [["--transport", "stdio", "--command", "x"], 2, "--name is missing"],
    [["--name", "a", "--transport", "http"], 2, "--url is missing"],
    [["--name", "a", "--transport", "stdio", "--url", "http://localhost"], 2, "--url does not go with"],
    [["--name", "a", "--url", "example.com/mcp"], 1, "starts with http://"],
    [["--name", "__proto__", "--command", "x"], 1, "cannot be added"],
    [["--name", "a", "--command", "x", "--set", "NOVALUE"], 2, "NAME=value"],
    [["--name", "a", "--url", "http://localhost", "--header", "A: b\r\nC: d"], 2, "cannot hold"],
    [["--from", "empty-index.json", "--name", "a"], 1, 'no "stdio" block'],
  ])("refuses %j", async (flags, status, message) => {
    const { exitCode, stderr } = await tempHome().run(["add", ...flags]);
    expect([exitCode, stderr]).toEqual([status, expect.stringContaining(message)]);
  });

  test("and install never replace one another's server", async () => {
    const user = tempShelf().put("notes").user();
    await user.run(["add", "--name", "notes", "--command", "first"]);
    expect((await user.run(["add", "--name", "notes", "--command", "second"])).exitCode).toBe(1);
    expect((await user.run(["install", "notes"])).exitCode).toBe(1);
    expect(user.installed().notes.manifest.stdio.command).toBe("first");
  });
});

describe("import", () => {
  test.each(CONFIG_CLIENT_IDS)("takes over from %s a server that starts with its arguments whole", async (client) => {
    const credentials = [credential("TOKEN")];
    const user = tempShelf()
      .put("notes", { tools: [tool("info")], args: ["a b&'c"], credentials })
      .user();
    await user.run(["install", "notes", "--set", "TOKEN=the-token", "--client", client]);
    const state = tempHome();
    const other = { ...state, json: (args) => state.json(args, { env: { HOME: user.home } }) };
    const { servers, findings } = await other.json(["import", "--client", client]);
    expect(servers).toEqual([{ name: "notes", transport: "stdio", status: "imported" }]);
    // VS Code keeps a secret in a store of its own, and Codex's entry has a timeout.
    expect(codesOf(findings)).toEqual({ vscode: ["MCP_AUTH_MISSING"], codex: ["IMPORT_KEY_IGNORED"] }[client] ?? []);
    if (client === "vscode") await other.json(["config", "notes", "--set", "TOKEN=the-token"]);
    const { args, env } = await talkTo(hivesLaunch(other, "notes"));
    expect([args.at(-1), env.TOKEN]).toEqual(["a b&'c", "the-token"]);
  });

  test("leaves out a server whose arguments or variables it would lose", async () => {
    const user = tempHome();
    const servers = {
      a: { command: "node", args: "server.js" },
      b: { command: "node", env: ["A=1"] },
      c: { command: "node", args: null },
    };
    writeFiles(user.home, { "mcp_servers.json": servers });
    expect(await user.json(["import"])).toMatchObject({
      servers: [{ name: "c" }],
      findings: [{ what: '"a" has "args" that are not a list' }, { code: "CLIENT_ENTRY_UNUSABLE" }],
    });
  });

  test("finds what `claude mcp add` keeps for this folder, and nothing of another's", async () => {
    const user = tempHome();
    const only = (name) => ({ mcpServers: { [name]: { command: "node" } } });
    writeFiles(user.home, {
      ".claude.json": { ...only("mine"), projects: { [user.home]: only("here"), "/other": only("there") } },
    });
    const { servers } = await user.json(["import", "--client", "claude-code"]);
    expect(servers.map(({ name }) => name)).toEqual(["here", "mine"]);
  });

  test("reads mcp_servers.json, keeps each server's folder, and changes nothing the second time", async () => {
    const servers = [
      { name: "tools", transport: "stdio", command: "node", args: ["server.mjs"], cwd: "..", env: { MODE: "fast" } },
      { name: "web", transport: "http", url: "http://localhost:4010", headers: { "X-Key": "abc" } },
    ];
    const file = join(projectWithServer({ "agent/mcp_servers.json": { servers } }), "agent/mcp_servers.json");
    const user = tempHome();
    expect((await user.run(["import", file, "--dry-run"])).stdout).toContain("Would import 2 servers.");
    expect((await user.json(["list"])).servers).toEqual([]);
    await user.run(["import", file]);
    const first = user.installed();
    expect(first.web.overrides.headers).toEqual({ "X-Key": "abc" });
    expect((await talkTo(hivesLaunch(user, "tools"))).env.MODE).toBe("fast");
    expect(await user.json(["import", file])).toMatchObject({
      findings: [],
      servers: [{ status: "present" }, { status: "present" }],
    });
    expect(user.installed()).toEqual(first);
  });

  test("takes any name that a client allows, and refuses a file with no server", async () => {
    const user = tempHome();
    const names = ["Cafe\u0301 (work)", "🔍 search", "github.com/acme/db"];
    writeFiles(user.home, { "mcp_servers.json": Object.fromEntries(names.map((name) => [name, { command: "x" }])) });
    await user.run(["import"]);
    expect(Object.keys(user.installed())).toEqual(names);
    expect((await user.run(["import", "empty-index.json"])).stderr).toContain("The file names no server");
  });

  test("warns of a namesake from another file, which it does not import", async () => {
    const user = tempHome();
    writeFiles(user.home, { "a.json": { db: { command: "one" } }, "b.json": { db: { command: "two" } } });
    await user.run(["import", "a.json"]);
    expect(codesOf((await user.json(["import", "b.json"])).findings)).toEqual(["MCP_INSTALL_FAILED"]);
    expect(user.installed().db.manifest.stdio.command).toBe("one");
  });

  test("reads a client's config, with its comments, references and disabled servers, but not the hub", async () => {
    const user = tempHome({ env: { WIKI_KEY: "from-the-shell" } });
    const wiki = {
      command: "node",
      args: [FIXTURE, "--config", '{"requireEnv":"KEY"}'],
      env: { KEY: "${env:WIKI_KEY}" },
    };
    const config = {
      mcpServers: { wiki, off: { command: "off", disabled: true }, hub: { command: "hive-mcp", args: ["serve"] } },
    };
    writeFiles(user.home, { ".cursor/mcp.json": `// mine\n${JSON.stringify(config)}` });
    await user.run(["import", "--client", "cursor"]);
    expect((await user.json(["health"])).servers).toMatchObject([{ status: "healthy" }, { status: "disabled" }]);
    expect((await talkTo(hivesLaunch(user, "wiki"))).tools).toEqual(["echo"]);
  });
});

describe("config", () => {
  test("sets and unsets a header, whatever its case", async () => {
    const remote = await listeningFixture({ token: "open-sesame" });
    const user = tempHome();
    await user.run(["add", "--name", "web", "--url", remote.url, "--header", "authorization: Bearer wrong"]);
    const faults = async () => codesOf((await user.json(["health"])).findings);
    expect(await faults()).toEqual(["MCP_AUTH_MISSING"]);
    await user.run(["config", "web", "--secret-header", "Authorization"], { input: "Bearer open-sesame\n" });
    expect(await faults()).toEqual([]);
    await user.run(["config", "web", "--unset", "AUTHORIZATION"]);
    expect(await faults()).toEqual(["MCP_AUTH_MISSING"]);
    remote.stop();
  });

  test("shows plain values, hides the others, and points out a slip", async () => {
    const credentials = [
      credential("API_TOKEN"),
      credential("SITE", { secret: false }),
      credential("PORT", { secret: false, default: "80" }),
    ];
    const user = tempShelf().put("jira", { credentials }).user();
    await user.run(["install", "jira", "--set", "API_TOKEN=hunter2-hunter2", "--set", "SITE=a=b c"]);
    expect((await user.run(["config", "jira", "--set", "API_TOKN=x", "--no-check"])).stdout).toMatchInlineSnapshot(`
      "warning SERVER_UNKNOWN_SETTING
        "jira" declares API_TOKEN, not API_TOKN. The variable is passed on, but the server may not read it.
        Fix: hive-mcp config jira --unset API_TOKN --set API_TOKEN=…

      jira
        API_TOKEN    (hidden)
        SITE         a=b c
        API_TOKN     (hidden)
        PORT         80 (default)
        auto-update  on"
    `);
  });
});

describe("list, info, enable and disable", async () => {
  const shelf = tempShelf({ packs: [{ name: "starter", servers: ["notes"] }] })
    .put("notes", { status: "verified", tags: ["sql"], tools: [tool("read"), tool("write")] })
    .put("wiki", { deprecated: true, credentials: [credential("KEY")] });
  const user = shelf.user();
  await user.run(["install", "notes"]);
  await user.run(["add", "--name", "mine", "--command", "mine"]);

  test("list has each server's status, health and tier", async () => {
    expect((await user.run(["disable", "mine", "nots"])).stderr).toContain('Did you mean "notes"?');
    expect(user.installed().mine.enabled).toBe(true);
    await user.run(["disable", "mine"]);
    expect((await user.run(["list"])).stdout).toMatchInlineSnapshot(`
      "NAME   VERSION  STATUS    HEALTH     TIER      TRANSPORT
      mine   -        disabled  unchecked  local     stdio      not confined
      notes  1.0.0    enabled   healthy    verified  stdio      not confined"
    `);
    await user.run(["enable", "mine"]);
    expect(user.installed().mine.enabled).toBe(true);
    expect((await user.run(["list", "--available"])).stdout).toMatchInlineSnapshot(`
      "NAME   VERSION  STATUS      HEALTH   TIER       DESCRIPTION
      notes  1.0.0    installed   passing  verified   Work with notes
      wiki   1.0.0    deprecated  passing  community  Work with wiki

      PACK     SERVERS
      starter  notes"
    `);
  });

  test("info adds the version, the tools and the agents that use it", async () => {
    const agents = tempFolder({
      "a/mcp_registry.json": { include: ["notes"] },
      "deep/b/mcp_registry.json": { tags: ["sql"] },
      "c/mcp_registry.json": { profile: "all", exclude: ["notes"] },
    });
    expect(await user.json(["info", "notes", "--agents", agents])).toMatchObject({
      version: "1.0.0",
      installed: true,
      tools: [{ name: "read" }, { name: "write" }],
      agents: [{ name: "a" }, { name: "b" }],
    });
    const { stdout, exitCode } = await user.run(["info", "wiki"]);
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringMatching(/KEY, required, not set\n +Install +hive-mcp install wiki/),
    ]);
  });
});
