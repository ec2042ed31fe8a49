import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import matter from "gray-matter";
import { afterAll, expect, test } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { codesOf, hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { PYTHON_SERVER, startPythonIndex } from "../support/python-index.ts";
import { manifestOf } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";

const [npm, pypi] = await Promise.all([startNpmRegistry(), startPythonIndex()]);
afterAll(() => Promise.all([npm.close(), pypi.close()]));
const env = { ...npm.env, ...pypi.env };

const parse = (text) => matter(`---\n${text}---\n`).data;
const action = parse(readFileSync("action.yml", "utf8"));

/** Runs the action's last step as the runner does. Its first step builds this project, which the tests have done. */
async function runAction(cwd, given) {
  const files = tempFolder({ output: "", summary: "" });
  const step = action.runs.steps.at(-1);
  const inputs = Object.entries(step.env).map(([variable, expression]) => {
    const [, input] = /inputs\.([\w-]+)/.exec(expression);
    return [variable, given[input] ?? action.inputs[input].default];
  });
  const runner = {
    GITHUB_ACTION_PATH: resolve("."),
    GITHUB_OUTPUT: join(files, "output"),
    GITHUB_STEP_SUMMARY: join(files, "summary"),
  };
  const options = { cwd, reject: false, env: { ...env, ...runner, ...Object.fromEntries(inputs) } };
  const { exitCode, stdout } = await execa("bash", ["-eo", "pipefail", "-c", step.run], options);
  const read = (name) => readFileSync(join(files, name), "utf8");
  return {
    exitCode,
    annotations: stdout.match(/^::(error|warning) .*/gm),
    output: read("output"),
    summary: read("summary"),
  };
}

/** An author's repository whose contract records the tools `echo` and `forget`. */
async function repository(fields = {}) {
  const { files } = fixturePackage({ tools: ["echo", "forget"] });
  const cwd = tempFolder({ ...files, "mcp/manifest.json": manifestOf("notes", fields) });
  await hiveMcp(["test", "mcp", "--write"], { cwd, env, reject: true });
  return { cwd, serve: (...tools) => writeFiles(cwd, { "fixture.json": { tools } }) };
}

test("on a local command, only a breaking change fails, and each change is named with its version", async () => {
  const { cwd, serve } = await repository({ install: undefined, stdio: { command: "node", args: ["fixture.mjs"] } });
  const check = (...flags) => hiveMcpJson(["test", "mcp", ...flags], { cwd });
  expect(await check("--fail-on", "breaking")).toMatchObject({ exitCode: 0, bump: "none", findings: [] });
  serve("echo", "forget", "find");
  expect(await check("--fail-on", "breaking")).toMatchObject({ exitCode: 0, bump: "minor", needs_version: "1.1.0" });
  expect([(await check()).exitCode, (await check("--fail-on", "change")).exitCode]).toEqual([1, 1]);

  serve("echo", "find");
  expect((await check("--fail-on", "never")).exitCode).toBe(0);
  const { exitCode, annotations, output, summary } = await runAction(cwd, { path: "mcp" });
  expect([exitCode, output]).toEqual([1, "bump=major\n"]);
  expect(annotations).toEqual([
    expect.stringMatching(/^::error file=mcp\/manifest.json,line=\d+,.*`forget`: tool removed.*release it as 2\.0\.0/),
    expect.stringMatching(/^::warning file=mcp\/manifest.json,.*`find`: tool added.*release it as 1\.1\.0/),
  ]);
  for (const text of [
    "It needs version 2.0.0 of the entry.",
    "**major** `forget`: tool removed",
    "**Added tools:** `find`",
  ])
    expect(summary).toContain(text);

  writeFiles(cwd, { "fixture.json": { exit: 1 } });
  expect(await runAction(cwd, { path: "mcp", "fail-on": "never" })).toMatchObject({
    exitCode: 1,
    summary: expect.stringContaining("PROBE_EXITED"),
  });
}, 120_000);

test("the guide's recipe tests what `npm pack` wrote, with its dependencies", async () => {
  const [, recipe] = /```yaml\n([^`]+)```/.exec(readFileSync("docs/publish.md", "utf8"));
  expect(recipe.trim().split("\n").length).toBeLessThanOrEqual(10);
  const inputs = Object.values(parse(recipe).jobs)[0].steps.at(-1).with;

  npm.publish("@example/notes", "3.1.0", fixturePackage({ tools: ["echo", "forget"] }));
  npm.publish("helper", "1.0.0", { files: { "index.js": "" } });
  const { cwd, serve } = await repository();
  serve("echo");
  const packageJson = { name: "@example/notes", version: "3.2.0", bin: "main.mjs", dependencies: { helper: "1" } };
  const main = '#!/usr/bin/env node\nimport "helper";\nimport "./fixture.mjs";\n';
  writeFiles(cwd, { "package.json": packageJson, "main.mjs": main });
  await execa("npm", ["pack"], { cwd, env });
  const { exitCode, summary } = await runAction(cwd, inputs);
  expect(summary).toContain("This is a major change. It needs version 2.0.0 of the entry, and 4.0.0 of the package.");
  expect(exitCode).toBe(1);

  const packed = readdirSync(cwd).find((name) => name.endsWith(".tgz"));
  const check = (...flags) => hiveMcpJson(["test", "mcp", "--package", ...flags], { cwd, env });
  expect(await check(packed, "--sandbox")).toMatchObject({ state: "drifted", package: { version: "3.2.0" } });
  expect((await hiveMcp(["test", "mcp", "--package", packed, "--write"], { cwd, env })).exitCode).toBe(2);
  expect(codesOf((await check("missing.tgz")).findings)).toEqual(["USAGE"]);
  writeFiles(cwd, { "mcp/manifest.json": manifestOf("other") });
  expect((await check(packed)).findings[0].what).toContain('holds "@example/notes", and not "@example/other"');
}, 120_000);

test.skipIf(lacks("uv"))("--package starts an unpublished wheel", async () => {
  pypi.publish("notes-mcp", "2.0.0", { source: PYTHON_SERVER });
  const wheel = "notes_mcp-2.0.0-py3-none-any.whl";
  const launch = { install: { pip: "notes-mcp" }, stdio: { command: "uvx", args: ["notes-mcp"] } };
  const cwd = tempFolder({ "manifest.json": manifestOf("notes", launch) });
  writeFileSync(
    join(cwd, wheel),
    await (await fetch(`${pypi.url}/files/notes-mcp/${wheel}`)).arrayBuffer().then(Buffer.from),
  );
  pypi.remove("notes-mcp", "2.0.0");
  expect(await hiveMcpJson(["test", ".", "--fail-on", "breaking", "--package", wheel], { cwd, env })).toMatchObject({
    exitCode: 0,
    state: "passing",
    package: { name: "notes-mcp", version: "2.0.0" },
  });
});
