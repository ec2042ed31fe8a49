import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { credential, entryOf, indexOf } from "../clients/support.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { FIXTURE, launchFields } from "../support/servers/index.ts";

const SECRET = "s3cret 'value";

const fixture = (name, tools, fields = {}, args = []) =>
  entryOf(name, {
    ...launchFields(FIXTURE, "stdio", ["--config", JSON.stringify({ tools }), ...args]),
    tools: tools.map((tool) => ({ name: tool, description: tool })),
    ...fields,
  });

const credentials = [
  credential("TOKEN"),
  credential("MODE", { secret: false, default: "fast" }),
  credential("TEAM", { secret: false, required: false }),
  credential("EXTRA", { required: false }),
];
const index = indexOf(
  fixture("notes", ["search", "echo"], { credentials }, ["--key={TOKEN}"]),
  fixture("wiki", ["search", "page"]),
);
const user = tempHome({ index: join(tempFolder({ "index.json": index }), "index.json") });
const agents = tempFolder({
  "both/mcp_registry.json": { include: ["wiki", "notes"] },
  "team/small/mcp_registry.json": `\ufeff${JSON.stringify({ profile: "all", max_tools: 2 })}\r\n`,
  "broken/mcp_registry.json": '{\n  "includes": ["notes"]\n}',
  "none/agent.py": "",
  "node_modules/x/mcp_registry.json": {},
});

beforeAll(async () => {
  expect((await user.run(["install", "notes", "wiki", "--yes", "--set", `TOKEN=${SECRET}`])).exitCode).toBe(0);
});

describe("why-not", () => {
  const whyNot = (name, agent) => user.json(["why-not", name, "--agent", join(agents, agent)]);

  it("names the rule that leaves a server out, and the fix", async () => {
    expect(await whyNot("wiki", "team/small")).toMatchObject({
      exitCode: 0,
      loaded: false,
      reason: "max_tools",
      fix: expect.stringContaining('"max_tools" to 4'),
    });
  });

  it("says which server hides a tool, whether it is asked about the server or the tool", async () => {
    const shadowed = [{ tool: "search", winner: "wiki" }];
    expect(await whyNot("notes", "both")).toMatchObject({ loaded: true, tools: ["echo"], shadowed });
    expect((await whyNot("search", "both")).servers).toMatchObject([
      { name: "notes", shadowed },
      { name: "wiki", shadowed: [] },
    ]);
  });

  it("offers the nearest installed name", async () => {
    expect(await whyNot("notse", "both")).toMatchObject({ reason: "not_installed", notes: ['Did you mean "notes"?'] });
  });

  it("says that an agent with no file gets no servers", async () => {
    expect((await user.run(["why-not", "notes", "--agent", join(agents, "none")])).stdout).toContain(
      "There is no mcp_registry.json",
    );
  });

  it("fails on a faulty file or a missing folder", async () => {
    expect(await whyNot("notes", "broken")).toMatchObject({
      exitCode: 1,
      findings: [{ line: 2, fix: 'Did you mean "include"?' }],
    });
    expect(await whyNot("notes", "absent")).toMatchObject({ exitCode: 1, findings: [{ code: "FILE_UNREADABLE" }] });
  });

  it("passes over a null and a foreign field, as Hive does", async () => {
    const selection = { _comment: "Ours", include: ["wiki"], tags: null, exclude: null, versions: null };
    const agent = tempFolder({ "mcp_registry.json": selection });
    expect(await user.json(["why-not", "wiki", "--agent", agent])).toMatchObject({ exitCode: 0, loaded: true });
  });

  it("prints what the guide shows", async () => {
    const guide = readFileSync(join(packageRoot, "docs/selection.md"), "utf8");
    const [, command, shown] = /hive-mcp (why-not .*)\n```\n\n```text\n([^`]*)\n```/.exec(guide);
    expect((await user.run(command.split(" "), { cwd: packageRoot })).stdout).toBe(shown);
  });
});

describe("inspect", () => {
  it("says where each value comes from, and shows no secret", async () => {
    const { config, ...rest } = await user.json(["inspect", "notes"], { env: { TEAM: "blue" } });
    expect(config.filter(({ key }) => key.startsWith("env."))).toEqual([
      { key: "env.TOKEN", value: "********", source: "your override (hive-mcp config)" },
      { key: "env.MODE", value: "fast", source: "the entry's default" },
      { key: "env.TEAM", value: "blue", source: "the environment" },
      { key: "env.EXTRA", value: null, source: "not set, and optional" },
    ]);
    expect(config[1]).toMatchObject({
      value: expect.stringContaining("--key=***"),
      source: expect.stringContaining("TOKEN: your override"),
    });
    expect(JSON.stringify([config, rest])).not.toContain("s3cret");
  });

  it("shows what each agent gets, past one whose file is faulty", async () => {
    const result = await user.json(["inspect", "wiki", "--agents", agents]);
    expect(result).toMatchObject({
      exitCode: 0,
      without_agent: { shadowed: [{ tool: "search", winner: "notes" }] },
      agents: [
        { agent: "both", loaded: true, shadows: [{ server: "notes" }] },
        { agent: "small", loaded: false },
      ],
    });
    expect(codesOf(result.findings)).toEqual(["SCHEMA_UNKNOWN_FIELD"]);
  });

  it("hides the secrets of the user's own remote server", async () => {
    const own = tempHome();
    await own.run([
      "add",
      "--name",
      "desk",
      "--transport",
      "http",
      "--url",
      "http://127.0.0.1:9/mcp?key=s3cret-1",
      "--header",
      "X-Key: s3cret-2",
    ]);
    const { stdout } = await own.run(["inspect", "desk"]);
    expect(stdout).toMatch(/url: http:\/\/127\.0\.0\.1:9\/mcp.*headers\.X-Key: \*{8}/s);
    expect(stdout).not.toContain("s3cret");
  });
});
