import { expect, test } from "vitest";
import { lintText } from "../../src/contract/lint.ts";
import { tokensIn } from "../../src/findings/tokens.ts";
import { checkManifestText } from "../../src/manifest/check.ts";
import { manifestOf, TAXONOMY } from "../support/registry.ts";
import { diffInputs, object } from "./tool-lists.ts";

/** Processor time, so that a busy machine does not fail the test. Each input here took many seconds when it was quadratic. */
function quickly(work) {
  const start = process.cpuUsage();
  const result = work();
  expect(process.cpuUsage(start).user / 1e6).toBeLessThan(3);
  return result;
}

const check = (fields) =>
  checkManifestText(JSON.stringify(manifestOf("notes", fields)), "manifest.json", {
    now: new Date(),
    taxonomy: TAXONOMY,
  });

test.each(["a", "eyJ-", "sk-", "env_", "\n", " ", "/", "_"])(
  "a text of 200 KB that repeats %j is refused quickly",
  (unit) => {
    const text = `${unit.repeat(200_000 / unit.length)}=`;
    const stdio = { command: "npx", args: ["-y", "@example/notes", text] };
    const { findings } = quickly(() =>
      check({ stdio, description: text, license: text, repository: `https://a.b/${text}` }),
    );
    expect(findings.map(({ at }) => at)).toContainEqual(["stdio", "args", 2]);
    quickly(() => lintText(text, []));
  },
);

test("a token is still found after a dash", () => {
  const token = `eyJ${"a".repeat(12)}.eyJ${"b".repeat(12)}.${"c".repeat(12)}`;
  expect(tokensIn(`key-${token} and ${token}`)).toEqual([token, token]);
});

test.each([
  ["constants", (index) => ({ const: `v${index}` })],
  ["tagged objects", (index) => object({ kind: { const: `v${index}` } }, ["kind"])],
])("a oneOf of 2,000 %s is compared exactly, and quickly", (_, member) => {
  const union = (first) => object({ p: { oneOf: Array.from({ length: 2000 }, (_, index) => member(first + index)) } });
  const { changes } = quickly(() => diffInputs(union(0), union(1)));
  expect(changes.map(({ text }) => text)).toEqual([
    expect.stringMatching(/no longer accepts .*"v0"$/),
    expect.stringMatching(/now also accepts .*"v2000"$/),
  ]);
});
