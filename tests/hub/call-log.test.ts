import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { maskArguments } from "../../src/local/calls/mask.ts";
import { echoFiles } from "../skills/support.ts";
import { BIN } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import {
  agentFolder,
  atEnd,
  eventually,
  fixture,
  homeWith,
  httpHub,
  request,
  scripted,
  spawnHub,
  stdioHub,
  tool,
} from "./support.ts";

const ANSWERS = `
  if (params.name === "hang") send({ method: "notifications/progress", params: { progressToken: params._meta?.progressToken, progress: 1 } });
  else if (params.name === "crash") process.exit(1);
  else if (params.name === "reject") send({ id, error: { code: -32602, message: "private error" } });
  else if (params.name === "lie") answer({ content: [], isError: true, _meta: { "hive-mcp/findings": [{ code: "HUB_TOOL_WITHHELD" }] } });
  else answer({ content: [{ type: "text", text: "private result" }] })`;
const NAMES = ["query", "hang", "crash", "reject", "lie", "drop"];
const database = (options = {}) => scripted("db", NAMES, ANSWERS, options);

const fileOf = (home, number = 1) => join(home.state, "calls", `00000${number}.jsonl`);
const callsOf = async (home, ...args) => (await home.json(["log", ...args])).calls;
const briefly = (calls) => calls.map(({ server, tool, outcome }) => `${server} ${tool} ${outcome}`);
const lineOf = (fields = {}) =>
  `${JSON.stringify({ time: "2027-01-02T03:04:05.678Z", agent: null, server: "db", tool: "query", outcome: "ok", ms: 2, bytes: 90, ...fields })}\n`;
function writeLog(home, text, number = 1) {
  mkdirSync(join(home.state, "calls"), { recursive: true });
  appendFileSync(fileOf(home, number), text);
}

test("each call gets a private line with its outcome, and no argument, result or error text", async () => {
  const changed = scripted("notes", ["read"], ANSWERS, { held: [tool("read", "As it was recorded")] });
  const home = homeWith([database({ fields: { hive: { tool_namespace: "pg" } } }), changed]);
  const agent = agentFolder({ profile: "all", exclude: ["drop"] });
  const hub = await stdioHub(home, ["--agent", agent, "--call-timeout", "2"]);
  for (const name of ["pg_query", "pg_reject", "pg_lie", "pg_drop", "nothing", "read", "pg_hang"])
    await hub.call(name, { sql: "private argument" }).catch(() => {});
  const cancel = new AbortController();
  await hub.call("pg_hang", {}, { signal: cancel.signal, onprogress: () => cancel.abort() }).catch(() => {});
  await hub.call("pg_crash");
  await hub.client.close();

  const calls = await callsOf(home);
  expect(briefly(calls)).toEqual([
    ...["db query ok", "db reject error", "db lie error", "db drop refused", "null nothing unknown"],
    ...["notes read withheld", "db hang timeout", "db hang cancelled", "db crash failed"],
  ]);
  const answer = { jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text: "private result" }] } };
  expect(calls[0]).toEqual({
    ...{ time: expect.stringMatching(/^20.*Z$/), agent, server: "db", tool: "query", outcome: "ok" },
    ...{ ms: expect.any(Number), bytes: JSON.stringify(answer).length },
  });
  expect(calls[6].ms).toBeGreaterThan(1500);
  expect([calls[1].code, calls[8].code]).toEqual([-32602, "HUB_CONNECTION_LOST"]);
  expect(readFileSync(fileOf(home), "utf8")).not.toContain("private");
  expect([fileOf(home), join(home.state, "calls")].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  expect(briefly(await callsOf(home, "notes"))).toEqual(["notes read withheld"]);
  expect(briefly(await callsOf(home, "hang", "--last", "1"))).toEqual(["db hang cancelled"]);
});

test("a call through --compact, --discover, an agent's token or a skill's route is logged as the tool that it reached", async () => {
  const home = homeWith([database()]);
  const agent = agentFolder({ profile: "all", exclude: ["drop"] });
  const compact = await stdioHub(home, ["--compact", "--agent", agent]);
  for (const name of ["query", "drop", "nothing"]) await compact.call("call_tool", { name }).catch(() => {});

  const shared = await httpHub(home, ["--skills", tempFolder(echoFiles("echo"))]);
  const visitor = await stdioHub(home, ["--discover"]);
  await visitor.call("instances_connect", { id: shared.id });
  await visitor.call("query");
  await (await shared.connect({ token: await shared.tokenFor(agent) })).call("echo", { text: "hi" });
  const headers = { authorization: `Bearer ${shared.owner}` };
  await fetch(new URL("/api/v1/skills/echo/execute", shared.url), {
    method: "POST",
    headers,
    body: '{"inputs":{"text":1}}',
  });

  await eventually(async () =>
    expect((await callsOf(home)).map((call) => `${call.agent === agent} ${briefly([call])}`).sort()).toEqual([
      ...["false db query ok", "false instances instances_connect ok", "false instances query ok"],
      ...["false skills echo error", "true db drop refused", "true db query ok", "true null nothing unknown"],
      "true skills echo ok",
    ]),
  );
});

test("--log-arguments keeps the arguments, with the secrets of every server masked", async () => {
  const entry = { overrides: { env: { OTHER_KEY: "an-unusual-value" }, headers: {} } };
  const home = homeWith([database(), scripted("other", ["x"], ANSWERS, { entry })]);
  const hub = await stdioHub(home, ["--log-arguments", "--compact"]);
  const input = { sql: "DROP TABLE users", note: "use an-unusual-value", password: "hunter2" };
  await hub.call("call_tool", { name: "query", arguments: input });
  await hub.client.close();
  expect((await home.run(["log"])).stdout).toContain(
    '{"sql":"DROP TABLE users","note":"use ****************","password":"***"}',
  );
});

test.each([
  [
    { apiKey: 1, nested: [{ access_token: { a: "x" } }] },
    { apiKey: "***", nested: [{ access_token: "***" }] },
  ],
  [{ max_tokens: 5, author: "Ada", key: "Enter" }, undefined],
  [
    { name: "Authorization", value: "x" },
    { name: "Authorization", value: "***" },
  ],
  [
    ["--token", "x", "y"],
    ["--token", "***", "y"],
  ],
  ["postgres://ada:p@ss@db/x?password=y&a=b", "postgres://ada:***@db/x?password=***&a=b"],
  ["run --api-key abc; TOKEN='a b' go", "run --api-key *** TOKEN=*** go"],
  ["curl -H 'Authorization: Bearer abcdefghij'", "curl -H 'Authorization: ***'"],
  ["-H 'Authorization: token abc' -H 'Cookie: a=b; sid=c' x", "-H 'Authorization: ***' -H 'Cookie: ***' x"],
  ["DB_PASS=a curl -u ada:b https://x/?key=c&q=d&sig=e", "DB_PASS=*** curl -u ada:*** https://x/?key=***&q=d&sig=***"],
  ['-d "{\\"password\\":\\"a b\\"}"', '-d "{\\"password\\":***}"'],
  ["ALTER USER a PASSWORD 'x''y'", "ALTER USER a PASSWORD ***"],
  [
    { SecretString: "a", password_confirmation: "b", password2: "c", jwt: "d" },
    { SecretString: "***", password_confirmation: "***", password2: "***", jwt: "***" },
  ],
  ["ALTER USER a PASSWORD 'x y'", "ALTER USER a PASSWORD ***"],
  [`${"a ".repeat(995)}ghp_${"b".repeat(36)}`, `${"a ".repeat(995)}*********…`],
  [Array(9000).fill(1), `[${"1,".repeat(3999)}…`],
])("arguments are masked and cut: case %#", (given, kept) => {
  expect(maskArguments(given, [])).toEqual(kept ?? given);
});

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s loses no line, not even that of a running call", async (signal) => {
  const home = homeWith([database()]);
  const { child, exited } = spawnHub(home);
  const lines = createInterface({ input: child.stdout });
  for (const [id, name] of ["query", "query", "hang"].entries()) {
    child.stdin.write(`${JSON.stringify(request(id, "tools/call", { name, _meta: { progressToken: 1 } }))}\n`);
    await once(lines, "line");
  }
  child.kill(signal);
  await exited;
  expect(briefly(await callsOf(home))).toEqual(["db query ok", "db query ok", "db hang cancelled"]);
});

test("three hubs write at once through rotations, a follower sees each call once, and only old files go", async () => {
  const home = homeWith([database()]);
  for (let number = 1; number <= 8; number++) writeLog(home, lineOf({ tool: "old" }), number);
  const follower = spawn(process.execPath, [BIN, "log", "--follow", "--json"], { env: home.env });
  atEnd(() => follower.kill());
  const followed = [];
  const lines = createInterface({ input: follower.stdout }).on("line", (line) =>
    followed.push(...JSON.parse(line).calls),
  );
  await once(lines, "line");

  const padding = Array(3).fill("x ".repeat(990));
  const sent = ["a", "b", "c"].map((hub) => Array.from({ length: 600 }, (_, id) => hub + id));
  await Promise.all(
    sent.map((ids) => {
      const calls = ids.map((id) => request(id, "tools/call", { name: "query", arguments: { id, padding } }));
      return home.run(["serve", "--log-arguments"], { input: calls.map((call) => JSON.stringify(call)).join("\n") });
    }),
  );
  const idsIn = (calls) => calls.flatMap((call) => call.arguments?.id ?? []).sort();
  expect(idsIn(await callsOf(home))).toEqual(sent.flat().sort());
  await eventually(() => expect(idsIn(followed)).toEqual(sent.flat().sort()));
  const files = readdirSync(join(home.state, "calls"));
  expect([files.length, files.includes("000001.jsonl")]).toEqual([8, false]);
});

test.runIf(process.platform === "linux")(
  "a full disk fails no call, and the hub says how many lines it lost",
  async () => {
    const home = homeWith([database()]);
    mkdirSync(join(home.state, "calls"));
    symlinkSync("/dev/full", fileOf(home));
    const hub = await stdioHub(home);
    expect(await hub.text("query")).toBe("private result");
    await eventually(() =>
      expect(hub.log("call_log_failed")).toMatchObject([{ what: expect.stringContaining("ENOSPC") }]),
    );
    rmSync(fileOf(home));
    writeFileSync(fileOf(home), lineOf() + lineOf().slice(0, 40));
    await hub.call("lie");
    await eventually(() => expect(hub.log("call_log_resumed")).toMatchObject([{ lost_lines: 1 }]));
    expect(briefly(await callsOf(home))).toEqual(["db query ok", "db lie error"]);
    expect((await home.run(["log"])).stderr).toContain("Left out 1 damaged line");
  },
);

test("a tool's name stays text in the terminal", async () => {
  const home = homeWith([]);
  writeLog(home, `null\n${lineOf({ tool: "a\u001b[2J\u009b\nfake", agent: "/work/shop" })}`);
  expect((await home.run(["log"])).stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/^TIME +AGENT +SERVER +TOOL +OUTCOME +TOOK +SIZE$/),
    "2027-01-02T03:04:05Z  shop   db      a\\u{1b}[2J\\u{9b} fake  ok       2 ms  90 B",
  ]);
  for (const flag of ["--summary", "--json"]) expect((await home.run(["log", flag])).stdout).not.toMatch(/[^\n -~]/);
});

test("the summary's commands leave only the called tools, of a machine's server and of a project's", async () => {
  const home = homeWith([database(), scripted("idle", ["unused"], ANSWERS)]);
  await home.run(["config", "db", "--allow", "*", "--deny", "drop"]);
  const script = join(tempFolder(), "server.cjs");
  writeFileSync(script, database().manifest.stdio.args[1]);
  const project = agentFolder({ servers: { db: { command: "node", args: [script] } } });
  expect((await home.run(["sync", project, "--yes"])).exitCode).toBe(0);
  const [ofMachine, ofProject] = [await stdioHub(home), await stdioHub(home, ["--agent", project])];
  for (const name of ["query", "lie", "drop"]) await ofMachine.call(name).catch(() => {});
  await ofProject.call("reject").catch(() => {});
  writeLog(home, lineOf({ ms: 4200 }));
  await eventually(async () => expect(await callsOf(home)).toHaveLength(5));

  const { errors, slow, unused } = await home.json(["log", "--summary"]);
  expect(errors.map(({ tool, outcomes }) => [tool, outcomes])).toEqual([
    ["lie", { error: 1 }],
    ["drop", { refused: 1 }],
    ["reject", { error: 1 }],
  ]);
  expect(slow).toContainEqual(expect.objectContaining({ tool: "query", calls: 2, max_ms: expect.any(Number) }));
  expect(unused.map(({ server, project, tools, allow }) => [server, project, Object.keys(tools), allow])).toEqual([
    ["db", project, ["query", "hang", "crash", "lie", "drop"], ["reject"]],
    ["db", undefined, ["hang", "crash", "reject"], ["query", "lie"]],
    ["idle", undefined, ["unused"], []],
  ]);
  expect(unused[2].tokens).toBeGreaterThan(10);
  expect((await home.run(["log", "--summary"])).stdout).toContain(`cd ${project} && hive-mcp config db --allow reject`);

  // They are pasted in the project, where "db" means its own server.
  for (const { command, cwd = project } of unused)
    expect((await home.run(command.split(" ").slice(1), { cwd })).exitCode).toBe(0);
  await eventually(async () => expect(await ofMachine.names()).toEqual(["query", "lie"]));
  await eventually(async () => expect(await ofProject.names()).toEqual(["reject"]));
  expect((await home.json(["config", "db"])).rules).toEqual({ allow: ["query", "lie"], deny: ["drop"] });
  expect((await home.json(["log", "--summary"])).unused).toEqual([]);
});

test("the summary's command keeps the prompts of a server whose tools nobody has called", async () => {
  const home = homeWith([fixture("notes", ["echo"], { config: { prompts: [{ name: "daily" }] } })]);
  writeLog(home, lineOf({}));
  const [{ command }] = (await home.json(["log", "--summary"])).unused;
  expect(command).toBe("hive-mcp config notes --deny '*'");
  await home.run(["config", "notes", "--deny", "*"]);
  const hub = await stdioHub(home);
  expect([await hub.names(), (await hub.client.listPrompts()).prompts]).toEqual([[], [{ name: "daily" }]]);
});
