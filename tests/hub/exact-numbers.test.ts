import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parseExactly, stringifyExactly } from "../../src/formats/exact-numbers.ts";
import { listen } from "../support/loopback.ts";
import { assertProperty } from "../support/property.ts";
import { homeWith, remote, scripted } from "./support.ts";

test("a long integer comes back digit for digit, whatever stands beside it", () => {
  const lookalike = fc.constantFrom('\\":12345678901234567890', "[12345678901234567890]", 0.1234567890123456, 1e300);
  assertProperty(
    fc.property(fc.bigInt(), fc.oneof(fc.jsonValue(), lookalike), (long, other) => {
      const text = `[${JSON.stringify(other)},${long},{"id":${long}}]`;
      expect(stringifyExactly(parseExactly(text))).toBe(text);
    }),
  );
});

const CALL =
  '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"row":9007199254740993}}}';
const answerFrom = async (server) => (await homeWith([server]).run(["serve"], { input: CALL })).stdout;

test("a 64-bit id reaches a stdio server and comes back unrounded", async () => {
  const server = scripted(
    "a",
    ["echo"],
    'raw(`{"content":[],"structuredContent":` + /\\{"row":\\d+\\}/.exec(line) + "}")',
  );
  expect(await answerFrom(server)).toContain('{"row":9007199254740993}');
});

test("a notification that is too deep to read again does not cost the answer behind it", async () => {
  const deep = `"[".repeat(20000) + "12345678901234567890" + "]".repeat(20000)`;
  const script = `process.stdout.write('{"jsonrpc":"2.0","method":"deep","params":{"a":' + ${deep} + '}}\\n' + JSON.stringify({ jsonrpc: "2.0", id, result: { content: [], arrived: true } }) + "\\n")`;
  expect(await answerFrom(scripted("a", ["echo"], script))).toContain('"arrived":true');
});

/** Written by hand, since an SDK's server would round the id itself. Its list has a bound that is past 2^53 too. */
function replyTo(body, outcome) {
  const { id, method, params } = JSON.parse(body);
  const row = /\{"row":\d+\}/.exec(body);
  const members = {
    initialize: `"result":${JSON.stringify({ ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } })}`,
    "tools/list":
      '"result":{"tools":[{"name":"echo","inputSchema":{"type":"object","maxProperties":9223372036854775807}}]}',
    "tools/call":
      outcome === "error"
        ? `"error":{"code":1,"message":"No row","data":${row}}`
        : `"result":{"content":[],"structuredContent":${row}}`,
  }[method];
  return members && `{"jsonrpc":"2.0","id":${id},${members}}`;
}

test.each([
  ["http", "application/json", "result"],
  ["http", "application/json", "error"],
  ["http", "text/event-stream", "result"],
  ["sse", "text/event-stream", "result"],
])("a 64-bit id reaches a server over %s, and comes back unrounded as %s in a %s", async (transport, type, outcome) => {
  let stream;
  const server = await listen(async (request, response) => {
    if (request.method === "GET" && transport === "sse") {
      stream = response.writeHead(200, { "content-type": type });
      return stream.write("event: endpoint\ndata: /messages\n\n");
    }
    if (request.method !== "POST") return response.writeHead(405).end();
    const reply = replyTo(await text(request), outcome);
    if (reply) stream?.write(`data: ${reply}\n\n`);
    if (!reply || stream) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": type }).end(type.endsWith("json") ? reply : `data: ${reply}\n\n`);
  });
  onTestFinished(server.close);
  expect(await answerFrom(remote("a", `http://${server.host}/mcp`, { transport }))).toContain(
    '{"row":9007199254740993}',
  );
});
