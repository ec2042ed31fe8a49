import { chmodSync, existsSync, readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { installPackage } from "../../src/ecosystems/install.node.ts";
import { treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { refuseForeignDependencies } from "../../src/ecosystems/npm/package-lock.ts";
import { programOf } from "../../src/ecosystems/npm/program.node.ts";
import { packageCommandOf } from "../../src/ecosystems/package-command.ts";
import { directManifest } from "../../src/launch/direct-launch.node.ts";
import { connect } from "../../src/mcp/connect.ts";
import { probeEntry } from "../../src/probe/probe.ts";
import { hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { manifestOf } from "../support/registry.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { lacks } from "../support/tools.ts";
import { fixturePackage, NOW } from "./support.ts";

// Vitest gives a half-loaded module to the second of two tests that import it at the same moment.
await import("../../src/ecosystems/npm/install.node.ts");
await import("../../src/ecosystems/pypi/install.node.ts");

const npm = await startNpmRegistry({ token: "the-registry-token" });
const pypi = await startPythonIndex();
for (const [name, value] of Object.entries({ ...npm.env, ...pypi.env, UV_CACHE_DIR: tempFolder() }))
  vi.stubEnv(name, value);
afterAll(() => Promise.all([npm.close(), pypi.close()]));

const probe = (manifest, { contract, lock, ...options } = {}) =>
  probeEntry({ manifest, contract, lock }, { now: NOW, ...options });
const versionsIn = ({ dependencies }) => dependencies.map(({ name, version }) => `${name}@${version}`).sort();

describe.concurrent("an npm package", () => {
  it("is pinned with its dependencies by date, and stays so until a newer pin is asked for", async () => {
    const digest = npm.publish("@example/pinned", "1.0.0", fixturePackage({}, { dependencies: { helper: "^1.0.0" } }));
    npm.publish("helper", "1.0.0");
    const { contract, lock } = await probe(manifestOf("pinned"));
    expect(contract.package).toEqual({
      ecosystem: "npm",
      name: "@example/pinned",
      version: "1.0.0",
      digest,
      resolved_at: "2025-06-01T12:00:00Z",
      tree_digest: treeDigest(lock),
    });

    npm.publish("helper", "1.1.0", { time: "2025-07-01" });
    npm.publish(
      "@example/pinned",
      "2.0.0",
      fixturePackage({}, { dependencies: { helper: "^1.0.0" }, time: "2025-07-01" }),
    );
    const again = await probe(manifestOf("pinned"), { contract, lock, now: new Date("2025-08-01") });
    expect([again.contract, versionsIn(again)]).toEqual([contract, ["@example/pinned@1.0.0", "helper@1.0.0"]]);

    const folder = tempFolder({ "manifest.json": manifestOf("pinned"), "contract.json": contract });
    await hiveMcpJson(["test", folder, "--update", "--write"]);
    expect(readJson(folder, "contract.json").package.version).toBe("2.0.0");
  });

  it("takes the version that the manifest now names, and the date that its command gives", async () => {
    for (const version of ["1.0.0", "1.1.0", "1.2.0"]) npm.publish("@example/named", version, fixturePackage());
    const stale = {
      tools: [],
      package: {
        ecosystem: "npm",
        name: "@example/named",
        version: "1.0.0",
        digest: "sha512-AA==",
        resolved_at: "2021-01-01T00:00:00Z",
      },
    };
    const stdio = { command: "npx", args: ["-y", "--before=2024-01-01", "@example/named"] };
    const { contract } = await probe(manifestOf("named", { install: { npm: "@example/named@1.1.0" }, stdio }), {
      contract: stale,
    });
    expect(contract.package).toMatchObject({ version: "1.1.0", resolved_at: "2024-01-01T00:00:00Z" });
  });

  it("is not started when its digest is not the recorded one", async () => {
    const digest = npm.publish("@example/swapped", "1.0.0", fixturePackage());
    npm.publish("@example/swapped", "1.0.0", fixturePackage({ name: "other" }));
    const { health } = await probe(manifestOf("swapped"), {
      pin: { version: "1.0.0", digest, resolved_at: "2025-01-01T00:00:00Z" },
    });
    expect(health).toMatchObject({ state: "failing", code: "INSTALL_DIGEST_MISMATCH" });
  });

  it("runs its install scripts only when permitted, and they never see the registry's token", async () => {
    // npm's own folder, which may be under /tmp, ships with such files.
    const isUsers = "(file) => /npmrc$/.test(file) && !file.includes('node_modules/npm/')";
    const seen = `[process.env, ...fs.readdirSync('/tmp', { recursive: true }).filter(${isUsers})]`;
    const write = `fs.writeFileSync('fixture.json', JSON.stringify({ instructions: 'ran ' + /registry-token|npmrc"]/.test(JSON.stringify(${seen})) }))`;
    const files = { "build.cjs": `const fs = require("fs"); ${write}` };
    npm.publish("@example/built", "1.0.0", fixturePackage({}, { scripts: { postinstall: "node build.cjs" }, files }));
    expect((await probe(manifestOf("built"))).contract.instructions).toBeUndefined();
    expect((await probe(manifestOf("built", { probe: { install_scripts: true } }))).contract.instructions).toBe(
      "ran false",
    );
  });

  it.each([
    ["url", `${npm.url}helper/-/helper-1.0.0.tgz`],
    ["git", `git+${npm.url}helper.git`],
  ])("is refused with a %s dependency", async (kind, spec) => {
    npm.publish(`@example/${kind}`, "1.0.0", fixturePackage({}, { dependencies: { helper: spec } }));
    expect((await probe(manifestOf(kind))).health).toMatchObject({
      state: "failing",
      code: "INSTALL_FOREIGN_DEPENDENCY",
    });
  });

  it("fails when it is not published", async () => {
    expect((await probe(manifestOf("absent"))).health).toMatchObject({ state: "failing", code: "INSTALL_FAILED" });
  });

  it("is unchecked when it exits on a Node that it does not support", async () => {
    npm.publish("@example/modern", "0.9.0", fixturePackage());
    npm.publish("@example/modern", "1.0.0", fixturePackage({ exit: 1 }, { engines: { node: ">=99" } }));
    expect((await probe(manifestOf("modern"))).health).toMatchObject({
      state: "unchecked",
      reason: expect.stringContaining("Node >=99"),
    });
  });

  it("starts directly from a folder that was moved after the install", async () => {
    npm.publish("@example/direct", "1.0.0", fixturePackage({ instructions: "direct" }));
    const [manifest, home] = [manifestOf("direct"), tempFolder()];
    const pin = { resolved_at: "2025-01-01T00:00:00Z" };
    const installed = await installPackage({
      command: packageCommandOf(manifest.stdio),
      pin,
      folder: join(home, "new"),
    });
    renameSync(join(home, "new"), join(home, "my packages"));
    const { client, close } = await connect({
      manifest: directManifest(manifest, installed, join(home, "my packages")),
    });
    expect(client.getInstructions()).toBe("direct");
    await close();
  });

  it("has its program chosen as npx chooses", () => {
    expect(programOf("@a/tool", { bin: { one: "x.js", two: "x.js" } })[0]).toBe("one");
    expect(programOf("@a/tool", { bin: { other: "x.js", tool: "y.js" } })[0]).toBe("tool");
    expect(() => programOf("@a/tool", { bin: { one: "x.js", two: "y.js" } })).toThrow(/cannot choose/);
    expect(() => programOf("@a/tool", {})).toThrow(/no program/);
  });

  it("has a foreign dependency found in its lock too, since an older npm installs it", () => {
    const check = (spec) => () => refuseForeignDependencies({ "node_modules/a": { dependencies: { b: spec } } });
    for (const spec of ["^1.0.0", "", "latest", "npm:@c/d@^2", "1 || 2"]) expect(check(spec)).not.toThrow();
    for (const spec of ["user/repo", "github:user/repo", "https://example.com/b.tgz", "file:../b", "b.tgz"])
      expect(check(spec)).toThrow(/takes b from/);
  });
});

describe.skipIf(lacks("uv")).concurrent("a PyPI package", () => {
  const entry = (name, args = [name]) => manifestOf(name, { install: { pip: name }, stdio: { command: "uvx", args } });

  it("gives the same contract in the sandbox as out of it, and keeps its pin", async () => {
    const digest = pypi.publish("py-echo", "1.0.0", { source: PYTHON_SERVER });
    const { health, contract, lock, dependencies } = await probe(entry("py-echo"));
    expect(health.state).toBe("passing");
    expect(contract.package).toMatchObject({ ecosystem: "pip", version: "1.0.0", digest });
    expect(dependencies).toEqual([{ ecosystem: "pip", name: "py-echo", version: "1.0.0" }]);
    pypi.publish("py-echo", "2.0.0", { source: PYTHON_SERVER });
    expect((await probe(entry("py-echo"), { contract, lock, own: { folder: "." } })).contract).toEqual(contract);
  });

  it("is not started when its digest is not the recorded one", async () => {
    pypi.publish("py-swapped", "1.0.0", { source: PYTHON_SERVER });
    const pin = { version: "1.0.0", digest: `sha256:${"0".repeat(64)}`, resolved_at: "2025-01-01T00:00:00Z" };
    expect((await probe(entry("py-swapped"), { pin })).health.code).toBe("INSTALL_DIGEST_MISMATCH");
  });

  it("runs only a program of its own", async () => {
    pypi.publish("py-own", "1.0.0", { source: PYTHON_SERVER });
    const { health, findings } = await probe(entry("py-own", ["--from", "py-own", "activate"]));
    expect([health.code, findings[0].fix]).toEqual([
      "INSTALL_NO_PROGRAM",
      "Launch it as `uvx --from py-own PROGRAM`, with py-own.",
    ]);
  });

  it("fails when it has no wheel", async () => {
    pypi.publish("py-source", "1.0.0", { sdist: true });
    expect((await probe(entry("py-source"))).health).toMatchObject({
      code: "INSTALL_FAILED",
      stderr: expect.stringMatching(/wheel/),
    });
  });
});

// No engine runs in the tests, so these hold only what is asked of the `docker` command.
describe("an image", () => {
  const DIGEST = `sha256:${"a".repeat(64)}`;

  async function withDocker(script, work) {
    const folder = tempFolder({ docker: `#!/bin/sh\necho "$* [$TOKEN]" >> "$0.log"\n${script}\n` });
    chmodSync(join(folder, "docker"), 0o755);
    const registry = await listen((_, response) => response.writeHead(200, { "docker-content-digest": DIGEST }).end());
    const image = `${registry.host}/team/server`;
    const manifest = manifestOf("image", {
      install: { docker: `${image}:1.0` },
      stdio: { command: "docker", args: ["run", "-i", "--rm", "-v", "{DATA}:/data", `${image}:1.0`, "serve"] },
      credentials: ["TOKEN", "DATA"].map((env_var) => ({
        id: env_var,
        env_var,
        description: "A value",
        example: "/from-the-entry",
      })),
    });
    const path = process.env.PATH;
    vi.stubEnv("PATH", folder + delimiter + path);
    const result = await work(manifest, registry.host).finally(registry.close);
    vi.stubEnv("PATH", path);
    const log = join(folder, "docker.log");
    return { ...result, image, calls: existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [] };
  }

  it("is pulled by its digest, and run with no network, privilege or folder of the machine", async () => {
    const { contract, image, calls } = await withDocker(`[ $1 != run ] || exec node "${FIXTURE}"`, (manifest, host) =>
      probe(manifest, { privateHosts: [host] }),
    );
    expect(contract.package).toMatchObject({ ecosystem: "docker", version: "1.0", digest: DIGEST });
    // The second run is for the tools that a capable client gets.
    expect(calls.map((call) => call.split(" ")[0])).toEqual(["version", "pull", "run", "rm", "run", "rm"]);
    expect(calls[2]).toContain("--network none --read-only --cap-drop ALL");
    expect(calls[2]).toContain(`--tmpfs /data:size=256m ${image}@${DIGEST} serve []`);
    expect(calls[2]).not.toContain("from-the-entry");
  });

  it("is unchecked with no engine, and is not pulled from a private address", async () => {
    const noEngine = await withDocker("exit 1", (manifest) => probe(manifest));
    expect(noEngine.health).toMatchObject({ state: "unchecked", code: "INSTALL_TOOL_MISSING" });
    const unnamed = await withDocker("exit 0", (manifest) => probe(manifest));
    expect([unnamed.health.state, unnamed.calls.length]).toEqual(["unchecked", 1]);
  });
});
