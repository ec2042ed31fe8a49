import { afterAll, expect, test } from "vitest";
import { newerRelease } from "../../src/review/bump/target.ts";
import { fixturePackage } from "../probe/support.ts";
import { hiveMcpJson } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { contractOf, manifestOf } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";
import { check, commit, contractPath, git, gitRegistry, manifestPath } from "./support.ts";

const [npm, pypi] = await Promise.all([startNpmRegistry(), startPythonIndex()]);
afterAll(() => Promise.all([npm.close(), pypi.close()]));
const env = { ...npm.env, ...pypi.env };

test.each([
  ["the tagged release", "1.0.0", ["1.0.0", "1.1.0"], "1.1.0", "1.1.0"],
  ["a release that has cooled, while the newest has not", "1.0.0", ["1.0.0", "1.1.0", "1.2.0 young"], "1.2.0", "1.1.0"],
  ["a semantic version after calendar ones, tagged", "2025.4.1", ["2025.4.1", "0.6.0"], "0.6.0", "0.6.0"],
  ["the same where the tag is stuck", "2025.4.1", ["2025.4.1", "0.6.0", "0.7.0"], "2025.4.1", "0.7.0"],
  ["never back to a stuck tag", "0.6.0", ["2025.4.1", "0.6.0"], "2025.4.1", undefined],
  ["no fix to an older line", "2.0.0", ["2.0.0", "1.10.5"], "2.0.0", undefined],
  ["no pre-release, and nothing deprecated", "1.0.0", ["1.0.0", "1.1.0 deprecated", "2.0.0-rc.1"], "1.1.0", undefined],
  ["the release after a pre-release", "2.0.0-rc.1", ["1.0.0", "2.0.0-rc.1", "2.0.0"], "1.0.0", "2.0.0"],
])("a bump finds %s", (_, pinned, published, tagged, expected) => {
  const releases = published.map((text, index) => ({
    version: text.split(" ")[0],
    publishedAt: text.endsWith("young") ? "2026-01-29T00:00:00Z" : `2026-01-1${index}T00:00:00Z`,
    deprecated: text.endsWith("deprecated") ? "Broken" : undefined,
    prerelease: text.includes("-"),
  }));
  const pin = { ecosystem: "npm", version: pinned, resolved_at: "2026-01-20T00:00:00Z" };
  expect(newerRelease(pin, { version: tagged, releases }, false, new Date("2026-01-31"))).toBe(expected);
});

async function recorded(manifest) {
  const root = gitRegistry([manifest]);
  const run = (...args) => hiveMcpJson(["registry", ...args], { cwd: root, env });
  await run("health", "--write");
  commit(root);
  git(root, "branch", "--force", "main");
  return { root, bump: async (...args) => (await run("bump", ...args)).results[0] };
}

test("a bump refuses a broken release, moves a written version, and passes the gate", async () => {
  npm.publish("@example/notes", "1.0.0", fixturePackage());
  const spec = "@example/notes@1.0.0";
  const { root, bump } = await recorded(
    manifestOf("notes", { install: { npm: spec }, stdio: { command: "npx", args: ["-y", spec] } }),
  );
  npm.publish("@example/notes", "1.0.1", fixturePackage({ exit: 1 }, { time: "2021-01-01" }));
  expect(await bump("--write")).toMatchObject({ state: "refused" });
  expect(git(root, "status", "--porcelain")).toBe("");

  npm.publish("@example/notes", "1.1.0", fixturePackage({ tools: ["echo", "more"] }, { time: "2022-01-01" }));
  expect(await bump("--write")).toMatchObject({ state: "bumped", bump: "minor", version: "1.1.0" });
  expect(readJson(root, manifestPath("notes"))).toMatchObject({
    install: { npm: "@example/notes@1.1.0" },
    stdio: { args: ["-y", "@example/notes@1.1.0"] },
    tools: [{ name: "echo" }, { name: "more" }],
  });
  commit(root);
  expect(await check(root, env)).toMatchObject({ verdict: "pass" });
});

test("an advisory moves the date alone, once a newer dependency fixes it", async () => {
  npm.publish("helper", "1.0.0");
  npm.advise("helper", "1.0.0", "GHSA-helper");
  npm.publish("@example/tickets", "1.0.0", fixturePackage({}, { dependencies: { helper: "^1" } }));
  const stdio = { command: "npx", args: ["-y", "--before=2021-01-01", "@example/tickets"] };
  const { root, bump } = await recorded(manifestOf("tickets", { stdio }));
  expect(await bump()).toMatchObject({ state: "current", reason: "Newer dependencies fix none of its advisories." });

  npm.publish("helper", "1.0.1", { time: "2022-01-01" });
  const history = "registry/history/tickets.json";
  const advisories = [{ id: "GHSA-helper", package: "helper", version: "1.0.0" }];
  writeFiles(root, { [history]: { ...readJson(root, history), advisories } });
  const down = await listen((_, response) => response.writeHead(503, { "retry-after": "60" }).end());
  const blind = await hiveMcpJson(["registry", "bump"], { cwd: root, env: { ...env, HIVE_MCP_OSV_URL: down.url } });
  await down.close();
  expect(blind.results).toMatchObject([{ state: "unchecked" }]);

  expect(await bump("--write")).toMatchObject({
    state: "bumped",
    version: "1.0.1",
    package: { version: "1.0.0" },
    advisories: [],
  });
  const { resolved_at } = readJson(root, contractPath("tickets")).package;
  expect(readJson(root, manifestPath("tickets")).stdio.args[1]).toBe(`--before=${resolved_at}`);
});

test("`@latest` moves to the newest release that has cooled, and stays a tag", async () => {
  npm.publish("@example/daily", "1.0.0", fixturePackage());
  const stdio = { command: "npx", args: ["-y", "@example/daily@latest"] };
  const { root, bump } = await recorded(manifestOf("daily", { stdio }));
  npm.publish("@example/daily", "1.1.0", fixturePackage({}, { time: "2021-01-01" }));
  npm.publish("@example/daily", "1.2.0", fixturePackage({}, { time: new Date() }));
  expect(await bump("--write")).toMatchObject({ state: "bumped", package: { version: "1.1.0" } });
  expect(readJson(root, manifestPath("daily")).stdio).toEqual(stdio);
});

test("a release that is two days old is named, and `test --update` says which version it needs", async () => {
  npm.publish("@example/young", "1.0.0", fixturePackage({ tools: ["echo"] }));
  const { root, bump } = await recorded(manifestOf("young"));
  npm.publish(
    "@example/young",
    "2.0.0",
    fixturePackage({ tools: ["other"] }, { time: new Date(Date.now() - 2 * 86_400_000) }),
  );
  expect((await bump()).reason).toMatch(
    /^2\.0\.0 is less than three days old, so it waits until 20.*--update --write$/,
  );
  const args = ["test", "registry/servers/young", "--update", "--write"];
  expect(await hiveMcpJson(args, { cwd: root, env })).toMatchObject({ needs_version: "2.0.0" });
  expect(await hiveMcpJson(args.toSpliced(2, 1), { cwd: root, env })).not.toHaveProperty("needs_version");
});

test("a date that no longer gives the lock is reported, and a bump records both again", async () => {
  npm.publish("moving", "1.0.0");
  npm.publish("moving", "1.1.0");
  npm.publish("@example/dated", "1.0.0", fixturePackage({}, { dependencies: { moving: "^1" } }));
  const { root, bump } = await recorded(manifestOf("dated"));
  const daily = () => hiveMcpJson(["registry", "health", "--check-dates", "--write"], { cwd: root, env });
  expect((await daily()).findings).toEqual([]);

  npm.publish("moving", "1.1.0", { deprecated: "Broken" });
  expect(await daily()).toMatchObject({
    results: [{ state: "passing" }],
    findings: [{ code: "PROBE_DATE_DRIFT", detail: "moving 1.1.0 → 1.0.0" }],
  });
  commit(root);
  git(root, "branch", "--force", "main");
  const tree = [{ name: "moving", before: ["1.1.0"], after: ["1.0.0"] }];
  expect(await bump("--write")).toMatchObject({ state: "bumped", version: "1.0.1", tree });
  commit(root);
  expect(await check(root, env)).toMatchObject({ verdict: "pass", entries: [{ tree }] });
  expect((await daily()).findings).toEqual([]);
  expect(readJson(root, "registry/history/dated.json").releases.at(-1)).toMatchObject({ version: "1.0.1", tree });
}, 120_000);

test.skipIf(lacks("uv"))("a PyPI bump passes over yanked and early releases, and passes the gate", async () => {
  pypi.publish("py-notes", "1.0", { source: PYTHON_SERVER });
  const pinned = (version) => ({
    install: { pip: `py-notes==${version}` },
    stdio: { command: "uvx", args: ["--from", `py-notes==${version}`, "py-notes"] },
  });
  const { root, bump } = await recorded(manifestOf("py-notes", pinned("1.0")));
  const digest = pypi.publish("py-notes", "1.10", {
    source: PYTHON_SERVER.replace('"echo"', '"repeat"'),
    time: "2021-01-01T00:00:00Z",
  });
  pypi.publish("py-notes", "1.11", { time: "2022-01-01T00:00:00Z", yanked: "Broken" });
  pypi.publish("py-notes", "2.0rc1", { time: "2023-01-01T00:00:00Z" });
  expect(await bump("--write")).toMatchObject({
    bump: "major",
    version: "2.0.0",
    package: { version: "1.10", digest },
  });
  expect(readJson(root, manifestPath("py-notes"))).toMatchObject({ ...pinned("1.10"), tools: [{ name: "repeat" }] });
  commit(root);
  expect(await check(root, env)).toMatchObject({ verdict: "pass", entries: [{ health: { state: "passing" } }] });
});

test("a mirror that serves no publication times is not taken to have nothing newer", async () => {
  const mirror = await startPythonIndex({ plain: true });
  const digest = mirror.publish("py-notes", "1.0");
  mirror.publish("py-notes", "2.0");
  const root = gitRegistry(
    [manifestOf("py-notes", { install: { pip: "py-notes" }, stdio: { command: "uvx", args: ["py-notes"] } })],
    {
      [contractPath("py-notes")]: contractOf("py-notes", {
        ecosystem: "pip",
        name: "py-notes",
        version: "1.0",
        digest,
      }),
    },
  );
  const { results } = await hiveMcpJson(["registry", "bump"], { cwd: root, env: { ...env, ...mirror.env } });
  await mirror.close();
  expect(results).toMatchObject([{ state: "unchecked", reason: expect.stringContaining("when 2.0 was published") }]);
});
