// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the clients' own references
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CONFIG_CLIENT_IDS } from "../../src/clients/clients.ts";
import { parseConfig } from "../../src/clients/config-text.ts";
import { editConfig, entryIn } from "../../src/clients/edit.ts";
import { readClientServers } from "../../src/clients/read.ts";
import { buildSnippet } from "../../src/clients/snippet.ts";
import { resolveLaunch } from "../../src/launch/resolve.ts";
import { assertProperty } from "../support/property.ts";
import { credential, entryOf, remoteFields } from "./support.ts";

const ENTRY = { command: "npx", args: ["-y", "notes@1"], env: { A: "1" } };
const NEWER = { command: "npx", args: ["-y", "notes@2"], env: { A: "1" } };
const edit = (client, text, entry = undefined, inputs = []) =>
  editConfig({ client, file: "config", text }, "notes", entry, inputs);
const refusal = (client, text) => {
  try {
    return edit(client, text, ENTRY);
  } catch (cause) {
    return cause.findings[0];
  }
};

const JSONC = `// my servers
{
\t"theme":   "dark", /* keep */
\t"mcpServers": {
\t\t"old": {"command":"x",   "args":[ 1 ]} // trusted
\t\t// "off": {}
\t}
}`;

const TOML = `# my settings
model   = "o4"  # fast
text = """
[mcp_servers.notes]
"""

[mcp_servers.notes-two]
args = [
  ["x"], # nested
]

# the end
`;

describe.each([
  ["comments and tabs", "cursor", JSONC],
  ["a byte-order mark and CRLF", "cursor", `\ufeff${JSONC.replaceAll("\n", "\r\n")}\r\n`],
  ["trailing commas", "cursor", '{\n  "mcpServers": {\n    "old": {},\n  },\n}\n'],
  ["one line", "cursor", '{"mcpServers":{"old":{}}}'],
  ["no servers", "cursor", '{\n  "mcpServers": {}\n}\n'],
  ["only a comment among the servers", "cursor", '{\n  "mcpServers": {\n    // none yet\n  }\n}\n'],
  ["TOML", "codex", TOML],
  ["TOML, a byte-order mark and CRLF", "codex", `\ufeff${TOML.replaceAll("\n", "\r\n")}`],
  ["TOML and no last line end", "codex", 'model = "o4"'],
])("a config with %s", (_, client, text) => {
  it("gets the entry once, and is the same bytes again after its removal", () => {
    const added = edit(client, text, ENTRY);
    expect(entryIn({ client, file: "", text: added }, "notes")).toEqual(ENTRY);
    expect(/(?<!\r)\n/.test(added) && text.includes("\r\n")).toBe(false);
    expect(edit(client, added, ENTRY)).toBe(added);
    expect(edit(client, added, NEWER)).toBe(added.replace("notes@1", "notes@2"));
    expect(edit(client, added)).toBe(text);
    expect(edit(client, text)).toBe(text);
  });
});

it("indents the entry as the file is indented, and keeps a comment with its line", () => {
  expect(edit("cursor", JSONC, { url: "u" })).toBe(
    JSONC.replace("]} //", "]}, //").replace('"off": {}', '"off": {}\n\t\t"notes": {\n\t\t\t"url": "u"\n\t\t}'),
  );
});

it.each(["", "\n", "// nothing yet", "{}", '{"mcpServers": null}'])("starts the servers in %j", (text) => {
  expect(entryIn({ client: "cursor", file: "", text: edit("cursor", text, ENTRY) }, "notes")).toEqual(ENTRY);
});

it("keeps the comments inside an entry that it updates", () => {
  const json =
    '{"mcpServers": {"notes": {\n// why\n"command": "npx", "args": ["-y", /* pin */ "notes@1"], "env": {"A": "1"}}}}';
  expect(edit("cursor", json, NEWER)).toBe(json.replace("@1", "@2"));
  const toml = `[mcp_servers."notes"] # mine\ncommand='npx' # why\n# pin\nargs = [ "-y", "notes@1" ]\n[mcp_servers.notes.env]\nA = '1'\n\n# next\n[other]\n`;
  expect(edit("codex", toml, NEWER)).toBe(toml.replace("@1", "@2"));
  expect(edit("codex", toml)).toBe("\n# next\n[other]\n");
});

it("removes an entry wherever it stands among comments and commas", () => {
  const gap = fc.constantFrom("", " ", "\n", " // note\n", " /* note */ ", "\r\n\t");
  const staysWhole = fc.property(
    fc.shuffledSubarray(["a", "notes", "b"], { minLength: 1 }),
    fc.array(gap, { minLength: 8, maxLength: 8 }),
    fc.boolean(),
    (names, gaps, trailing) => {
      const members = names.map((name, index) => `${gaps[index]}"${name}": {}${gaps[index + 3]}`);
      const text = `{"mcpServers": {${members.join(",")}${trailing ? "," : ""}${gaps[6]}}${gaps[7]}}`;
      for (const entry of [undefined, ENTRY]) {
        const edited = edit("cursor", text, entry);
        expect(entryIn({ client: "cursor", file: "", text: edited }, "notes")).toEqual(entry);
        expect(edited.match(/ note\b/g)).toEqual(text.match(/ note\b/g));
      }
    },
  );
  assertProperty(staysWhole, { seed: 3, numRuns: 500 });
});

it("adds and removes VS Code's inputs with their server, and leaves the others", () => {
  const text = '{\n  "inputs": [\n    { "id": "theirs" } // keep\n  ],\n  "servers": {}\n}\n';
  const added = edit("vscode", text, { env: { T: "${input:notes.T}" } }, [{ id: "notes.T" }]);
  expect(added).toContain('"id": "notes.T"');
  expect(edit("vscode", added)).toBe(text);
});

it.each([
  ["cursor", '{\n"mcpServers": {"x": {"key": "s3cret" "y"}}}', 2],
  ["cursor", "[]", undefined],
  ["cursor", '{"mcpServers": []}', undefined],
  ["cursor", '{"mcpServers": {}, "mcpServers": {}}', undefined],
  ["codex", 'a = 1\nkey = "s3cret', 2],
  ["codex", 'mcp_servers = { x = { key = "s3cret" } }', undefined],
])("refuses to edit %s's %j, and quotes nothing of it", (client, text, line) => {
  const finding = refusal(client, text);
  expect(finding).toMatchObject({ code: "CLIENT_CONFIG_INVALID", line });
  expect(JSON.stringify(finding)).not.toContain("s3cret");
});

describe("reading servers out of a config", () => {
  const values = { TOKEN: "t" };
  const credentials = [credential("TOKEN")];
  const launches = (text, file) =>
    readClientServers(text, file).servers.map(({ manifest }) => resolveLaunch(manifest, { values }));

  it.each(CONFIG_CLIENT_IDS.filter((client) => !["claude-desktop", "zed"].includes(client)))(
    "gives back what the Windows snippet for %s holds",
    (client) => {
      const desk = remoteFields("http", {
        url: "https://desk.example/mcp",
        headers: { Authorization: "Bearer {TOKEN}" },
      });
      const snippet = buildSnippet([entryOf("notes", { credentials }), entryOf("desk", { ...desk, credentials })], {
        client,
        os: "windows",
      });
      expect(launches(snippet.project?.text ?? snippet.text, snippet.project?.file ?? snippet.files.user)).toEqual([
        { transport: "stdio", process: { command: "npx", args: ["-y", "@example/notes"], env: { TOKEN: "t" } } },
        { transport: "http", url: "https://desk.example/mcp", headers: { Authorization: "Bearer t" } },
      ]);
    },
  );

  it("reads both forms of Hive's mcp_servers.json, where a $ is text", () => {
    const entry = { transport: "stdio", command: "sh", args: ["${X}"], cwd: "../tools" };
    for (const config of [{ servers: [{ name: "tools", ...entry }] }, { tools: entry }])
      expect(launches(JSON.stringify(config), "mcp_servers.json")).toEqual([
        { transport: "stdio", process: { command: "sh", args: ["${X}"], cwd: "../tools", env: {} } },
      ]);
  });

  it("fills in a default and the workspace, keeps a server disabled, and names an entry that it cannot use", () => {
    const mcpServers = {
      a: { command: "x", args: ["${workspaceFolder}/src", "${PORT:-80}"], disabled: true },
      b: {},
      c: { url: "https://c.example/sse" },
    };
    const { servers, findings } = readClientServers(JSON.stringify({ mcpServers }), "/app/.cursor/mcp.json");
    expect(resolveLaunch(servers[0].manifest).process.args).toEqual(["/app/src", "80"]);
    expect(servers.map(({ enabled, manifest }) => [enabled, manifest.transport.default])).toEqual([
      [false, "stdio"],
      [true, "sse"],
    ]);
    expect(findings).toMatchObject([{ code: "CLIENT_ENTRY_UNUSABLE", what: '"b" has no command or URL' }]);
  });
});

it.each([
  ["json", '{ "mcpServers": { “notes”: {} } }', "curly quotes"],
  ["json", '{ "a": 1 "b": 2 }', "comma is missing"],
  ["toml", "[a]\n[a]\n", "redefine"],
])("a %s config that does not parse is told why", (format, text, cause) => {
  expect(() => parseConfig(text, format, "config")).toThrow(cause);
});
