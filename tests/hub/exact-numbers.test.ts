import fc from "fast-check";
import { expect, test } from "vitest";
import { parseExactly, stringifyExactly } from "../../src/probe/exact-numbers.ts";
import { homeWith, scripted } from "./support.ts";

test("a long integer comes back digit for digit, whatever stands beside it", () => {
  const lookalike = fc.constantFrom('\\":12345678901234567890', "[12345678901234567890]", 0.1234567890123456, 1e300);
  fc.assert(
    fc.property(fc.bigInt(), fc.oneof(fc.jsonValue(), lookalike), (long, other) => {
      const text = `[${JSON.stringify(other)},${long},{"id":${long}}]`;
      expect(stringifyExactly(parseExactly(text))).toBe(text);
    }),
  );
});

test("a 64-bit id reaches the server and comes back unrounded", async () => {
  const server = scripted(
    "a",
    ["echo"],
    'raw(`{"content":[],"structuredContent":` + /\\{"row":\\d+\\}/.exec(line) + "}")',
  );
  const input =
    '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"row":9007199254740993}}}';
  expect((await homeWith([server]).run(["serve"], { input })).stdout).toContain('{"row":9007199254740993}');
});
