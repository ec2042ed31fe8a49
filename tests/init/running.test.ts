import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempRegistry } from "../support/registry.ts";
import { FIXTURE, listeningFixture } from "../support/servers/index.ts";
import { DETAILS, init } from "./support.ts";

describe("init --server-url", () => {
  async function running(settings, transport = "http") {
    const server = await listeningFixture({ name: "Tickets MCP Server", ...settings }, transport);
    onTestFinished(server.stop);
    return server.url;
  }

  it.each(["http", "sse"])("records a server that speaks %s, under the name that it gives", async (transport) => {
    const url = await running({}, transport);
    const { exitCode, manifest, contract } = await init(tempRegistry(), ["--server-url", url, ...DETAILS]);
    expect(exitCode).toBe(0);
    expect(manifest).toMatchObject({ name: "tickets", transport: { default: transport }, [transport]: { url } });
    expect(contract.tools).toMatchObject([{ name: "echo" }]);
  });

  it("finds out the transport when the address does not tell it", async () => {
    const url = `${await running({}, "sse")}#stream`;
    const { manifest } = await init(tempRegistry(), ["--server-url", url, ...DETAILS]);
    expect(manifest).toMatchObject({ transport: { supported: ["sse"] }, tools: [{ name: "echo" }] });
  });

  it("signs in with a real value, and keeps only its placeholder", async () => {
    const url = await running({ token: "hunter2222" });
    const header = ["--header", "Authorization: Bearer {TICKETS_TOKEN}", "--env", "TICKETS_TOKEN=hunter2222"];
    const result = await init(tempRegistry(), ["--server-url", url, ...header, ...DETAILS]);
    expect(result.manifest).toMatchObject({
      http: { headers: { Authorization: "Bearer {TICKETS_TOKEN}" } },
      credentials: [{ env_var: "TICKETS_TOKEN" }],
      tools: [{ name: "echo" }],
    });
    expect(JSON.stringify(result)).not.toContain("hunter2222");
  });

  it("turns a key that is typed into a header or the query into a credential", async () => {
    const url = await running({ token: "hunter2222" });
    const headers = ["Authorization: Bearer hunter2222", "X-Api-Key: hunter3333", "X-Team: blue"];
    const flags = headers.flatMap((header) => ["--header", header]);
    const result = await init(tempFolder(), ["--server-url", `${url}?v=2&apiKey=hunter4444`, ...flags]);
    expect(result.manifest.http).toEqual({
      url: `${url}?v=2&apiKey={API_KEY}`,
      headers: { Authorization: "Bearer {API_TOKEN}", "X-Api-Key": "{X_API_KEY}", "X-Team": "blue" },
    });
    expect(result.contract.tools).toMatchObject([{ name: "echo" }]);
    expect(JSON.stringify(result)).not.toContain("hunter");
  });

  it("does not take a loopback address for the server's home page or its maker", async () => {
    const { manifest } = await init(tempFolder(), ["--server-url", await running({})]);
    expect(manifest).toMatchObject({ repository: "https://example.com", author: { name: "Tickets" } });
  });

  it("writes no contract for a server that wants a sign-in", async () => {
    const url = await running({ token: "hunter2222" });
    const { files, findings, manifest } = await init(tempRegistry(), [
      "--server-url",
      url,
      "--name",
      "locked",
      ...DETAILS,
    ]);
    expect(files).toEqual(["registry/servers/locked/manifest.json"]);
    expect(manifest).toMatchObject({ auth: "oauth", tools: [] });
    expect(codesOf(findings)).toContain("INIT_NO_CONTRACT");
  });
});

describe("init -- COMMAND", () => {
  const server = readFileSync(FIXTURE, "utf8");

  it("takes the details from the project that the user stands in, and the entry then passes its test", async () => {
    const project = { name: "echo-mcp", description: "Repeat a text", license: "ISC", repository: "ann/echo" };
    const cwd = tempFolder({ "server.mjs": server, "package.json": project });
    const { manifest, exitCode } = await init(cwd, ["--", "node", "server.mjs"]);
    expect(exitCode).toBe(0);
    expect(manifest).toMatchObject({ name: "echo", description: "Repeat a text", stdio: { args: ["server.mjs"] } });
    expect(await hiveMcpJson(["test", "echo"], { cwd })).toMatchObject({ state: "passing" });
  });

  it.each([
    ["http", "{port}"],
    ["unix", "{socket_path}"],
  ])("starts a command over %s when it takes %s", async (transport, placeholder) => {
    const { manifest } = await init(tempRegistry(), [...DETAILS, "--", "node", FIXTURE, `--${transport}`, placeholder]);
    expect(manifest).toMatchObject({ transport: { default: transport }, tools: [{ name: "echo" }] });
  });

  it("needs no flag and no terminal, and warns of each stand-in", async () => {
    const cwd = tempFolder({ "server.mjs": server });
    const { findings, exitCode, manifest } = await init(cwd, ["--", "node", "server.mjs"]);
    expect([exitCode, manifest.maintainer]).toEqual([0, { email: "you@example.com" }]);
    const standIns = findings.filter(({ what }) => what.includes("stand-in"));
    expect(standIns.map(({ at }) => at)).toEqual([["repository"], ["maintainer"]]);
    expect((await hiveMcpJson(["validate", manifest.name], { cwd })).exitCode).toBe(0);
  });

  it("falls back on the folder's name, and on the address that git signs commits with", async () => {
    const files = { "sky-mcp/server.mjs": server, "sky-mcp/fixture.json": { name: "天气" } };
    const home = tempFolder({ ...files, gitconfig: "[user]\nemail = ann@acme.example\n" });
    const env = { GIT_CONFIG_GLOBAL: join(home, "gitconfig") };
    const { manifest } = await init(join(home, "sky-mcp"), ["--", "node", "server.mjs"], env);
    expect(manifest).toMatchObject({ name: "sky", maintainer: { email: "ann@acme.example" } });
  });
});
