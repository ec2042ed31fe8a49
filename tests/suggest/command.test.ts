import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { entryOf, indexOf } from "../clients/support.ts";
import { tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { fixtureFields } from "../support/servers/index.ts";

const entries = [
  entryOf("docs", { ...fixtureFields(), triggers: ["always"], suggested_for: ["researcher"], untrusted_output: true }),
  entryOf("browser", { ...fixtureFields(), triggers: ["stack.hasFrontend"], suggested_for: ["tester-reviewer"] }),
  entryOf("shell", { ...fixtureFields(), triggers: ["always"], security_sensitive: true }),
];
const index = join(tempFolder({ "index.json": indexOf(...entries) }), "index.json");
const project = tempFolder({ "package.json": { dependencies: { react: "19" } } });

it("only lists, with the reasons, when there is nobody to ask", async () => {
  const user = tempHome({ index });
  const { stdout, exitCode } = await user.run(["suggest"], { cwd: project });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^browser .*package\.json depends on react.*\ndocs .*other people's text/s);
  expect(existsSync(join(user.state, "installed.json"))).toBe(false);
});

it("installs the chosen server for its role alone, logs it, and does not offer it again", async () => {
  const user = tempHome({ index });
  expect((await user.run(["suggest", project, "--install", "docs"])).exitCode).toBe(0);
  const getsIt = async (profile) =>
    (await user.json(["why-not", "docs", "--agent", tempFolder({ "mcp_registry.json": { profile } })])).loaded;
  expect([await getsIt("researcher"), await getsIt("builder")]).toEqual([true, false]);
  expect(readFileSync(join(user.state, "log.jsonl"), "utf8")).toContain('"event":"install","server":"docs"');
  expect(await user.json(["suggest", project])).toMatchObject({
    suggestions: [{ name: "browser" }],
    already_installed: ["docs"],
  });
});

it("installs no sensitive server, with --yes or by name", async () => {
  const user = tempHome({ index });
  expect((await user.run(["suggest", project, "--yes", "--install", "shell"])).exitCode).toBe(2);
  await user.run(["suggest", project, "--yes"]);
  expect(Object.keys(user.installed()).sort()).toEqual(["browser", "docs"]);
});
