import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import {
  agentFolder,
  eventually,
  homeWith,
  httpHub,
  remote,
  request,
  scripted,
  spawnHub,
  stdioHub,
  tool,
} from "./support.ts";

const MEGABYTE = 1024 * 1024;
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);

test("a result, an error or arguments nested 5,000 deep get an answer that names the limit, and the server stays", async () => {
  const server = scripted(
    "a",
    ["get"],
    `const deep = "[".repeat(params.arguments.levels) + "]".repeat(params.arguments.levels);
    const write = (rest) => process.stdout.write('{"jsonrpc":"2.0",' + rest + "}\\n");
    write('"method":"notifications/progress","params":{"progressToken":' + id + ',"deep":' + deep + "}");
    if (params.arguments.fails) write('"id":' + id + ',"error":{"code":1,"message":"","data":' + deep + "}");
    else raw('{"content":[],"deep":' + deep + "}")`,
  );
  const call = (id, input) =>
    `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"get","_meta":{"progressToken":1},"arguments":${input}}}`;
  const inputs = ['{"levels":5000}', '{"levels":5000,"fails":true}', `{"deep":${nested(5000)}}`, '{"levels":900}'];
  const input = inputs.map((each, id) => call(id, each)).join("\n");
  const { stdout, stderr } = await homeWith([server]).run(["serve"], { input });
  const answerTo = (id) => stdout.split("\n").find((line) => JSON.parse(line).id === id);
  for (const id of [0, 1, 2])
    expect(answerTo(id)).toContain("is nested more than 1,000 levels deep, which is the limit");
  expect(answerTo(3)).toContain(nested(900));
  expect(stderr).not.toContain('"fault"');
});

test("a result over 64 MB gets an answer that names the limit, over stdio, JSON and an event stream", async () => {
  const local = scripted(
    "a",
    ["local"],
    'answer({ content: [{ type: "text", text: "x".repeat(params.arguments.bytes) }] })',
  );
  const server = await listen(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const content = [{ type: "text", text: "x".repeat(params?.arguments?.bytes ?? 0) }];
    const handshake = { ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
    const result = method === "initialize" ? handshake : { tools: [tool("json"), tool("stream")], content };
    const body = JSON.stringify({ jsonrpc: "2.0", id, result });
    if (params?.name === "stream")
      response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${body}\n\n`);
    else response.writeHead(200, { "content-type": "application/json" }).end(body);
  });
  onTestFinished(server.close);
  const hub = await stdioHub(homeWith([local, remote("b", `${server.url}/mcp`)]));
  for (const name of ["local", "json", "stream"]) {
    expect(await hub.text(name, { bytes: 65 * MEGABYTE })).toMatch(
      /LIMIT_EXCEEDED.*the limit is 67,108,864 \(64 MB\)/s,
    );
    expect(await hub.text(name, { bytes: 2 })).toBe("xx");
  }
});

const CALLS = 400;
const bigCall = (id) => JSON.stringify(request(id, "tools/call", { name: "get", arguments: { bytes: MEGABYTE / 8 } }));

/** A server that counts the calls that reach it. `settled` gives the count once it has stopped growing. */
function countingServer() {
  const journal = join(tempFolder(), "journal");
  const server = scripted(
    "a",
    ["get"],
    `require("fs").appendFileSync(${JSON.stringify(journal)}, ".");
    answer({ content: [{ type: "text", text: "x".repeat(params.arguments.bytes) }] })`,
  );
  const count = () => (existsSync(journal) ? readFileSync(journal).length : 0);
  async function settled() {
    await eventually(async () => {
      const before = count();
      await sleep(1200);
      expect(count()).toBe(before);
    });
    return count();
  }
  return { home: homeWith([server]), settled };
}

test("a stdio client that stops reading holds back its own calls, and gets every answer when it reads again", async () => {
  const { home, settled } = countingServer();
  const { child } = spawnHub(home);
  const lines = createInterface({ input: child.stdout });
  child.stdin.write(`${bigCall("first")}\n`);
  await once(lines, "line");
  lines.pause();
  for (let id = 0; id < CALLS; id++) child.stdin.write(`${bigCall(id)}\n`);
  expect(await settled()).toBeLessThan(CALLS * 0.75);
  const answered = new Set();
  lines.on("line", (line) => line.length > MEGABYTE / 8 && answered.add(JSON.parse(line).id)).resume();
  await eventually(() => expect(answered.size).toBe(CALLS));
});

test("over HTTP it holds back no other agent, nor another session of its token", async () => {
  const { home, settled } = countingServer();
  const hub = await httpHub(home);
  const others = [
    await hub.connect(),
    await hub.connect({ token: await hub.tokenFor(agentFolder({ profile: "all" })) }),
  ];
  await others[0].call("get", { bytes: 1 });
  const headers = { "content-type": "application/json", authorization: `Bearer ${hub.owner}` };
  // The system's buffers take a few megabytes for each connection.
  const body = JSON.stringify(request(1, "tools/call", { name: "get", arguments: { bytes: 40 * MEGABYTE } }));
  const post = async (text) => (await once(httpRequest(hub.url, { method: "POST", headers }).end(text), "response"))[0];
  const unread = await post(body);
  const held = post(bigCall(2));
  expect(await settled()).toBe(2);
  for (const other of others) expect(await other.text("get", { bytes: 2 })).toBe("xx");
  expect((await json(unread)).result.content[0].text).toHaveLength(40 * MEGABYTE);
  expect((await json(await held)).id).toBe(2);
});

test("many calls that wait for a later one do not keep it from starting", async () => {
  const server = scripted(
    "a",
    ["wait", "release"],
    `(globalThis.waiting ??= []).push(() => answer({ content: [] }));
    if (params.name === "release") for (const end of waiting) end()`,
  );
  const hub = await stdioHub(homeWith([server]));
  const names = [...Array(70).fill("wait"), "release"];
  expect(await Promise.all(names.map((name) => hub.call(name)))).toHaveLength(71);
});

test("slow calls do not hold back later ones while others keep ending, nor a ping", async () => {
  // One call ends every 300 ms until the last has arrived, which would take a minute at that rate.
  const server = scripted(
    "a",
    ["wait", "release"],
    `const end = (text) => waiting.shift()?.(text);
    (globalThis.waiting ??= []).push((text) => answer({ content: [{ type: "text", text }] }));
    globalThis.timer ??= setInterval(end, 300, "early").unref();
    if (params.name === "release") while (waiting.length > 0) end("released")`,
  );
  const hub = await stdioHub(homeWith([server]));
  const calls = [...Array(200).fill("wait"), "release"].map((name) => hub.text(name));
  const ping = hub.client.ping().then(() => "pong");
  expect(await Promise.race([ping, ...calls])).toBe("pong");
  expect((await Promise.all(calls)).filter((text) => text === "early").length).toBeLessThan(100);
});

test("a batch stops running when its answers reach the limit, and says which requests ran", async () => {
  const { home, settled } = countingServer();
  const call = (id) => request(id, "tools/call", { name: "get", arguments: { bytes: MEGABYTE } });
  const batches = [Array.from({ length: 200 }, (_, id) => call(id)), Array(10_001).fill(0)];
  const { child } = spawnHub(home);
  const lines = createInterface({ input: child.stdout });
  const send = async (batch) => {
    child.stdin.write(`${JSON.stringify(batch)}\n`);
    return JSON.parse((await once(lines, "line"))[0]);
  };
  const answers = await send(batches[0]);
  const countOf = (words) => answers.filter(({ error }) => error?.message.includes(words)).length;
  expect(answers.filter(({ result }) => result)).toHaveLength(64);
  expect(countOf("64 MB, which is the limit")).toBe(136);
  expect(await settled()).toBe(200 - countOf("did not run"));
  expect((await send(batches[1])).error.message).toBe("A batch may have 10,000 messages at most");
});
