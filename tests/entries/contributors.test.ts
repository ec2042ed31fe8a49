import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkManifestText } from "../../src/manifest/check.ts";
import { codesOf, hiveMcpJson } from "../support/cli.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { FIXTURE } from "../support/servers/index.ts";

const TRANSPORTS = ["stdio", "http", "sse", "unix"];

describe("the examples", () => {
  it("validate, with a warning only for the local command", async () => {
    const folders = readdirSync("_examples").filter((name) => existsSync(`_examples/${name}/manifest.json`));
    expect(folders).toEqual(expect.arrayContaining([...TRANSPORTS, "no-credentials", "several-credentials"]));
    const { findings } = await hiveMcpJson(["validate", ...folders.map((name) => `_examples/${name}`)]);
    expect(codesOf(findings)).toEqual(TRANSPORTS.map(() => "LAUNCH_OTHER_COMMAND"));
  });

  it.each(TRANSPORTS)("%s starts, and lists the tools of its manifest", async (transport) => {
    expect(readJson(`_examples/${transport}/manifest.json`).transport.default).toBe(transport);
    expect(await hiveMcpJson(["test", `_examples/${transport}`, "--timeout", "100"])).toMatchObject({
      state: "passing",
      tools: [{ name: "count_words" }],
      findings: [],
    });
  });
});

it("a copy of the template becomes a valid entry by the steps in its README", async () => {
  const npm = await startNpmRegistry();
  onTestFinished(npm.close);
  npm.publish("@example/my-server", "1.0.0", { bin: "a.mjs", files: { "a.mjs": readFileSync(FIXTURE, "utf8") } });
  const cwd = writeFiles(tempRegistry(), { "registry/taxonomy.json": readJson("registry/taxonomy.json") });
  for (const file of ["manifest.json", "README.md"])
    cpSync(join("_template", file), join(cwd, "registry/servers/my-server", file));

  const tested = await hiveMcpJson(["test", "registry/servers/my-server", "--write"], { cwd, env: npm.env });
  expect(tested.state).toBe("passing");
  expect((await hiveMcpJson(["validate", "--online"], { cwd, env: npm.env })).findings).toEqual([]);
});

it("CONTRIBUTING.md has a valid launch for every transport", () => {
  const fragments = [...readFileSync("CONTRIBUTING.md", "utf8").matchAll(/```jsonc\n(.*?)```/gs)].map(([, text]) =>
    parse(text),
  );
  expect(new Set(fragments.map(({ transport }) => transport.default))).toEqual(new Set(TRANSPORTS));
  for (const fragment of fragments) {
    const text = JSON.stringify(manifestOf("weather", { install: undefined, stdio: undefined, ...fragment }));
    expect(checkManifestText(text, "CONTRIBUTING.md", { now: new Date() }).findings).toEqual([]);
  }
});
