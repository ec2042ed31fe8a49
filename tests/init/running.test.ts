import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempRegistry } from "../support/registry.ts";
import { FIXTURE, listeningFixture } from "../support/servers/index.ts";
import { init } from "./support.ts";

const DETAILS = [
  "--maintainer",
  "ann",
  "--license",
  "MIT",
  "--repository",
  "https://example.com",
  "--description",
  "Echo",
];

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

  it("names the flags that it needs when there is no terminal", async () => {
    const cwd = tempFolder({ "server.mjs": server });
    const { findings, exitCode } = await init(cwd, ["--", "node", "server.mjs"]);
    expect([findings[0].fix, exitCode]).toEqual(["Add --repository and --maintainer.", 2]);
    expect(readdirSync(cwd)).toEqual(["server.mjs"]);
  });
});
