import { countTokens as reference } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { canonicalTools } from "../../src/contract/canonical.ts";
import { toolsDigest } from "../../src/contract/digest.node.ts";
import { countTokens } from "../../src/contract/tokens.node.ts";

test("the canonical form sorts tools and keys, and keeps all else", () => {
  const tools = JSON.parse('[{"name":"b","__proto__":{"z":1,"a":[2,1]}},{"name":"B"}]');
  expect(JSON.stringify(canonicalTools(tools))).toBe('[{"name":"B"},{"__proto__":{"a":[2,1],"z":1},"name":"b"}]');
});

test("the digest follows wording and instructions, not order", () => {
  const digest = toolsDigest({ tools: [{ name: "a", description: "x" }, { name: "b" }] });
  expect(digest).toMatch(/^[0-9a-f]{64}$/);
  expect(toolsDigest({ tools: [{ name: "b" }, { description: "x", name: "a" }] })).toBe(digest);
  expect(toolsDigest({ tools: [{ name: "a", description: "y" }, { name: "b" }] })).not.toBe(digest);
  expect(toolsDigest({ tools: [{ name: "a", description: "x" }, { name: "b" }], instructions: "z" })).not.toBe(digest);
});

test("tokens are counted for each tool, whatever its text", () => {
  const plain = { description: "Reads a file.", inputSchema: { type: "object" }, name: "plain" };
  const { total, tools } = countTokens([
    plain,
    { name: "special", description: "<|endoftext|>" },
    { name: "long", description: "a".repeat(1e6) },
  ]);
  expect(tools.plain).toBe(reference(JSON.stringify(plain)));
  expect(tools.long).toBeGreaterThan(100_000);
  expect(total).toBe(tools.plain + tools.special + tools.long);
});
