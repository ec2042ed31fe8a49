import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadSkill } from "../../src/skills/load.ts";
import { createRunner } from "../../src/skills/run/runner.ts";
import { eventually } from "../hub/support.ts";
import { tempFolder } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { hasSandbox, processesWith, skillOf, toolFiles } from "./support.ts";

const { run } = createRunner();
const script = (file, source, fields = {}) => skillOf(toolFiles("demo", file, source, fields));
const python = (body, fields = {}) => script("main.py", `import os, sys\ndef run(inputs):\n    ${body}`, fields);
const node = (body, fields = {}) => script("main.cjs", `exports.run = async (inputs) => { ${body} };`, fields);
const failure = (code, error) => ({ status: "error", error: expect.stringContaining(error), findings: [{ code }] });

describe("an entry point", () => {
  const value = { text: 'é 😀 " \\ \n \u2028 \0', list: [1.5, null, true], nested: { big: "x".repeat(300_000) } };

  it.each([
    ["Python", "main.py", "def run(inputs):\n    print('{\"output\": 1}' * 50000)\n    return inputs"],
    [
      "async Python",
      "main.py",
      "import asyncio\nasync def run(inputs):\n    await asyncio.sleep(0)\n    return inputs",
    ],
    [
      "Python with a dataclass and a main block",
      "main.py",
      "from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\nclass A:\n    b: int\ndef run(inputs): return inputs\nif __name__ == '__main__': exit(3)",
    ],
    [
      "CommonJS",
      "main.js",
      "module.exports = { run(inputs) { console.log('x'.repeat(1e6)); setInterval(() => {}, 99); return inputs; } };",
    ],
    ["an ES module", "main.js", "export const run = async (inputs) => inputs;"],
    ["an ES module that awaits", "main.mjs", "await 0; export default (inputs) => inputs;"],
  ])("in %s gets its inputs and gives its result, whatever it prints", async (_, file, source) => {
    const skill = script(file, source, { inputs: [{ name: "value", type: "object" }] });
    expect(await run(skill, { value })).toEqual({
      status: "success",
      output: { value },
      duration_ms: expect.any(Number),
    });
  });

  it("in Python imports the files beside it, and has the site's packages once it asks for one", async () => {
    const source =
      "import sys, helper\ntry: import not_installed\nexcept ImportError: pass\ndef run(inputs): return {'n': helper.N, 'site': any(p.endswith('-packages') for p in sys.path)}";
    const skill = skillOf({ ...toolFiles("demo", "main.py", source), "scripts/helper.py": "N = 7" });
    expect(await run(skill, {})).toMatchObject({ output: { n: 7, site: true } });
  });

  it.each([
    ["raises", () => python("raise ValueError('no good')"), "SKILL_FAILED", "ValueError: no good"],
    ["throws", () => node("throw new Error('no good')"), "SKILL_FAILED", "Error: no good"],
    ["exits", () => node("process.exit(3)"), "SKILL_FAILED", "exited with code 3"],
    ["does not parse", () => python("return ("), "SKILL_FAILED", "SyntaxError"],
    ["is not exported", () => script("main.mjs", "function run() {}"), "SKILL_FAILED", 'no function "run"'],
    ["returns what is not JSON", () => python("return {'a': {1}}"), "SKILL_FAILED", "set is not JSON"],
    ["returns nothing", () => node(""), "SKILL_BAD_OUTPUT", "must be a JSON object"],
    ["returns too much", () => node("return { a: 'x'.repeat(5e6) }"), "SKILL_BAD_OUTPUT", "4,194,304 bytes"],
    [
      "leaves an output out",
      () => node("return {}", { outputs: [{ name: "n", type: "integer" }] }),
      "SKILL_BAD_OUTPUT",
      '"n" is missing',
    ],
    [
      "mistypes an output",
      () => node("return { n: 1.5 }", { outputs: [{ name: "n", type: "integer" }] }),
      "SKILL_BAD_OUTPUT",
      "whole number",
    ],
  ])("that %s fails, and says so", async (_, skill, code, error) => {
    expect(await run(skill(), {})).toMatchObject(failure(code, error));
  });
});

describe("inputs", () => {
  const inputs = [
    { name: "text", type: "string", required: true },
    { name: "mode", type: "string", enum: ["fast", "slow"], default: "fast" },
    { name: "loud", type: "boolean", required: true, default: false },
    { name: "count", type: "integer" },
  ];

  it("get their defaults when they are left out or null", async () => {
    const result = await run(node("return inputs", { inputs }), { text: "", mode: null, count: null });
    expect(result).toHaveProperty("output", { text: "", mode: "fast", loud: false });
  });

  it("are all faulted at once, before anything runs", async () => {
    expect(await run(node("process.exit(1)", { inputs }), { mode: "slw", count: "3", colour: 1 })).toHaveProperty(
      "error",
      '"text" is missing; "mode" cannot be "slw"; "count" must be a whole number, and is "3"; "colour" is not a known field',
    );
  });
});

describe("isolation", () => {
  const leaveChild = (word) =>
    `require("child_process").spawn(process.execPath, ["-e", "setInterval(() => {}, 99)", "${word}"], { detached: true, stdio: "ignore" });`;
  const FOREVER = "await new Promise(() => setInterval(() => {}, 99));";

  it("stops a script at its time limit", async () => {
    const result = await run(python("while True: print('more')", { execution: { timeout_seconds: 0.5 } }), {});
    expect(result).toMatchObject({ status: "timeout", error: "The script timed out after 0.5 s" });
  });

  it("kills all that a script has started, when it returns and when it is cancelled", async () => {
    const word = randomUUID();
    expect(await run(node(`${leaveChild(word)} return {};`), {})).toMatchObject({ status: "success" });
    await eventually(() => expect(processesWith(word)).toBe(0));

    const caller = new AbortController();
    const result = run(node(leaveChild(word) + FOREVER), {}, caller.signal);
    await eventually(() => expect(processesWith(word)).toBe(1));
    caller.abort();
    expect(await result).toMatchObject(failure("SKILL_FAILED", "cancelled"));
    await eventually(() => expect(processesWith(word)).toBe(0));
  });

  it("gives each call a process of its own and a clean environment, also when it is started ahead", async () => {
    vi.stubEnv("MY_SECRET", "hunter2");
    const runner = createRunner({ startsAhead: true });
    onTestFinished(runner.close);
    const skill = node(
      "globalThis.calls = (globalThis.calls ?? 0) + 1; return { calls, secret: process.env.MY_SECRET };",
    );
    for (let call = 0; call < 3; call++) expect(await runner.run(skill, {})).toHaveProperty("output", { calls: 1 });
  });

  it("queues calls past the limit, and refuses them past the queue's", async () => {
    const runner = createRunner({ callsAtOnce: 1, maxWaiting: 2 });
    const skill = node(
      "const from = Date.now(); await new Promise((done) => setTimeout(done, 200)); return { from, to: Date.now() };",
    );
    const [first, second, third, fourth] = await Promise.all([1, 2, 3, 4].map(() => runner.run(skill, {})));
    const times = [first, second, third].flatMap((result) =>
      result.status === "success" ? Object.values(result.output) : [],
    );
    expect(times).toHaveLength(6);
    expect(times).toEqual(times.toSorted());
    expect(fourth).toMatchObject(failure("SKILL_BUSY", "waiting"));
  });

  it.skipIf(!hasSandbox)("shows a script its own folder alone, which it cannot change", async () => {
    const other = join(tempFolder({ secret: "x" }), "secret");
    const paths = JSON.stringify(["SKILL.md", other, join(process.cwd(), "package.json")]);
    const skill = python(
      `return {'seen': [os.path.exists(p) for p in ${paths}], 'writes': [os.access(p, os.W_OK) for p in ('.', '/tmp')]}`,
    );
    expect(await run(skill, {})).toHaveProperty("output", { seen: [true, false, false], writes: [false, true] });
  });

  it.skipIf(!hasSandbox)("keeps a script from this machine's loopback, even with the network", async () => {
    const server = await listen((_request, response) => response.end("here"));
    onTestFinished(server.close);
    const body = `return { got: await fetch("${server.url}").then((reply) => reply.text(), () => "nothing") };`;
    expect(await run(node(body), {})).toHaveProperty("output.got", "nothing");
    expect(await run(node(body, { execution: { network: true } }), {})).toHaveProperty("output.got", "nothing");
  });

  it("warns where there is no bubblewrap, and still cleans the environment and kills the tree", async () => {
    const word = randomUUID();
    const { folder } = node(`${leaveChild(word)} return { secret: process.env.MY_SECRET ?? "none" };`);
    const result = await tempHome({ env: { PATH: tempFolder(), MY_SECRET: "hunter2" } }).json(["skill", "run", folder]);
    expect(result).toMatchObject({
      output: { secret: "none" },
      stderr: expect.stringContaining("SKILL_NOT_SANDBOXED"),
    });
    await eventually(() => expect(processesWith(word)).toBe(0));
  });

  it("says when Python is missing", async () => {
    const result = await tempHome({ env: { PATH: tempFolder() } }).json(["skill", "run", python("pass").folder]);
    expect(result).toMatchObject({ ...failure("SKILL_NOT_RUNNABLE", "python3"), exitCode: 1 });
  });
});

describe("our skills", () => {
  const call = (folder, inputs) => run(loadSkill(folder).skill, inputs);

  it.each([
    ["", { characters: 0, words: 0, sentences: 0, lines: 0, paragraphs: 0, top_words: [] }],
    [
      "The cat sat. The cat didn't pay 3.50!\r\n\r\nWell-known",
      { words: 9, unique_words: 7, sentences: 3, lines: 3, paragraphs: 2, top_words: [{ word: "the", count: 2 }] },
    ],
    ["नमस्ते दुनिया। 你好。", { words: 4, sentences: 2 }],
  ])("text-stats measures %j", async (text, output) => {
    expect(await call("registry/skills/text-stats", { text, top: 1 })).toMatchObject({ output });
  });

  it("json-diff lists changes by path, and compares large ids exactly", async () => {
    const before = '{"id": 9007199254740992, "a/b": [1, 2], "same": {"x": 1, "y": 2}}';
    const after = '{"same": {"y": 2, "x": 1.0}, "id": 9007199254740993, "a/b": [1], "new": null}';
    expect(await call("registry/skills/json-diff", { before, after })).toHaveProperty("output.changes", [
      { kind: "changed", path: "/id", before: "9007199254740992", after: "9007199254740993" },
      { kind: "removed", path: "/a~1b/1", before: 2 },
      { kind: "added", path: "/new", after: null },
    ]);
  });

  it("csv-profile sums exactly, and takes no guess at a number", async () => {
    const csv = '\ufeffprice;zip;"note; long"\r\n0.1;007;\r\n\r\n0.2;007;\r\n';
    const columns = [
      { name: "price", type: "number", sum: 0.3, mean: 0.15 },
      { name: "zip", type: "text", distinct: 1 },
      { name: "note; long", type: "empty", empty: 2 },
    ];
    expect(await call("registry/skills/csv-profile", { csv })).toMatchObject({ output: { rows: 2, columns } });
  });

  it("the example converts units", async () => {
    expect(await call("_examples/skills/convert-units", { value: 1, from: "mi" })).toHaveProperty(
      "output.value",
      1609.344,
    );
  });
});
