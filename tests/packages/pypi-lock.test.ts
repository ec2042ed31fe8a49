import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { resolvePackage } from "../../src/ecosystems/install.node.ts";
import { packageCommandOf } from "../../src/ecosystems/package-command.ts";
import { hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";

/** The tool's description is the helper's text, so another helper would show as a changed tool. */
const SERVER = `import helper${PYTHON_SERVER.replace('"name": "echo"', '"name": "echo", "description": helper.TEXT')}`;
const helper = (text) => ({ source: `TEXT = "${text}"` });

async function indexWith(app = {}, options = {}) {
  const index = await startPythonIndex(options);
  onTestFinished(index.close);
  index.publish("app", "1.0.0", { source: SERVER, requires: ["helper"], ...app });
  index.publish("helper", "1.0.0", helper("Old."));
  index.publish("helper", "1.1.0", helper("Recorded."));
  return index;
}

/** Records the entry, and builds the index that a user installs from. */
async function record({ env: indexEnv }) {
  const env = { ...indexEnv, UV_CACHE_DIR: tempFolder() };
  const root = tempRegistry([manifestOf("app", { install: { pip: "app" }, stdio: { command: "uvx", args: ["app"] } })]);
  const folder = join(root, "registry/servers/app");
  const result = await hiveMcpJson(["test", folder, "--write"], { env });
  if (result.exitCode === 0) await hiveMcpJson(["registry", "index", "--root", root]);
  return { root, folder, result };
}

/** What a new user and the daily check each get from an index. */
async function installAndCheck(root, { env }) {
  const user = tempHome({ index: join(root, "registry_index.json"), env });
  const [install, health] = await Promise.all([
    user.json(["install", "app"]),
    hiveMcpJson(["registry", "health", "--root", root], { env }),
  ]);
  return { install, health: health.results[0] };
}

function resolve(index, args = ["app==1.0.0"]) {
  for (const [name, value] of Object.entries({ ...index.env, UV_CACHE_DIR: tempFolder() })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const command = packageCommandOf({ command: "uvx", args });
  return resolvePackage({ command, pin: { resolved_at: "2021-01-01T00:00:00Z" } });
}

const linesOf = ({ packages }) => packages.map(({ name, version, marker }) => [`${name} ${version}`, marker]);

describe.skipIf(lacks("uv"))("a PyPI package's lock", { timeout: 120_000 }, () => {
  it("gives the recorded bytes, or a refusal that names the package", async () => {
    const index = await indexWith();
    const { root, folder } = await record(index);
    expect(linesOf(readJson(folder, "lock.json"))).toEqual([
      ["app 1.0.0", "python_full_version >= '3.10'"],
      ["helper 1.1.0", undefined],
    ]);
    expect(readFileSync(join(folder, "lock.json"), "utf8")).not.toContain(index.host);
    const asRecorded = { install: { exitCode: 0, findings: [] }, health: { state: "passing" } };
    const refused = (code) => ({
      install: { exitCode: 1, findings: [{ code, what: expect.stringContaining("helper==1.1.0") }] },
      health: { state: "failing", code },
    });

    const mirrorWithoutTimes = await indexWith({}, { plain: true });
    expect(await installAndCheck(root, mirrorWithoutTimes)).toMatchObject(asRecorded);

    index.remove("helper", "1.1.0");
    expect(await installAndCheck(root, index)).toMatchObject(refused("INSTALL_FAILED"));

    index.publish("helper", "1.1.0", helper("Replaced."));
    expect(await installAndCheck(root, index)).toMatchObject(refused("INSTALL_DIGEST_MISMATCH"));

    index.remove("helper", "1.1.0");
    index.publish("helper", "1.1.0", { ...helper("Recorded."), yanked: "A mistake" });
    index.publish("helper", "1.2.0", helper("Published with an old date."));
    expect(await installAndCheck(root, index)).toMatchObject(asRecorded);
  });

  it("covers every system and Python", async () => {
    const index = await indexWith({ requires: ["helper", "winapi; sys_platform == 'win32'"] });
    index.publish("helper", "2.0.0", { ...helper("New."), python: ">=3.13" });
    index.publish("helper", "3.0.0", { ...helper("Too late."), time: "2022-01-01T00:00:00Z" });
    const digest = index.publish("winapi", "1.0.0", { ...helper(""), tag: "py3-none-win_amd64" });
    const lock = await resolve(index);
    expect(linesOf(lock).slice(1)).toEqual([
      ["helper 1.1.0", "python_full_version < '3.13'"],
      ["helper 2.0.0", "python_full_version >= '3.13'"],
      ["winapi 1.0.0", "sys_platform == 'win32'"],
    ]);
    expect(lock.packages.at(-1).digests).toEqual([digest]);
  });

  it("leaves out a system on which a dependency has no wheel", async () => {
    const index = await indexWith({ requires: ["helper", "winapi; sys_platform == 'win32'"] });
    index.publish("winapi", "1.0.0", { sdist: true });
    const { packages } = await resolve(index);
    expect(packages.map(({ name }) => name)).toEqual(["app", "helper"]);
    expect(packages[0].marker).toMatch(/^python_full_version >= '3.10' and \(.*'darwin'.*'linux'\)$/);
  });

  it("starts at the Python that a dependency or the launch asks for", async () => {
    const index = await indexWith({ python: ">=3.8", requires: ["modern"] });
    index.publish("modern", "1.0.0", { ...helper(""), python: ">=3.12" });
    expect((await resolve(index)).packages[0].marker).toBe("python_full_version >= '3.12'");
    const asked = await resolve(index, ["--python", "3.13", "app==1.0.0"]);
    expect(asked.packages[0].marker).toBe("python_full_version >= '3.13'");
  });

  it("names the dependency that is missing, and not a Python that it tried first", async () => {
    const index = await indexWith({ python: ">=3.12", requires: ["absent"] });
    await expect(resolve(index)).rejects.toMatchObject({
      findings: [{ code: "INSTALL_FAILED", detail: expect.stringContaining("absent") }],
    });
  });

  it("runs a wheel on the newer Python that it needs, and says so when there is none", async () => {
    const find = (request) => execaSync("uv", ["python", "find", "--offline", request], { reject: false });
    const index = await indexWith({ python: ">=3.13" });
    const { folder, result } = await record(index);
    if (find(">=3.13").exitCode === 0) expect(existsSync(join(folder, "lock.json"))).toBe(true);
    else expect(result.findings).toMatchObject([{ what: expect.stringContaining("needs Python >=3.13") }]);
  });
});
