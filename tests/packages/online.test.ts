import { afterAll, expect, it, onTestFinished } from "vitest";
import { onlineFindings } from "../../src/manifest/online.node.ts";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { startPythonIndex } from "../support/python-index.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";

const npm = await startNpmRegistry();
const python = await startPythonIndex();
afterAll(() => Promise.all([npm.close(), python.close()]));
const env = { ...process.env, ...npm.env, ...python.env };

npm.publish("@example/notes", "1.0.0", { deprecated: "Loses data" });
const digest = npm.publish("@example/notes", "2.0.0");
python.publish("notes", "1.0", { yanked: "Loses data" });
python.publish("notes", "2.0");

const running = (spec, fields = {}) =>
  manifestOf("notes", { stdio: { command: "npx", args: ["-y", spec] }, ...fields });
const pinned = (version, digest) => ({ ecosystem: "npm", name: "@example/notes", version, digest });

it.each([
  ["a published package", manifestOf("notes"), undefined, []],
  ["an unknown package", manifestOf("nots"), undefined, ["PACKAGE_NOT_FOUND"]],
  [
    "an unknown version in the command alone",
    running("@example/notes@3.0.0"),
    undefined,
    ["PACKAGE_VERSION_NOT_FOUND"],
  ],
  ["a deprecated release", running("@example/notes@1.0.0"), undefined, ["PACKAGE_DEPRECATED"]],
  ["a deprecated release of a deprecated entry", running("@example/notes@1.0.0", { deprecated: true }), undefined, []],
  ["a withdrawn entry whose package is gone", manifestOf("gone", { withdrawn: "Malware" }), undefined, []],
  ["the recorded release", manifestOf("notes"), pinned("2.0.0", digest), []],
  ["a recorded release that is gone", manifestOf("notes"), pinned("1.5.0", digest), ["PACKAGE_VERSION_NOT_FOUND"]],
  ["a recorded release with other bytes", manifestOf("notes"), pinned("2.0.0", "sha512-a"), ["PACKAGE_DIGEST_CHANGED"]],
])("%s", async (_, manifest, pin, codes) =>
  expect(codesOf(await onlineFindings(manifest, { env, pin }))).toEqual(codes),
);

it("validate --online reports every package of an entry, each at its line", async () => {
  const install = { npm: "@example/notes@3.0.0", pip: "notes==1.0" };
  const cwd = tempRegistry([running("@example/notes@3.0.0", { install })]);
  const { findings, exitCode } = await hiveMcpJson(["validate", "--online"], { cwd, env });
  expect(exitCode).toBe(1);
  expect(findings.map(({ excerpt, what, fix }) => [excerpt.text.trim(), what, fix])).toEqual([
    [
      '"npm": "@example/notes@3.0.0",',
      "@example/notes has no version 3.0.0",
      "Name a published version: the latest is 2.0.0.",
    ],
    ['"pip": "notes==1.0"', 'notes==1.0 is yanked: "Loses data"', "Move to 2.0, then run `hive-mcp test --write`."],
  ]);
});

it("validate --online warns of an outage, and passes", async () => {
  npm.setOutage(503);
  onTestFinished(() => npm.setOutage());
  const { findings, exitCode } = await hiveMcpJson(["validate", "--online"], {
    cwd: tempRegistry([manifestOf("notes")]),
    env,
  });
  expect([codesOf(findings), exitCode]).toEqual([["PACKAGE_LOOKUP_UNAVAILABLE"], 0]);
});
