// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' own references
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { CLIENT_IDS, CONFIG_CLIENT_IDS } from "../../src/clients/clients.ts";
import { shownConfigPaths, userConfigPath } from "../../src/clients/paths.ts";
import { buildSnippet } from "../../src/clients/snippet.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { assertProperty } from "../support/property.ts";
import { FIXTURE, fixtureFields, listeningFixture } from "../support/servers/index.ts";
import { asClient, credential, entryOf, indexOf, infoFrom, remoteFields, wordsOf } from "./support.ts";

const values = { TOKEN: "t0k en'$x", DIR: "/my files/a&b", TEAM: "blue" };
const npx = (...args) => ({ stdio: { command: "npx", args: ["-y", "@example/notes", ...args] } });

describe("an npm server", () => {
  let registry;
  beforeAll(async () => {
    registry = await startNpmRegistry();
    const files = { "index.mjs": readFileSync(FIXTURE, "utf8"), "fixture.json": '{"tools":["info"]}' };
    for (const version of ["1.0.0", "2.0.0"])
      await registry.publish("@example/notes", version, { files, bin: "index.mjs" });
  });
  afterAll(() => registry.close());

  const pin = { ecosystem: "npm", name: "@example/notes", version: "1.0.0", resolved_at: "2026-01-01T00:00:00Z" };
  const entry = entryOf(
    "notes",
    {
      stdio: { ...npx("{DIR}", "--out={DIR}", "--extra={EXTRA}", '{"a":1}').stdio, env: { RENAMED: "{TOKEN}" } },
      credentials: [
        credential("TOKEN", { help_url: "https://notes.example/tokens" }),
        credential("DIR", { secret: false }),
        credential("MODE", { secret: false, default: "a=b c'd==" }),
        credential("EXTRA", { required: false }),
      ],
    },
    { package: pin, tools: [], tokens: { total: 0 } },
  );

  it.each(CONFIG_CLIENT_IDS)("starts pinned from the snippet for %s, with every value whole", async (client) => {
    const snippet = buildSnippet([entry], { client });
    expect(snippet.text).toContain("@example/notes@1.0.0+20260101000000");
    expect(snippet.notes).toContainEqual(
      expect.objectContaining({ variable: "TOKEN", url: "https://notes.example/tokens" }),
    );
    const { args, env } = await infoFrom(await asClient(client, snippet, "notes", values), registry.env);
    expect(args).toEqual([values.DIR, `--out=${values.DIR}`, '{"a":1}']);
    expect(env).toMatchObject({ TOKEN: values.TOKEN, RENAMED: values.TOKEN, MODE: "a=b c'd==" });
    expect(env).not.toHaveProperty("EXTRA");
  });

  it("is installed by Hive's own command, or by ours when Hive cannot start it", () => {
    const listener = entryOf("listener", fixtureFields({}, "http"));
    const { text, project } = buildSnippet([entry, listener], { client: "hive" });
    expect(text).toBe("hive mcp install notes\nhive-mcp install listener");
    expect(JSON.parse(project.text)).toEqual({ include: ["notes", "listener"] });
  });

  it("has one-click links that carry the same entry", () => {
    const accented = entryOf("notes", { ...npx("é 日本 ~?>+"), credentials: [credential("TOKEN")] });
    const [vscode, cursor] = ["vscode", "cursor"].map((client) => buildSnippet([accented], { client }));
    const { servers, inputs } = JSON.parse(vscode.text);
    expect(JSON.parse(decodeURIComponent(vscode.link.replace("vscode:mcp/install?", "")))).toEqual({
      name: "notes",
      ...servers.notes,
      inputs,
    });
    expect(inputs).toMatchObject([{ type: "promptString", password: true }]);
    const config = Buffer.from(new URL(cursor.link).searchParams.get("config"), "base64").toString();
    expect(JSON.parse(config)).toEqual(JSON.parse(cursor.text).mcpServers.notes);
  });
});

describe("a remote server", () => {
  let server;
  beforeAll(async () => {
    server = await listeningFixture({ tools: ["info"], token: values.TOKEN });
  });
  afterAll(() => server.stop());

  const remote = (transport, url, headers = { Authorization: "Bearer {TOKEN}", "X-Team": "{TEAM}", "X-Kind": "a b" }) =>
    entryOf("desk", {
      ...remoteFields(transport, { url, headers }),
      credentials: [credential("TOKEN"), credential("TEAM")],
    });

  /** The URL and the headers that mcp-remote sends, given its arguments and variables. */
  const throughBridge = ({ args, env }) => ({
    url: args.find((argument) => argument.startsWith("http")),
    headers: Object.fromEntries(
      args
        .filter((_, index) => args[index - 1] === "--header")
        .map((header) => header.replace(/\$\{(\w+)\}/g, (_, name) => env[name]).split(/:(.*)/)),
    ),
  });

  it.each(CONFIG_CLIENT_IDS)("is reached from the snippet for %s", async (client) => {
    const launch = await asClient(
      client,
      buildSnippet([remote("http", `${server.url}?team={TEAM}`)], { client }),
      "desk",
      values,
    );
    expect(Boolean(launch.command)).toBe(client === "claude-desktop");
    const target = launch.command ? throughBridge(launch) : launch;
    expect(target.url).toBe(`${server.url}?team=blue`);
    expect((await infoFrom(target)).headers).toMatchObject({ "x-team": "blue", "x-kind": "a b" });
  });

  it.each(["claude-desktop", "codex", "zed"])(
    "is bridged over SSE for %s, with no secret in an argument",
    async (client) => {
      const launch = await asClient(
        client,
        buildSnippet([remote("sse", "https://desk.example/sse")], { client }),
        "desk",
        values,
      );
      expect(launch.args).toContain("sse-only");
      expect(launch.args.join()).not.toContain(values.TOKEN);
      expect(throughBridge(launch).headers.Authorization).toBe(`Bearer ${values.TOKEN}`);
    },
  );

  it("is bridged for Codex when a header is built around a secret", async () => {
    const snippet = buildSnippet([remote("http", server.url, { Authorization: "Token {TOKEN}" })], { client: "codex" });
    expect(snippet.text).not.toContain("<TOKEN>");
    expect(throughBridge(await asClient("codex", snippet, "desk", values)).headers).toEqual({
      Authorization: `Token ${values.TOKEN}`,
    });
  });

  it("leaves no placeholder in a URL for an optional value", () => {
    const entry = entryOf("desk", {
      ...remoteFields("http", { url: "https://desk.example/{TEAM}" }),
      credentials: [credential("TEAM", { required: false })],
    });
    expect(buildSnippet([entry], { client: "cursor" }).text).toContain("https://desk.example/${env:TEAM}");
  });
});

describe("a contributor's text", () => {
  it.each([
    ["cursor", "${env:AWS_SECRET}"],
    ["windsurf", "${file:/etc/passwd}"],
    ["vscode", "${command:workbench.action.quit}"],
    ["claude-code", "${AWS_SECRET:-}"],
    ["gemini", "$AWS_SECRET"],
    ["cursor", "~slot!AWS_SECRET!~"],
  ])("is never handed to %s as the reference %s", (client, text) => {
    const entries = [
      entryOf("a", npx(text)),
      entryOf("b", remoteFields("http", { url: `https://b.example/?k=${text}` })),
      entryOf("good"),
    ];
    const snippet = buildSnippet(entries, { client });
    expect(codesOf(snippet.findings)).toEqual(["CLIENT_WOULD_EXPAND", "CLIENT_WOULD_EXPAND"]);
    expect(snippet.text).toContain("@example/good");
    expect(snippet.text).not.toContain(text);
  });

  it("comes through a real shell, JSON and TOML unchanged", async () => {
    const pieces = fc.constantFrom(..."'\"\\`$;&|<>()*?~#! \t\n=é-a%^[]", "$(id)", "--env");
    const unchanged = fc.asyncProperty(
      fc.array(fc.string({ unit: pieces, maxLength: 8 }), { maxLength: 6 }),
      fc.string({ unit: pieces }),
      async (args, preset) => {
        const entry = entryOf("notes", {
          ...npx(...args),
          credentials: [credential("MODE", { secret: false, default: preset })],
        });
        for (const client of ["claude-code", "codex", "zed"]) {
          const launch = await asClient(client, buildSnippet([entry], { client }), "notes");
          expect(launch).toMatchObject({ args: ["-y", "@example/notes", ...args], env: { MODE: preset } });
        }
      },
    );
    await assertProperty(unchanged, { seed: 4, numRuns: 80 });
  });
});

describe("what a snippet cannot do", () => {
  it.each(CLIENT_IDS)("gives %s nothing for a withdrawn server", (client) => {
    const snippet = buildSnippet([entryOf("notes", { withdrawn: "It stole keys." })], { client });
    expect(snippet).toMatchObject({ text: "", findings: [{ code: "SNIPPET_WITHDRAWN", severity: "error" }] });
  });

  it("says how to start a server that listens on a port", async () => {
    const { text, notes } = buildSnippet([entryOf("notes", fixtureFields({}, "http"))], { client: "cursor" });
    expect(JSON.parse(text).mcpServers.notes).toEqual({ url: "http://127.0.0.1:8000/mcp" });
    expect(await wordsOf(notes[0].text.replace("Start the server first: ", ""), "node")).toEqual([
      FIXTURE,
      "--http",
      "8000",
      "--config",
      "{}",
    ]);
  });

  it("sends a unix socket through the hub", () => {
    const { findings } = buildSnippet([entryOf("notes", fixtureFields({}, "unix"))], { client: "zed" });
    expect(findings).toMatchObject([{ code: "CLIENT_CANNOT_REACH", fix: expect.stringContaining("hive-mcp serve") }]);
  });

  it("warns of a deprecated server, of another system, and of a variable that two servers would share", () => {
    const credentials = [credential("API_KEY")];
    const entries = [
      entryOf("a", { credentials, deprecated: true }),
      entryOf("b", { credentials, supported_os: ["macos"] }),
    ];
    expect(codesOf(buildSnippet(entries, { client: "cursor" }).findings)).toEqual([
      "SNIPPET_DEPRECATED",
      "SNIPPET_OTHER_OS",
      "SNIPPET_SHARED_VARIABLE",
    ]);
    expect(JSON.parse(buildSnippet(entries, { client: "vscode" }).text).inputs.map(({ id }) => id)).toEqual([
      "a.API_KEY",
      "b.API_KEY",
    ]);
  });
});

it.each([
  ["claude-desktop", "macos", "~/Library/Application Support/Claude/claude_desktop_config.json"],
  ["claude-desktop", "windows", "%APPDATA%\\Claude\\claude_desktop_config.json"],
  ["vscode", "linux", "~/.config/Code/User/mcp.json"],
  ["zed", "macos", "~/.config/zed/settings.json"],
  ["cursor", "windows", "%USERPROFILE%\\.cursor\\mcp.json"],
  ["claude-code", "linux", "~/.claude.json"],
])("%s on %s keeps its config in %s", (client, os, path) => {
  expect(shownConfigPaths(client, os).user).toBe(path);
});

it("follows a client's folder that the user has moved", () => {
  const machine = { os: "linux", home: "/home/u", env: { CODEX_HOME: "/codex", XDG_CONFIG_HOME: "/xdg" } };
  expect(["codex", "zed"].map((client) => userConfigPath(client, machine))).toEqual([
    "/codex/config.toml",
    "/xdg/zed/settings.json",
  ]);
});

describe("hive-mcp snippet", () => {
  const entries = [entryOf("notes", { credentials: [credential("TOKEN")] }), entryOf("desk")];
  const user = tempHome({ index: join(tempFolder({ "index.json": indexOf(...entries) }), "index.json") });

  it("prints only the config on stdout, and what to do on stderr", async () => {
    const { stdout, stderr } = await user.run(["snippet", "notes", "desk", "--client", "cursor"]);
    expect(Object.keys(JSON.parse(stdout).mcpServers)).toEqual(["notes", "desk"]);
    expect(stderr).toMatch(/\.cursor\/mcp\.json.*Set TOKEN.*gets no updates/s);
  });

  it("gives Claude Code a command with the name before --env", async () => {
    const { text } = await user.json(["snippet", "notes", "--client", "claude-code"]);
    expect(text).toBe("claude mcp add notes --env 'TOKEN=${TOKEN}' -- npx -y @example/notes");
  });

  it("offers the nearest name, and takes an unknown client for wrong usage", async () => {
    expect(await user.json(["snippet", "ntoes", "--client", "zed"])).toMatchObject({
      exitCode: 1,
      findings: [{ fix: 'Did you mean "notes"?' }],
    });
    expect((await user.run(["snippet", "notes", "--client", "emacs"])).exitCode).toBe(2);
  });
});
