import { copyFileSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { buildSnippet } from "../../src/clients/snippet.ts";
import { tempFolder } from "../support/folders.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { assertProperty } from "../support/property.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { asClient, credential, entryOf, infoFrom } from "./support.ts";

const snippetWith = (args, client = "cursor", credentials = []) =>
  buildSnippet([entryOf("notes", { credentials, stdio: { command: "npx", args: ["-y", "notes", ...args] } })], {
    client,
    os: "windows",
  });
const launchWith = (args) => JSON.parse(snippetWith(args).text).mcpServers.notes;

/** How Node, Python and Rust put an argument on a Windows command line. */
const quotedForWindows = (word) =>
  /^[^ \t"]+$/.test(word) ? word : `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/(\\+)$/, "$1$1")}"`;

/** Whether cmd.exe passes a line on as it is: it expands no variable, and sees no operator outside quotes. */
const cmdLeavesAlone = (line) => !/[%!\n]/.test(line) && !/[&|<>^()]/.test(line.replace(/"[^"]*("|$)/g, ""));

it("starts npx through cmd.exe, with a path that holds a space and an ampersand", () => {
  const path = "C:\\My Files\\a&b";
  expect(launchWith([path])).toEqual({ command: "cmd", args: ["/c", "npx", "-y", "notes", path] });
});

it("never hands cmd.exe an argument that it would change", () => {
  const word = fc.string({ unit: fc.constantFrom(...'aaaa    \\"&|<>^()%!\n='), maxLength: 5 });
  const commands = new Set();
  const isSafe = fc.property(fc.array(word, { maxLength: 3 }), (words) => {
    const { command, args } = launchWith(words);
    commands.add(command);
    expect(args.slice(args.indexOf("notes") + 1)).toEqual(words);
    return command !== "cmd" || cmdLeavesAlone(args.map(quotedForWindows).join(" "));
  });
  assertProperty(isSafe, { seed: 2, numRuns: 2000 });
  expect([...commands].sort()).toEqual(["cmd", "node"]);
});

it("runs npx with no shell when the user's value could hold anything", async () => {
  const registry = await startNpmRegistry();
  onTestFinished(() => registry.close());
  await registry.publish("notes", "1.0.0", {
    files: { "index.mjs": readFileSync(FIXTURE, "utf8"), "fixture.json": '{"tools":["info"]}' },
    bin: "index.mjs",
  });
  // Node's folder as its Windows installer lays it out.
  const folder = tempFolder();
  copyFileSync(process.execPath, join(folder, "node"));
  mkdirSync(join(folder, "node_modules"));
  const npx = realpathSync((await execa("which", ["npx"])).stdout);
  symlinkSync(dirname(dirname(npx)), join(folder, "node_modules", "npm"));

  const DSN = 'postgres://h/db?a=1&b="%PATH%"';
  const launch = await asClient("cursor", snippetWith(["{DSN}", "a&b"], "cursor", [credential("DSN")]), "notes", {
    DSN,
  });
  expect(launch.command).toBe("node");
  // A copy of conda's Node has to be told where its libraries are.
  const env = { ...registry.env, LD_LIBRARY_PATH: join(dirname(process.execPath), "../lib") };
  expect((await infoFrom({ ...launch, command: join(folder, "node") }, env)).args).toEqual([DSN, "a&b"]);
});

it("quotes Claude Code's command for PowerShell", () => {
  expect(snippetWith(["C:\\My Files\\a&b", "@it’s", "-a.b"], "claude-code")).toMatchObject({
    language: "powershell",
    text: "claude mcp add notes '--' cmd /c npx -y notes 'C:\\My Files\\a&b' '@it’’s' '-a.b'",
  });
});
