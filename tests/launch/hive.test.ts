import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { indexEntry } from "../../src/catalog/index.ts";
import { nativeEntry } from "../../src/launch/published.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { contractOf, manifestOf } from "../support/registry.ts";
import { FIXTURE } from "../support/servers/index.ts";

const value = (env_var, more = {}) => ({ id: env_var, env_var, description: "A value", ...more });
const publish = (fields, contract?, history?) =>
  JSON.parse(JSON.stringify(indexEntry({ manifest: manifestOf("notes", fields), contract, history })));
const over = (transport, block, more = {}) => ({
  transport: { supported: [transport], default: transport },
  stdio: undefined,
  [transport]: block,
  ...more,
});

/** As Hive does: no shell, and its whole environment, then the entry's, then the user's values. */
function hivesLaunch(entry, values = {}) {
  expect(entry.transport.default).toBe("stdio");
  const { command, args, env } = entry.stdio;
  return { command, args, env: { ...process.env, ...env, ...values } };
}

function start(entry, values = {}, options = {}) {
  const { command, args, env } = hivesLaunch(entry, values);
  return execa(command, args, { env, reject: false, ...options });
}

async function connect(entry, values = {}) {
  const client = new Client({ name: "hive", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ ...hivesLaunch(entry, values), stderr: "ignore" }));
  return client;
}

const REPORT = "console.log(JSON.stringify({ args: process.argv.slice(2), env: process.env }))";

/** An `npx` that only reports what it was given. */
const npxFolder = tempFolder({ npx: `#!/usr/bin/env node\n${REPORT}` });
chmodSync(join(npxFolder, "npx"), 0o755);
const givenToNpx = async (entry, values = {}, options = {}) =>
  JSON.parse((await start(entry, { PATH: npxFolder + delimiter + process.env.PATH, ...values }, options)).stdout);

const npx = (...args) => ({ command: "npx", args: ["-y", "@example/notes", ...args] });
const AWKWARD = `a b "c" 'd' $(id) \`id\` %PATH% & {TOKEN} $& \\ é`;

describe("a launch that needs the user's values", () => {
  test("gives them whole to the pinned package, through the real npx, which logs none of them", async () => {
    const registry = await startNpmRegistry();
    onTestFinished(() => registry.close());
    registry.publish("@example/notes", "1.2.3", { files: { "index.js": REPORT } });
    const stdio = { ...npx("--key", "{TOKEN}"), env: { HEADER: "Key {TOKEN}", MODE: "{name}" } };
    const entry = publish({ stdio, credentials: [value("TOKEN")] }, contractOf("notes"));
    const { stdout } = await start(entry, { ...registry.env, TOKEN: AWKWARD }, { cwd: tempFolder() });
    expect(JSON.parse(stdout)).toMatchObject({
      args: ["--key", AWKWARD],
      env: { HEADER: `Key ${AWKWARD}`, MODE: "notes" },
    });
    const logs = join(registry.env.npm_config_cache, "_logs");
    expect(existsSync(logs) ? readdirSync(logs) : []).toEqual([]);
    expect(entry.hive_limitation).toBeUndefined();
  });

  test("uses a default only when there is no value, and leaves out what is optional", async () => {
    const credentials = [value("REGION", { secret: false, default: "eu" }), value("THEME", { required: false })];
    const entry = publish({ stdio: npx("--region={REGION}", "--theme={THEME}"), credentials });
    expect((await givenToNpx(entry, { THEME: "" })).args.slice(2)).toEqual(["--region=eu"]);
    expect((await givenToNpx(entry, { REGION: "us", THEME: "dark" })).args.slice(2)).toEqual([
      "--region=us",
      "--theme=dark",
    ]);
  });

  test.each([
    ["NOTES_API", "https://notes.example.com/v4"],
    ["NOTES_HOST", "notes.example.com"],
  ])("lets an exported %s win over its default", async (name, preset) => {
    const entry = publish({ credentials: [value("TOKEN"), value(name, { secret: false, default: preset })] });
    expect(entry.stdio.env).toBeUndefined();
    expect((await givenToNpx(entry, { TOKEN: "t" })).env[name]).toBe(preset);
    expect((await givenToNpx(entry, { TOKEN: "t", [name]: "my.own.host" })).env[name]).toBe("my.own.host");
  });

  test("does not start with a token and without the address that it is for", async () => {
    const entry = publish({ credentials: [value("TOKEN"), value("NOTES_URL", { secret: false })] });
    await expect(connect(entry, { TOKEN: "t" })).rejects.toThrow("NOTES_URL is not set");
  });

  test("makes a folder absolute", async () => {
    const cwd = tempFolder();
    const entry = publish({ stdio: npx("{DIR}"), credentials: [value("DIR", { kind: "path" })] });
    expect((await givenToNpx(entry, { DIR: "--all" }, { cwd })).args.at(-1)).toBe(join(cwd, "--all"));
    expect((await givenToNpx(entry, { DIR: "~/notes", HOME: cwd })).args.at(-1)).toBe(join(cwd, "notes"));
  });

  test.each([
    [{}, "TOKEN is not set. Run: hive mcp config notes --set TOKEN=VALUE"],
    [{ TOKEN: "" }, "TOKEN is not set"],
    [{ TOKEN: "--allow-all" }, "TOKEN starts with a dash"],
    [{ TOKEN: "t" }, "ENOENT"],
  ])("says why it does not start with %j", async (values, reason) => {
    const entry = publish({ stdio: { command: "no-such-program", args: ["{TOKEN}"] }, credentials: [value("TOKEN")] });
    expect(await start(entry, values, { input: "" })).toMatchObject({
      exitCode: 1,
      stdout: "",
      stderr: expect.stringContaining(reason),
    });
    await expect(connect(entry, values)).rejects.toThrow(reason);
  });

  const running = (...args) =>
    publish({ stdio: { command: "node", args, env: { COPY: "{TOKEN}" } }, credentials: [value("TOKEN")] });

  test("carries a session, and passes on the exit code", async () => {
    const client = await connect(running(FIXTURE), { TOKEN: "t" });
    expect((await client.listTools()).tools).not.toEqual([]);
    const ended = await start(running("-e", "console.error('Gone'); process.exit(7)"), { TOKEN: "t" });
    expect(ended).toMatchObject({ exitCode: 7, stderr: "Gone" });
  });

  test.each(["SIGINT", "SIGTERM"] as const)("passes %s to the server, and ends as the server does", async (signal) => {
    const endOf = async (script) => {
      const child = start(running("-e", `${script}; console.log('up'); setTimeout(Date, 30000)`), { TOKEN: "t" });
      await once(child.stdout, "data");
      child.kill(signal);
      return child;
    };
    expect(await endOf(`process.on('${signal}', () => process.exit(5))`)).toMatchObject({ exitCode: 5 });
    expect(await endOf("")).toMatchObject({ signal });
  });

  test("runs npx's own script where the system says that it is Windows", async () => {
    const folder = tempFolder({
      "node_modules/npm/bin/npx-cli.js": REPORT,
      "windows.cjs": "Object.defineProperty(process, 'platform', { value: 'win32' })",
    });
    const entry = publish({ stdio: npx("{TOKEN}"), credentials: [value("TOKEN")] });
    const args = ["--require", join(folder, "windows.cjs"), ...entry.stdio.args];
    const { stdout } = await execa(process.execPath, args, { env: { PATH: folder, TOKEN: AWKWARD } });
    expect(JSON.parse(stdout).args).toEqual(["-y", "@example/notes", AWKWARD]);
  });
});

describe("a bridge", () => {
  const headers = { Authorization: "Bearer {TOKEN}", "X-Client": "{name}" };

  test("sends an optional token only when there is one, and keeps it off the command line", async () => {
    const credentials = [value("TOKEN", { required: false })];
    const entry = publish(over("http", { url: "https://example.com/mcp", headers }, { credentials }));
    expect((await givenToNpx(entry)).args.join(" ")).toMatch(/--no-oauth --header X-Client:notes$/);
    const { args, env } = await givenToNpx(entry, { TOKEN: "secret" });
    expect(args.join(" ")).toMatch(
      / mcp-remote@\d+\.\d+\.\d+\+\d+ https:\/\/example\.com\/mcp .*--no-oauth --header Authorization:Bearer \$\{TOKEN\} --header X-Client:notes$/,
    );
    expect(env.TOKEN).toBe("secret");
  });

  test("does not start without a required token", async () => {
    const entry = publish(over("http", { url: "https://example.com/mcp", headers }, { credentials: [value("TOKEN")] }));
    await expect(connect(entry)).rejects.toThrow("TOKEN is not set");
  });

  test.each(["http", "sse"])("encodes a value in an %s URL", async (transport) => {
    const credentials = [value("SITE", { secret: false, default: "eu" }), value("KEY")];
    const entry = publish(over(transport, { url: "https://{SITE}.example.com/mcp?key={KEY}" }, { credentials }));
    const { args } = await givenToNpx(entry, { KEY: "a&b=c #" });
    expect(args).toContain("https://eu.example.com/mcp?key=a%26b%3Dc%20%23");
  });
});

describe("an entry that must not run in Hive", () => {
  const malware = { health: { state: "unchecked" }, advisories: [{ id: "MAL-2026-1", package: "x", version: "1" }] };

  test.each([
    ["withdrawn from the registry: It leaks.", { withdrawn: "It leaks." }, undefined],
    ["malware (MAL-2026-1)", over("sse", { url: "https://example.com/sse" }), malware],
    ["listens on a port", over("http", npx("--port={port}")), undefined],
    ["listens on a unix socket", over("unix", { socket_template: "/tmp/a", ...npx("{socket_path}") }), undefined],
  ])("tells its client: %s", async (reason, fields, history) => {
    await expect(connect(publish(fields, undefined, history))).rejects.toThrow(reason);
  });

  test("publishes no other launch of malware, and keeps its own form for our tools", () => {
    const entry = publish(over("sse", { url: "https://example.com/sse" }), undefined, malware);
    expect(entry.sse).toBeUndefined();
    expect(nativeEntry(entry).sse).toEqual({ url: "https://example.com/sse" });
  });

  test("is not one with an ordinary advisory", () => {
    const history = { ...malware, advisories: [{ id: "GHSA-1", package: "x", version: "1" }] };
    expect(publish({}, undefined, history).stdio.command).toBe("npx");
  });
});

describe("in the committed index", () => {
  const { servers } = readJson("registry_index.json");

  test.each([
    ["filesystem", "FILESYSTEM_ROOT"],
    ["postgres-reference", "POSTGRES_URL"],
    ["azure-devops", "AZURE_DEVOPS_ORGANIZATION"],
    ["launchdarkly", "LD_ACCESS_TOKEN"],
  ])("%s gets %s as an argument", async (name, variable) => {
    expect((await givenToNpx(servers[name], { [variable]: "/the value" })).args.at(-1)).toBe("/the value");
  });

  test("memory keeps its graph in the user's folder", async () => {
    const { env } = await givenToNpx(servers.memory, { MEMORY_FOLDER: "/data" });
    expect(env.MEMORY_FILE_PATH).toBe("/data/memory.jsonl");
  });

  test("no entry is beyond Hive", () => {
    expect(Object.keys(servers).filter((name) => servers[name].hive_limitation)).toEqual([]);
  });
});
