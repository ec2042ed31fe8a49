import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editConfig } from "../../src/clients/edit.ts";
import { buildSnippet } from "../../src/clients/snippet.ts";
import { userFile } from "../../src/local/clients/files.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { FIXTURE, launchFields } from "../support/servers/index.ts";
import { credential, entryOf, indexOf } from "./support.ts";

const homeWithNotes = () =>
  tempHome({
    index: join(tempFolder({ "index.json": indexOf(entryOf("notes", launchFields(FIXTURE, "stdio"))) }), "index.json"),
  });
const INSTALL = ["install", "notes", "--yes", "--client"];

test("a 64-bit integer in Codex's config stays as it is written", () => {
  const text = "seed = 9223372036854775807\n\n[mcp_servers.other]\ncommand = 'x'\nlimit = -9007199254740993\n";
  const source = { client: "codex", file: "config.toml", text };
  const added = editConfig(source, "notes", { command: "npx" });
  expect(added).toBe(`${text}\n[mcp_servers.notes]\ncommand = "npx"\n`);
  expect(editConfig({ ...source, text: added }, "notes")).toBe(text);
});

test("a config that is a dangling link stays a link, and its target is written", async () => {
  const user = homeWithNotes();
  const link = join(user.home, ".cursor/mcp.json");
  mkdirSync(join(user.home, ".cursor"));
  symlinkSync("../dotfiles/cursor/mcp.json", link);
  expect(await user.json([...INSTALL, "cursor"])).toMatchObject({ exitCode: 0 });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(user.home, "dotfiles/cursor/mcp.json"), "utf8")).toContain(`"notes"`);
});

test("Claude Desktop's MSIX folder is used where it exists", () => {
  const roaming = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
  const fileWith = (files) => {
    const env = { LOCALAPPDATA: tempFolder(files), APPDATA: "C:\\Roaming" };
    return userFile("claude-desktop", { os: "windows", home: "C:\\Home", env });
  };
  expect(fileWith({ [`${roaming}/config.json`]: {} })).toContain(`${roaming}/claude_desktop_config.json`);
  expect(fileWith({ "Packages/Other_1/LocalCache/Roaming/Claude/x": "" })).toContain("C:\\Roaming\\Claude\\");
});

test("Devin has a file for the user and one for a project", async () => {
  const user = homeWithNotes();
  await user.run([...INSTALL, "devin"]);
  await user.run([...INSTALL, "devin", "--scope", "project"]);
  expect(readJson(user.home, ".config/devin/mcp_config.json").mcpServers.notes).toHaveProperty("command");
  expect(existsSync(join(user.home, ".devin/mcp_config.json"))).toBe(true);
});

test("a VS Code snippet with an input says that Copilot's other agents do not get the server", () => {
  const notesFor = (fields) =>
    JSON.stringify(buildSnippet([entryOf("notes", fields)], { client: "vscode", os: "linux" }).notes);
  expect(notesFor({ credentials: [credential("TOKEN")] })).toMatch(/Copilot's other agents.*hive-mcp install notes/);
  expect(notesFor({})).not.toContain("Copilot");
});
