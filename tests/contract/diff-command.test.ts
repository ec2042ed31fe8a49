import { expect, test } from "vitest";
import { hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { listOf, object } from "./tool-lists.ts";

const cwd = tempFolder({
  "old.json": listOf(object({ ref: {} }), { description: "Clicks." }),
  "new.json": `\ufeff${JSON.stringify(listOf(object({ target: {} }, ["target"]), { description: "Clicks.\u001b[2J" }))}`,
  "other.json": { servers: [] },
  "nameless.json": { tools: [{ name: "a" }, null] },
  "many.json": { tools: Array.from({ length: 2001 }, (_, n) => ({ name: `t${n}` })) },
});

test("a breaking change is named, its text is made safe, and the exit is 0", async () => {
  const { stdout, exitCode } = await hiveMcp(["diff", "old.json", "new.json"], { cwd });
  expect(exitCode).toBe(0);
  expect(stdout.split("\n")).toEqual([
    "major  `t`: `ref` removed; `target` is new and required; description changed",
    "       description changed:",
    "         - Clicks.",
    "         + Clicks.\\u{1b}[2J",
    "",
    "major: a call that worked can now fail (3 changes)",
  ]);
});

test("--json prints the bump and the changes", async () => {
  expect(await hiveMcpJson(["diff", "old.json", "old.json"], { cwd })).toMatchObject({
    bump: "none",
    changes: [],
    exitCode: 0,
  });
});

test.each([
  ["absent.json", "other.json", ["does not exist", "list of `tools`"]],
  ["nameless.json", "many.json", ["tools[1] has no name", "2,001 tools, and the limit is 2,000"]],
])("the faults of %s and %s come at once", async (before, after, faults) => {
  const { findings, exitCode } = await hiveMcpJson(["diff", before, after], { cwd });
  expect(exitCode).toBe(1);
  expect(findings.map(({ what }) => what)).toEqual(faults.map((fault) => expect.stringContaining(fault)));
});
