import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { localCodes } from "../../src/findings/codes/local.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { runDocCommands } from "../support/doc-commands.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { tempShelf } from "./shelf.ts";

// The guides' entries are the registry's own, and the fixture stands in for each one's package.
const shelf = tempShelf({ packs: readJson(packageRoot, layout.packs).packs });
for (const name of ["sequential-thinking", "filesystem", "memory", "jira"]) {
  const { tools: _, install, stdio, ...manifest } = readJson(packageRoot, layout.manifest(name));
  const unversioned = (spec) => spec.replace(/(?<=.)@[^/]*$/, "");
  const launch = { install: { npm: unversioned(install.npm) }, stdio: { ...stdio, args: stdio.args.map(unversioned) } };
  shelf.publish(name, { ...manifest, ...launch, version: "1.0.0" });
}
const reader = () => shelf.user({ env: { MY_JIRA_TOKEN: "a-jira-token", MY_INDEX_TOKEN: "an-index-token" } });

test("the commands of the install guide do what it shows", async () => {
  const index = await listen((_, response) => response.end(readFileSync(shelf.index)));
  onTestFinished(index.close);
  const user = reader();
  const rewrite = (command) => command.replace("https://mcp.example.com", index.url);
  await runDocCommands("docs/install.md", { cwd: user.home, env: user.env, rewrite });
  expect(Object.keys(user.installed()).sort()).toEqual([
    "builds",
    "filesystem",
    "jira",
    "notes",
    "sequential-thinking",
    "wiki",
  ]);
}, 400_000);

test("the commands of the migration guide do what it shows", async () => {
  const user = reader();
  writeFiles(user.home, { "tools/notes-server.js": `import(${JSON.stringify(FIXTURE)});` });
  await runDocCommands("docs/migrating.md", { cwd: user.home, env: user.env });
  expect(user.installed()).toMatchObject({ notes: { source: "local" }, "sequential-thinking": { source: "registry" } });
}, 200_000);

test("the troubleshooting guide shows what doctor prints, and has every local code", async () => {
  const user = reader();
  const values = ["SITE_NAME=acme", "USER_EMAIL=me@example.com", "API_TOKEN=a-jira-token"];
  await user.run([
    "install",
    "jira",
    "--accept-sensitive",
    ...values.flatMap((value) => ["--set", `ATLASSIAN_${value}`]),
  ]);
  await runDocCommands("docs/troubleshooting.md", { cwd: user.home, env: user.env });
  const page = readFileSync(join(packageRoot, "docs/troubleshooting.md"), "utf8");
  expect(Object.keys(localCodes).filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
