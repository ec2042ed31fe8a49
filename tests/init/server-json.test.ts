import { join } from "node:path";
import { expect, it } from "vitest";
import { draftFromServerJson } from "../../src/catalog/init/server-json.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempRegistry } from "../support/registry.ts";
import { init, publish } from "./support.ts";

const serverJson = (fields) => ({
  name: "io.github.acme/sky-mcp",
  description: "Look up",
  version: "1.0.0",
  ...fields,
});
const draftOf = (fields) => draftFromServerJson(join(tempFolder({ "s.json": serverJson(fields) }), "s.json"));
const stdio = { type: "stdio" };

it("init --from writes a valid entry from a file saved on Windows", async () => {
  publish("@acme/sky", { requireEnv: "SKY_API_KEY" });
  const file = serverJson({
    title: "Sky",
    packages: [
      { registryType: "nuget", identifier: "Acme.Sky", transport: stdio },
      {
        registryType: "npm",
        identifier: "@acme/sky",
        version: "1.2.3",
        transport: stdio,
        runtimeArguments: [{ type: "positional", value: "-y" }],
        packageArguments: [
          { type: "named", name: "--stdio" },
          { type: "named", name: "--units", default: "metric", description: "The units" },
          { type: "named", name: "--proxy", description: "A proxy" },
          { type: "positional", valueHint: "cache_dir", format: "filepath", isRequired: true },
        ],
        environmentVariables: [
          { name: "SKY_API_KEY", description: "A key", isRequired: true, isSecret: true },
          { name: "SKY_REGION" },
          { name: "SKY_MODE", value: "mcp" },
        ],
      },
    ],
  });
  const text = `\ufeff${JSON.stringify(file, null, 2).replaceAll("\n", "\r\n")}`;
  const root = tempRegistry([], { "server.json": text });
  const { findings, manifest, contract } = await init(root, ["--from", "server.json", "--maintainer", "ann"]);

  expect(findings).toMatchObject([
    { code: "INIT_LEFT_OUT", what: "The entry goes without the argument --proxy and Acme.Sky" },
  ]);
  expect(manifest).toMatchObject({
    name: "sky",
    description: "Look up",
    license: "MIT",
    install: { npm: "@acme/sky@1.2.3" },
    stdio: {
      args: ["-y", "@acme/sky@1.2.3", "--stdio", "--units", "{SKY_UNITS}", "{SKY_CACHE_DIR}"],
      env: { SKY_MODE: "mcp" },
    },
    credentials: [
      { env_var: "SKY_API_KEY", description: "A key", required: true },
      { env_var: "SKY_REGION", required: false, secret: false },
      { env_var: "SKY_UNITS", default: "metric", secret: false },
      { env_var: "SKY_CACHE_DIR", required: true, kind: "path" },
    ],
  });
  expect(contract.package.version).toBe("1.2.3");
});

it("a remote keeps its variables and headers, and Streamable HTTP is preferred", () => {
  const remote = {
    type: "streamable-http",
    url: "https://{tenant}.example.com/mcp",
    variables: { tenant: { description: "Your tenant" } },
    headers: [
      { name: "Authorization", value: "Bearer {token}", isRequired: true, isSecret: true },
      { name: "X-Team", description: "A team" },
    ],
  };
  expect(draftOf({ remotes: [{ type: "sse", url: "https://example.com/sse" }, remote] })).toMatchObject({
    details: { author: "acme" },
    transport: "http",
    block: {
      url: "https://{SKY_TENANT}.example.com/mcp",
      headers: { Authorization: "Bearer {SKY_TOKEN}", "X-Team": "{SKY_X_TEAM}" },
    },
    credentials: [
      { env_var: "SKY_TENANT", required: true, secret: false },
      { env_var: "SKY_TOKEN", required: true },
      { env_var: "SKY_X_TEAM", required: false },
    ],
  });
});

it("an image gets its variables by name, never as arguments", () => {
  const token = { type: "named", name: "-e", value: "SKY_PAT={token}", variables: { token: { isRequired: true } } };
  const image = { registryType: "oci", identifier: "ghcr.io/acme/sky:1.0", transport: stdio };
  const { block } = draftOf({
    packages: [{ ...image, runtimeArguments: [token], environmentVariables: [{ name: "LEVEL" }] }],
  });
  expect(block).toEqual({
    command: "docker",
    args: ["run", "-i", "--rm", "-e", "LEVEL", "-e", "SKY_PAT", "ghcr.io/acme/sky:1.0"],
    env: { SKY_PAT: "{SKY_TOKEN}" },
  });
});

it("a package is preferred to an image, which needs Docker", () => {
  const packages = [
    { registryType: "oci", identifier: "ghcr.io/acme/sky:1.0", transport: stdio },
    { registryType: "npm", identifier: "sky", transport: stdio },
  ];
  expect(draftOf({ packages }).block).toEqual({ command: "npx", args: ["-y", "sky"] });
});

it("a package that listens takes its port from the probe", () => {
  const transport = { type: "streamable-http", url: "http://localhost:{--port}/api/mcp" };
  const packageArguments = [{ type: "named", name: "--port", default: "3000" }];
  const { block } = draftOf({
    packages: [{ registryType: "pypi", identifier: "sky", version: "2.0", transport, packageArguments }],
  });
  expect(block).toEqual({ command: "uvx", args: ["sky==2.0", "--port", "{port}"], path: "/api/mcp" });
});

it.each([
  ["has nothing to launch", serverJson({}), "INIT_SERVER_JSON"],
  ["has a misshapen package", { server: serverJson({ packages: [{ identifier: 1 }] }) }, "INIT_SERVER_JSON"],
  ["is a list", [], "INIT_SERVER_JSON"],
  ["is not JSON", '{"name": "a",}', "JSON_SYNTAX"],
])("a file that %s is refused", async (_, content, code) => {
  const { findings, exitCode } = await init(tempFolder({ "server.json": content }), ["--from", "server.json"]);
  expect([new Set(codesOf(findings)), findings[0].file, exitCode]).toEqual([new Set([code]), "server.json", 1]);
});
