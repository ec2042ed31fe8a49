import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { probeOwn, remoteFields, summariesOf } from "../probe/support.ts";
import { codesOf, hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { readJson, tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";
import { fixtureFields, listeningFixture } from "../support/servers/index.ts";
import { NOTE_EXAMPLES, NOTE_TOOLS, probeReaching, ROOT, reachingFields } from "./support.ts";

const takes = (name, schema = {}) => ({ required: [name], properties: { [name]: { type: "string", ...schema } } });

describe.concurrent("examples", () => {
  test("run in order, in the probe's own folder, and are recorded with no path of this machine", async () => {
    const examples = [...NOTE_EXAMPLES, { tool: "flood", expect: "the end" }];
    const tools = { ...NOTE_TOOLS, flood: { does: "flood" } };
    const { health, contract } = await probeReaching({ tools }, { credentials: [ROOT], examples });
    expect(health.state).toBe("passing");
    expect(contract.examples.map(({ result }) => result)).toEqual([
      "Wrote <ROOT>/a.txt",
      "query { viewer } {braces}",
      `\\u{1b}[2J${"x".repeat(1990)}…`,
    ]);
  });

  test("can read the input files that they bring, as text or in base64", async () => {
    const files = { "plan.md": "Ship on Friday", "note.bin": `data:;base64,${btoa("from base64")}` };
    const examples = Object.keys(files).map((name) => ({ tool: "read", arguments: { path: `{ROOT}/${name}` }, files }));
    const { contract } = await probeReaching({ tools: NOTE_TOOLS }, { credentials: [ROOT], examples });
    expect(contract.examples.map(({ result }) => result)).toEqual(["Ship on Friday", "from base64"]);
  });

  test.each([
    ["answer", 'gave a result without "notes"'],
    ["read", "returned an error: ENOENT: no such file or directory, open '<ROOT>/none'"],
    ["crash", "got no answer: the server exited with code 3"],
    ["hang", "got no answer within 3 seconds"],
  ])("that %s make the entry failing, with the reason", async (does, problem) => {
    const examples = [{ tool: "now" }, { tool: "act", arguments: { path: "{ROOT}/none" }, expect: "notes" }];
    const config = { tools: { ...NOTE_TOOLS, act: { does } } };
    const options = does === "hang" ? { timeoutMs: 3000 } : {};
    const { health, contract } = await probeReaching(config, { credentials: [ROOT], examples }, options);
    expect([health.state, health.code, contract]).toEqual(["failing", "PROBE_EXAMPLE_FAILED", undefined]);
    expect(health.reason).toBe(`The server starts, but example 2, "act", ${problem}`);
  });

  test("run over HTTP, and in the newest revision of the protocol", async () => {
    const examples = [{ tool: "echo", arguments: { text: "hello" } }];
    const fields = { ...fixtureFields({ protocol: "2026-07-28" }, "http"), examples };
    const { contract } = await probeOwn(fields, { own: { folder: tempFolder(), sandbox: true } });
    expect(contract).toMatchObject({ examples: [{ result: "hello" }], observed: { at_start: [], in_calls: [] } });
  });

  test("are run by `test`, and a result that varies leaves the contract as it is", async () => {
    const config = { atStart: ["$RANDOM.stats.example.com"], tools: NOTE_TOOLS };
    const manifest = manifestOf("notes", { ...reachingFields(config), examples: [{ tool: "now" }] });
    const folder = tempFolder({ "manifest.json": manifest });
    const recorded = () => readFileSync(join(folder, "contract.json"), "utf8");
    const { stdout } = await hiveMcp(["test", folder, "--write"], { cwd: folder });
    expect(stdout).toMatch(/Example 1 works: now → It is .*\nLooked up at start: \*\.stats\.example\.com\n/);
    const first = recorded();
    const again = await hiveMcpJson(["test", folder, "--write"], { cwd: folder });
    expect(again.examples[0].result).not.toBe(readJson(folder, "contract.json").examples[0].result);
    const outside = await hiveMcpJson(["test", folder, "--write", "--no-sandbox"], { cwd: folder });
    expect([recorded(), again.needs_version, codesOf(outside.findings)]).toEqual([
      first,
      undefined,
      ["PROBE_EXAMPLES_NOT_RUN"],
    ]);
  });
});

describe.concurrent("observation", () => {
  const config = {
    atStart: ["errors.example.net"],
    tools: {
      search: { readOnly: true, lookUp: "api.example.com" },
      page: { readOnly: true, lookUp: "$ENV(SITE).example.org" },
      bucket: { readOnly: true, lookUp: "$ARG(name).files.example.com", schema: takes("name") },
      marked: { lookUp: "marked.example.com" },
      remove: { lookUp: "never.example.com" },
    },
  };
  const fields = {
    credentials: [{ id: "site", env_var: "SITE", description: "A site" }],
    tools: summariesOf(...Object.keys(config.tools)).map((tool) => ({ ...tool, read_only: tool.name === "marked" })),
  };

  test("records what is looked up at start and by read-only tools, and calls no other", async () => {
    const permissions = {
      hosts: ["*.example.com", "{SITE}.example.org", "unseen.test"],
      blocked: ["errors.example.net"],
    };
    const { health, contract } = await probeReaching(config, { ...fields, permissions });
    expect([health.state, contract.observed]).toEqual([
      "passing",
      {
        at_start: ["errors.example.net"],
        in_calls: ["*.files.example.com", "api.example.com", "marked.example.com", "{SITE}.example.org"],
      },
    ]);
  });

  test("fails an entry for a host that it does not declare, and names it as it can be declared", async () => {
    const { health } = await probeReaching(config, { ...fields, permissions: { hosts: ["*.example.com"] } });
    expect(health).toMatchObject({
      state: "failing",
      code: "PROBE_UNDECLARED_HOST",
      reason: 'The server looks up "errors.example.net" and "{SITE}.example.org", which "permissions" does not declare',
    });
  });

  test("only warns of a host that a made-up argument named", async () => {
    const tools = { fetch: { readOnly: true, lookUp: "$ARG(url)", schema: takes("url") } };
    const { health, contract, findings } = await probeReaching({ tools }, { permissions: {} });
    expect([health.state, contract.observed.in_calls, codesOf(findings)]).toEqual([
      "passing",
      [],
      ["PROBE_CALLER_CHOOSES_HOST"],
    ]);
  });

  test("survives tools that hang or crash, and makes at most eight calls", async () => {
    const tool = (index) => ({ readOnly: true, lookUp: `${index}.example.com`, does: index === 0 ? "hang" : "answer" });
    const many = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`get_${index}`, tool(index)]));
    const [hung, crashed] = await Promise.all([
      probeReaching({ tools: many }),
      probeReaching({ tools: { get: { ...tool(1), does: "crash" }, list: tool(2) } }),
    ]);
    expect([hung.health.state, hung.contract.observed.in_calls.length]).toEqual(["passing", 8]);
    expect([crashed.health.state, crashed.contract.observed.in_calls]).toEqual(["passing", ["1.example.com"]]);
  });
});

describe.concurrent("no tool is called", () => {
  const examples = [{ tool: "get" }];

  test("outside the sandbox", async () => {
    const callLog = join(tempFolder(), "calls");
    const config = { callLog, tools: { get: { readOnly: true } } };
    const { health, contract } = await probeOwn({ ...reachingFields(config), examples });
    expect([health.state, contract.observed, existsSync(callLog)]).toEqual(["passing", undefined, false]);
  });

  test("with a real value", async () => {
    const config = { tools: { get: { readOnly: true, does: "crash" } } };
    const { contract, findings } = await probeReaching(config, { examples }, { env: { TOKEN: "real-value" } });
    expect([contract.observed, codesOf(findings)]).toEqual([undefined, ["PROBE_EXAMPLES_NOT_RUN"]]);
  });

  test("of a remote server", async ({ onTestFinished }) => {
    const crash = { name: "crash", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
    const server = await listeningFixture({ tools: [crash] });
    onTestFinished(server.stop);
    const fields = { ...remoteFields(server.url), tools: summariesOf("crash"), examples: [{ tool: "crash" }] };
    const probe = () => probeOwn(fields, { own: { folder: tempFolder(), sandbox: true } });
    expect([(await probe()).health.state, (await probe()).health.state]).toEqual(["passing", "passing"]);
  });
});
