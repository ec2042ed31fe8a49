import { join } from "node:path";
import { expect, it } from "vitest";
import { draftFromServerJson } from "../../src/catalog/init/server-json.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempRegistry } from "../support/registry.ts";
import { init, npm, publish } from "./support.ts";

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
    { code: "INIT_DRAFT_PERMISSIONS" },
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

const named = (name, value?) => ({ type: "named", name, value });
const word = (value) => ({ type: "positional", value });
const withRuntime = (registryType, runtimeArguments, identifier = "notes-kit") =>
  draftOf({ packages: [{ registryType, identifier, version: "2.0.0", transport: stdio, runtimeArguments }] });

it.each([
  ["pypi", [named("--from", "notes-kit[mcp]")], "--from notes-kit[mcp]==2.0.0 notes-kit"],
  ["pypi", [named("--from", "notes_kit[mcp]"), word("notes-mcp")], "--from notes-kit[mcp]==2.0.0 notes-mcp"],
  ["pypi", [named("-p", "3.11")], "--python 3.11 notes-kit==2.0.0"],
  ["pypi", [word("--python"), word("3.11"), word("-q")], "--python 3.11 -q notes-kit==2.0.0"],
  ["pypi", [{ type: "named", name: "--python", default: "3.12" }], "--python 3.12 notes-kit==2.0.0"],
  ["pypi", [named("--with", "notes-kit[mcp]==2.0.0")], "notes-kit[mcp]==2.0.0"],
  [
    "npm",
    [named("--yes"), named("-p", "notes-kit"), word("--before=2026-01-01")],
    "-y --before 2026-01-01 notes-kit@2.0.0",
  ],
  ["oci", [word("run"), named("--rm"), named("--network", "none")], "run -i --rm --network none notes-kit"],
])("the runtime arguments of a package on %s are kept: %j", (registryType, runtimeArguments, expected) => {
  const { block, findings } = withRuntime(registryType, runtimeArguments);
  expect([block.args.join(" "), findings]).toEqual([expected, []]);
});

it("a folder that an image mounts is declared, and an argument that is not allowed is named", () => {
  const draft = withRuntime("oci", [named("-v", "{data}:/data"), named("--mount", "src={other}")]);
  expect(draft).toMatchObject({
    block: { args: ["run", "-i", "--rm", "-v", "{SKY_DATA}:/data", "notes-kit"] },
    credentials: [{ env_var: "SKY_DATA" }],
    findings: [{ what: "The entry goes without the argument --mount src={SKY_OTHER}" }],
  });
});

const initFrom = (runtimeArguments) => {
  const packages = [{ registryType: "npm", identifier: "@acme/broken", transport: stdio, runtimeArguments }];
  return init(tempRegistry([], { "server.json": serverJson({ packages }) }), ["--from", "server.json"]);
};

it("a failure shows what the draft left out, and a package from another registry is not swapped", async () => {
  npm.publish("@acme/broken", "1.0.0", { files: { "index.js": "process.exit(3)" } });
  const { findings } = await initFrom([named("--node-options", "--expose-gc")]);
  expect(codesOf(findings)).toEqual(["PROBE_EXITED", "INIT_LEFT_OUT"]);
  expect(findings[0].fix).not.toContain("--credential");
  const elsewhere = await initFrom([named("--registry", "https://packages.example.com")]);
  expect(codesOf(elsewhere.findings)).toContain("LAUNCH_UNSAFE_ARGUMENT");
});

it("the spelling of 2025-07-09 is read whole", () => {
  const secret = { is_required: true, is_secret: true };
  const headers = [{ name: "X-Team", value: "{team_id}", variables: { team_id: secret } }];
  expect(
    draftOf({
      website_url: "https://example.com",
      remotes: [{ type: "sse", url: "https://example.com/sse", headers }],
    }),
  ).toMatchObject({
    details: { docsUrl: "https://example.com" },
    credentials: [{ env_var: "SKY_TEAM_ID", required: true }],
  });
  const old = {
    registry_type: "pypi",
    identifier: "sky",
    transport: stdio,
    runtime_arguments: [named("-p", "3.11")],
    package_arguments: [{ type: "positional", value_hint: "city", is_required: true }],
    environment_variables: [{ name: "SKY_PIN", ...secret }],
  };
  const { block, credentials } = draftOf({ packages: [old] });
  expect(block.args).toEqual(["--python", "3.11", "sky", "{SKY_CITY}"]);
  expect(credentials.map(({ env_var, required, secret }) => [env_var, required, secret])).toEqual([
    ["SKY_PIN", true, undefined],
    ["SKY_CITY", true, false],
  ]);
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
