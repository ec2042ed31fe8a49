import { expect, test } from "vitest";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { npm, tempShelf, tool } from "../local/shelf.ts";
import { fixturePackage } from "../probe/support.ts";
import { runDocCommands } from "../support/doc-commands.ts";
import { readJson, writeFiles } from "../support/folders.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { LOCK, projectOf } from "./support.ts";

test("the commands of the team guide do what it shows", async () => {
  // The guide's entries are the registry's own, and the fixture stands in for each one's package.
  const shelf = tempShelf();
  for (const name of ["filesystem", "jira"]) {
    const { credentials, security_sensitive } = readJson(packageRoot, layout.manifest(name));
    shelf.publish(name, {
      credentials,
      security_sensitive,
      tools: [tool("read_file"), tool("write_file")],
    });
  }
  npm.publish("@example/weather-mcp", "1.0.0", fixturePackage());
  const project = projectOf(shelf.user({ env: { MY_JIRA_TOKEN: "a-jira-token", JIRA_EMAIL: "me@example.com" } }));
  writeFiles(project.folder, { "tools/notes.js": `import(${JSON.stringify(FIXTURE)});`, "docs/index.md": "" });

  await runDocCommands("docs/team.md", { cwd: project.folder, env: project.user.env });
  expect(Object.keys(project.read(LOCK).servers)).toEqual(["docs", "filesystem", "jira"]);
  expect(await (await project.hub()).names()).toEqual(expect.arrayContaining(["write_file", "docs_read_file", "echo"]));
}, 200_000);
