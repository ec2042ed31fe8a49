import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { indexEntry } from "../../src/catalog/index.ts";
import { launchDigest } from "../../src/catalog/launch-digest.ts";
import { validate as validateIndex } from "../../src/formats/generated/index.ts";
import { schemaFindings } from "../../src/formats/schema-findings.ts";
import bridgePin from "../../src/launch/bridge-pin.json";
import { pinManifest } from "../../src/launch/pin.ts";
import { nativeEntry } from "../../src/launch/published.ts";
import { resolveLaunch } from "../../src/launch/resolve.ts";
import { hiveMcp } from "../support/cli.ts";
import { writeFiles } from "../support/folders.ts";
import { contractOf, manifestOf, tempRegistry } from "../support/registry.ts";

const TOKEN = { id: "token", env_var: "TOKEN", description: "A token" };
const REGION = { id: "region", env_var: "REGION", description: "A region", secret: false, default: "eu" };
const over = (transport, block, more = {}) => ({
  transport: { supported: [transport], default: transport },
  stdio: undefined,
  [transport]: block,
  ...more,
});
const npx = (...args) => ({ command: "npx", args: ["-y", "@example/notes", ...args] });
const publish = (fields, contract?, history?) =>
  indexEntry({ manifest: manifestOf("notes", fields), contract, history });

describe("a recorded launch is pinned", () => {
  test("on npm, by version and by date", () => {
    expect(publish({ stdio: npx("--stdio") }, contractOf("notes")).stdio.args.join(" ")).toBe(
      "-y --ignore-scripts --before=2026-01-02T03:04:05Z --fetch-retry-mintimeout=100 @example/notes@1.2.3+20260102030405 --stdio",
    );
    expect(publish({ probe: { install_scripts: true } }, contractOf("notes")).stdio.args).not.toContain(
      "--ignore-scripts",
    );
  });

  test("on PyPI, keeping the extra and the program", () => {
    const fields = { stdio: { command: "uvx", args: ["--python", "3.12", "--from", "notes[mcp]", "notes-mcp", "-v"] } };
    expect(publish(fields, contractOf("notes", { ecosystem: "pip", name: "notes" })).stdio.args.join(" ")).toBe(
      "--python 3.12 --exclude-newer 2026-01-02T03:04:05Z --from notes[mcp]==1.2.3 notes-mcp -v",
    );
  });

  test("for an image, by digest, with the credentials passed in", () => {
    const digest = `sha256:${"a".repeat(64)}`;
    const fields = {
      stdio: { command: "docker", args: ["run", "-i", "example/notes:latest", "stdio"] },
      credentials: [TOKEN],
    };
    expect(
      publish(fields, contractOf("notes", { ecosystem: "docker", name: "example/notes", digest })).stdio.args.join(" "),
    ).toBe(`run -i -e TOKEN example/notes@${digest} stdio`);
  });
});

describe("for Hive's client", () => {
  test("no placeholder is published, a default is, and what is required says so", () => {
    const entry = publish({
      stdio: { ...npx(), env: { TOKEN: "{TOKEN}", MODE: "ro" } },
      credentials: [TOKEN, REGION],
      suggested_for: ["planner"],
    });
    expect(entry.stdio).toEqual({ ...npx(), env: { MODE: "ro", REGION: "eu" } });
    expect(entry.credentials.map(({ required }) => required)).toEqual([true, false]);
    expect(entry).toMatchObject({ hive: { profiles: ["planner"] } });
    expect(entry.hive_limitation).toBeUndefined();
  });

  test("Streamable HTTP is bridged, beside its own block", () => {
    const entry = publish(
      over(
        "http",
        { url: "https://example.com/mcp", headers: { Authorization: "Bearer {TOKEN}" } },
        { credentials: [TOKEN] },
      ),
    );
    expect(entry.transport).toEqual({ supported: ["http", "stdio"], default: "stdio" });
    expect(entry.http).toEqual({ url: "https://example.com/mcp" });
    expect(entry.stdio.args.at(-1)).toContain(`mcp-remote@${bridgePin.version}`);
  });

  test("SSE is bridged only when it needs a sign-in", () => {
    const sse = { url: "https://example.com/sse" };
    expect(publish(over("sse", sse)).transport.default).toBe("sse");
    const { args } = publish(over("sse", sse, { auth: "oauth" })).stdio;
    expect(args).toContain("sse-only");
    expect(args).not.toContain("--no-oauth");
  });

  test("the server's own stdio is preferred to a bridge", () => {
    const entry = publish({
      transport: { supported: ["http", "stdio"], default: "http" },
      http: { url: "https://example.com/mcp" },
    });
    expect(entry).toMatchObject({ transport: { default: "stdio" }, stdio: npx() });
  });

  const beyondHive = [
    ["unix socket", over("unix", { socket_template: "/tmp/{name}.sock", ...npx("{socket_path}") })],
    ["listens on a port", over("http", { default_port: 4010, ...npx("--port={port}") })],
  ];
  const withValues = [
    ["in an argument", { stdio: npx("{TOKEN}"), credentials: [TOKEN] }],
    ["in a variable", { stdio: { ...npx(), env: { HEADERS: '{"Key": "{TOKEN}"}' } }, credentials: [TOKEN] }],
  ];
  test.each(beyondHive)("where no bridge can help, the entry says so: %s", (reason, fields) => {
    const entry = publish(fields);
    expect(entry.hive_limitation).toContain(reason);
    expect(JSON.stringify(entry)).not.toMatch(/\{(port|name|socket_path|TOKEN)\}/);
  });

  test.each([...beyondHive, ...withValues])("our own client still gets the whole launch: %s", (_, fields) => {
    const [contract, choices] = [contractOf("notes"), { values: { TOKEN: "t" }, port: 1, socketPath: "/s" }];
    const fetched = JSON.parse(JSON.stringify(publish(fields, contract)));
    expect(resolveLaunch(nativeEntry(fetched), choices)).toEqual(
      resolveLaunch(pinManifest(manifestOf("notes", fields), contract.package), choices),
    );
  });

  test("beside a bridge, a URL has a blank for a required value", () => {
    const remote = publish(
      over("http", { url: "https://{REGION}.example.com/{TOKEN}" }, { credentials: [TOKEN, REGION] }),
    );
    expect(remote.http.url).toBe("https://eu.example.com/<TOKEN>");
  });

  test("an image stays the image when a value of its flags is absent", () => {
    const args = ["run", "-i", "-e", "A={TOKEN}", "--env=B={MODE}", "example/notes", "other/image"];
    const credentials = [TOKEN, { id: "mode", env_var: "MODE", description: "A mode", required: false }];
    const contract = contractOf("notes", { ecosystem: "docker", name: "example/notes", digest: "sha256:1" });
    const entry = nativeEntry(publish({ stdio: { command: "docker", args }, credentials }, contract));
    expect(resolveLaunch(entry, { values: { TOKEN: "t" } }).process.args.join(" ")).toBe(
      "run -i -e A=t -e TOKEN -e MODE example/notes@sha256:1 other/image",
    );
  });

  test("a block that is not among the supported transports is never the default", () => {
    const entry = publish({
      transport: { supported: ["http"], default: "http" },
      http: { url: "https://example.com/mcp" },
    });
    expect(entry.stdio.args).toContain("https://example.com/mcp");
  });

  test("a withdrawn entry's launch explains and exits", async () => {
    const { stdio } = publish({ withdrawn: "It stole tokens; `$(id)`" }, contractOf("notes"));
    expect(await execa(stdio.command, stdio.args, { reject: false })).toMatchObject({
      exitCode: 1,
      stderr: "notes was withdrawn from the registry: It stole tokens; `$(id)`",
    });
  });
});

test("a pass counts only for the launch that passed", () => {
  const contract = contractOf("notes");
  const at = "2026-01-02T03:04:05Z";
  const history = {
    health: { state: "passing" },
    last_checked_at: at,
    last_validated_at: at,
    launch_digest: launchDigest(manifestOf("notes"), contract),
  };
  expect(publish({ description: "Other words" }, contract, history)).toMatchObject({
    health: { state: "passing" },
    last_validated_at: at,
  });
  expect(publish({ stdio: npx("--all") }, contract, history).health.state).toBe("unchecked");
  expect(publish({})).toMatchObject({ health: { state: "unchecked" }, last_validated_at: null, stdio: npx() });
});

test("the index fits its schema, is the same each time, and outlives an invalid entry", async () => {
  const remote = manifestOf("remote", over("http", { url: "https://example.com/mcp" }));
  const root = tempRegistry([manifestOf("notes"), manifestOf("tasks"), remote], {
    "registry/servers/notes/contract.json": contractOf("notes"),
  });
  const build = async () => ({
    ...(await hiveMcp(["registry", "index", "--root", root])),
    text: readFileSync(join(root, "registry_index.json"), "utf8"),
  });

  const { text } = await build();
  expect(schemaFindings(validateIndex, JSON.parse(text))).toEqual([]);
  expect(Object.keys(JSON.parse(text).servers)).toEqual(["notes", "remote", "tasks"]);
  expect(text).not.toContain("inputSchema");
  expect((await build()).text).toBe(text);

  writeFiles(root, { "registry/servers/tasks/manifest.json": "{" });
  expect(await build()).toMatchObject({ exitCode: 1, text });
  expect(readdirSync(root)).toEqual(["registry", "registry_index.json"]);
});
