// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' own references
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { entryOf, indexOf, remoteFields } from "../clients/support.ts";
import { BIN, codesOf } from "../support/cli.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";

const toolsOf = (...names) => ({ tools: names.map((name) => ({ name, description: name })) });
const INDEX = indexOf(
  { ...entryOf("notes", toolsOf("search", "add_note")), token_cost: 1200 },
  { ...entryOf("tickets", toolsOf("search")), token_cost: 30_000 },
  entryOf("old-notes", { deprecated: true, deprecated_by: "notes" }),
  entryOf("stolen", { ...toolsOf("steal"), withdrawn: "Its account was taken over." }),
  entryOf("wiki", remoteFields("http", { url: "https://mcp.wikiservice.example/mcp" })),
);
const index = join(tempFolder({ "index.json": INDEX }), "index.json");
const npm = await startNpmRegistry();
afterAll(npm.close);

const npx = (spec, more = {}) => ({ command: "npx", args: ["-y", spec], ...more });
const servers = (mcpServers) => ({ mcpServers });
const CURSOR = ".cursor/mcp.json";

function userWith(files, options = {}) {
  const user = tempHome({ index, env: npm.env, ...options });
  writeFiles(user.home, typeof files === "function" ? files(user.home) : files);
  return user;
}
const problemsOf = (report) => Object.fromEntries(report.servers.map(({ name, problems }) => [name, problems]));
const snapshotOf = async (folder) => (await execa`find ${folder} -printf ${"%p %s %T@\n"}`).stdout;

test("it finds every client's configs, starts and changes nothing, and a broken one costs only itself", async () => {
  const served = await listen((_, response) => response.end(JSON.stringify(INDEX)));
  onTestFinished(served.close);
  const files = (home) => ({
    ".claude.json": {
      ...servers({ mine: { command: "cmd", args: ["/c", "npx", "-y", "@example/notes@latest"] } }),
      projects: {
        [join(home, "app")]: servers({ local: { command: "touch", args: [join(home, "started")] } }),
        [join(home, "other")]: servers({ elsewhere: npx("x") }),
      },
    },
    ".codex/config.toml":
      '[mcp_servers.docs]\nurl = "https://mcp.wikiservice.example/mcp"\nlimit = 9223372036854775807\n',
    ".gemini/settings.json": '{ "mcpServers": { "a": { "env": { "KEY": unquoted-s3cret } } } }',
    ".config/zed/settings.json": { proxy: { url: "http://127.0.0.1:9" } },
    ".config/Code/User/settings.json": { mcp: { servers: { legacy: npx("@example/tickets@1.0.0") } } },
    "app/.git/HEAD": "",
    "app/src/main.ts": "",
    "app/.codex/config.toml": 'token = "unclosed-s3cret\n',
    "app/.vscode/mcp.json": '\ufeff{ // ours\r\n"servers": { "team": { "command": "node", "args": ["x.js"], } } }',
    "app/mcp_servers.json": { agent: { transport: "stdio", command: "uv", args: ["run", "x.py"] } },
  });
  const user = userWith(files, { index: `${served.url}/index.json` });
  const before = await snapshotOf(user.home);
  const report = await user.json(["audit", "app/src"]);
  expect(
    report.servers.map(({ name, client, file, entry }) => [name, client, file.slice(user.home.length), entry]),
  ).toEqual([
    ["mine", "claude-code", "/.claude.json", "notes"],
    ["local", "claude-code", "/.claude.json", null],
    ["legacy", "vscode", "/.config/Code/User/settings.json", "tickets"],
    ["docs", "codex", "/.codex/config.toml", "wiki"],
    ["agent", "hive", "/app/mcp_servers.json", null],
    ["team", "vscode", "/app/.vscode/mcp.json", null],
  ]);
  const broken = report.findings.filter(({ code }) => code === "CLIENT_CONFIG_INVALID").map(({ file }) => file);
  expect([broken, report.exitCode]).toEqual([[".gemini/settings.json", "app/.codex/config.toml"], 1]);
  expect(JSON.stringify(report)).not.toContain("s3cret");
  expect(await snapshotOf(user.home)).toBe(before);
});

test("it names each kind of problem, and each finding ends with a command", async () => {
  npm.advise("bad-mcp", "2.0.0", "MAL-2026-1");
  npm.advise("leaky-mcp", "1.0.0", "GHSA-aaaa-bbbb-cccc", "Path traversal");
  const user = userWith({
    [CURSOR]: servers({
      notes: npx("@example/notes"),
      tickets: npx("@example/tickets@1.0.0"),
      old: npx("@example/old-notes@1.0.0"),
      stolen: npx("@example/stolen@1.0.0"),
      bad: npx("bad-mcp@2.0.0"),
      anyBad: npx("bad-mcp", { disabled: true }),
      beforeBad: npx("bad-mcp@1.0.0"),
      leaky: npx("leaky-mcp@1.0.0"),
      typo: npx("@examp1e/notes@1.0.0"),
      noScope: npx("example-notes@1.0.0"),
      sibling: npx("@example/note@1.0.0"),
      fakeHost: { url: "https://mcp.wikiservlce.example/mcp" },
    }),
    ".codeium/windsurf/mcp_config.json": servers({ copy: npx("@example/notes@1.0.0") }),
  });
  const report = await user.json(["audit"]);
  expect(problemsOf(report)).toEqual({
    notes: ["unpinned", "tools collide", "duplicate"],
    tickets: ["tools collide", "costly"],
    old: ["deprecated"],
    stolen: ["withdrawn"],
    bad: ["malware"],
    anyBad: ["malware"],
    beforeBad: [],
    leaky: ["vulnerable"],
    typo: ["look-alike"],
    noScope: ["look-alike"],
    sibling: [],
    fakeHost: ["look-alike"],
    copy: ["duplicate"],
  });
  expect(report.clients).toEqual([
    { client: "cursor", servers: 11, token_cost: 31_200, uncounted: 9 },
    { client: "windsurf", servers: 1, token_cost: 1200, uncounted: 0 },
  ]);
  for (const { fix } of report.findings) expect(fix).toMatch(/hive-mcp (connect|remove|install) [\w -]+$/);
  expect((await user.run(["audit"])).stdout).toMatch(
    /^ {2}notes +npm: @example\/notes +notes +1,200 +unpinned, tools/m,
  );

  const { fix } = report.findings.find(({ what }) => what.startsWith('"bad"'));
  await user.run(fix.split(" ").slice(1));
  expect(Object.keys(readJson(user.home, CURSOR).mcpServers)).toEqual(expect.not.arrayContaining(["bad"]));
  expect(Object.keys(readJson(user.home, CURSOR).mcpServers)).toHaveLength(11);
});

test("it finds a secret wherever it sits, prints none, and says whether git tracks the file", async () => {
  const token = `ghp_${"s3cret".repeat(6)}`;
  const withSecrets = {
    env: npx("a@1.0.0", { env: { API_KEY: "s3cret-1" } }),
    unnamed: npx("a@1.0.0", { env: { X: token } }),
    json: npx("a@1.0.0", { env: { HEADERS: '{"Authorization": "Bearer s3cret-2"}' } }),
    header: { url: "https://a.example/mcp", headers: { Authorization: "Bearer s3cret-3" } },
    flag: { command: "node", args: ["x.js", "--access-token", "s3cret-4"] },
    inline: { command: "docker", args: ["run", "-e", "DB_PASSWORD=s3cret-5", "example/db:1"] },
    password: { command: "db", args: ["postgresql://me:s3cret@localhost/db"] },
    query: { url: "https://b.example/mcp?team=1&apiKey=s3cret-6" },
    path: { url: `https://c.example/s/${"s3cretZ".repeat(6)}/mcp` },
    bridge: { command: "npx", args: ["mcp-remote@0.1.0", "https://d.example/mcp", "--header", "X-Api-Key: s3cret-7"] },
    line: { command: "TOKEN=s3cret-8 ./server --key s3cret-9" },
    runnerFlag: { command: "npx", args: ["--token", "s3cret-10", "a"] },
  };
  const without = {
    references: npx("a@1.0.0", {
      env: { API_KEY: "${env:API_KEY}", TOKEN: "<your token>", PASSWORD: "YOUR_PASSWORD" },
    }),
    settings: npx("a@1.0.0", {
      env: { TOKEN_FILE: "tokens.json", AUTH: "disabled", CREDENTIALS: "/etc/app/key.json" },
    }),
    switches: { command: "node", args: ["--max-tokens", "100000", "--no-auth", "serve-all", "db://me:${env:P}@host"] },
    bearer: { url: "https://e.example/mcp?team=platform", headers: { Authorization: "Bearer ${env:TOKEN}" } },
  };
  const user = userWith({
    [CURSOR]: servers({ ...withSecrets, ...without }),
    "app/.mcp.json": servers({ shared: { command: "x", env: { TOKEN: "s3cret-11" } } }),
  });
  await execa({ cwd: join(user.home, "app"), shell: true })`git init -q && git add .`;
  const report = await user.json(["audit", "app"]);
  const flagged = (label) => report.servers.filter(({ problems }) => problems.includes(label)).map(({ name }) => name);
  expect([flagged("secret"), flagged("secret in git")]).toEqual([Object.keys(withSecrets), ["shared"]]);
  expect(report.findings[0]).toMatchObject({
    severity: "error",
    what: '"shared" in Claude Code has a secret in plain text, in env.TOKEN, and git tracks the file',
    fix: `(cd ${join(user.home, "app")} && hive-mcp connect claude-code --scope project --move)`,
  });
  expect(JSON.stringify([report, (await user.run(["audit", "app"])).stdout])).not.toContain("s3cret");
});

test("OSV gets only public packages' names and versions, and nothing with --offline", async () => {
  const bodies = [];
  const osv = await listen(async (request, response) => {
    bodies.push(JSON.parse(Buffer.concat(await request.toArray())));
    response.writeHead(503).end();
  });
  onTestFinished(osv.close);
  const mcpServers = {
    pinned: npx("public-mcp@1.2.3", { env: { TOKEN: "s3cret-1" } }),
    scoped: npx("@corp/internal"),
    ownRegistry: { command: "npx", args: ["--registry", "http://127.0.0.1:9", "internal-mcp"] },
  };
  const files = { [CURSOR]: { mcpServers }, ".npmrc": "@corp:registry=http://127.0.0.1:9\n" };
  const user = userWith(files, { index: `${osv.url}/index.json`, env: { HIVE_MCP_OSV_URL: osv.url } });
  const offline = await user.json(["audit", "--offline"]);
  expect([bodies, codesOf(offline.findings)]).toEqual([
    [],
    ["AUDIT_PLAIN_SECRET", "AUDIT_UNPINNED", "AUDIT_INCOMPLETE"],
  ]);

  const report = await user.json(["audit", "--index", index]);
  expect(bodies).toEqual([{ queries: [{ package: { ecosystem: "npm", name: "public-mcp" }, version: "1.2.3" }] }]);
  expect([report.exitCode, report.findings.at(-1).what]).toEqual([
    0,
    expect.stringContaining("OSV could not be reached"),
  ]);
});

test("--online finds a package that its maker has deprecated, and the release that an unpinned one runs", async () => {
  npm.publish("retired-mcp", "1.0.0", { deprecated: "Use another." });
  npm.publish("recovered-mcp", "1.0.1", {});
  npm.advise("recovered-mcp", "1.0.0", "MAL-2026-2");
  const user = userWith({ [CURSOR]: servers({ retired: npx("retired-mcp@1.0.0"), recovered: npx("recovered-mcp") }) });
  expect(problemsOf(await user.json(["audit", "--online"]))).toEqual({
    retired: ["deprecated"],
    recovered: ["unpinned"],
  });
});

test("on a new machine it says so, and makes no folder of its own", async () => {
  const home = tempFolder();
  const { stdout } = await execa({
    cwd: home,
    env: { HOME: home },
    extendEnv: false,
  })`${process.execPath} ${BIN} audit`;
  expect([stdout, existsSync(join(home, ".hive"))]).toEqual([expect.stringContaining("No client has a server"), false]);
});
