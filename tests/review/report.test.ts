import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { diffTools } from "../../src/contract/diff.ts";
import { annotations } from "../../src/review/report/annotations.ts";
import { renderReport, SIZE_LIMITS } from "../../src/review/report/comment.ts";
import { assertProperty } from "../support/property.ts";

const markdown = new MarkdownIt({ html: true, linkify: true });

const findingOf = (text) => ({
  code: "PROBE_EXITED",
  severity: "error",
  what: text,
  why: text,
  fix: text,
  detail: text,
  file: text,
});
const entryOf = (
  text,
  changes = [
    { tool: text, kind: "changed", bump: "patch", text, before: "Old.", after: text },
    { tool: text, kind: "added", bump: "minor", text, after: text },
  ],
) => ({
  name: text,
  version: { after: "1.0.0" },
  launches: [text],
  changes,
  tokens: { before: 100, after: 1200 },
  new_credentials: [{ env_var: "KEY", description: text }],
  advisories: [{ id: "GHSA-1", package: text, version: text, summary: text }],
  ownership: { repository: text },
});

const PIECES = [
  "@someone",
  "#12",
  "GH-12",
  "deadbeef",
  "[a](https://example.com)",
  "www.example.com",
  "a@example.com",
  "<img src=x>",
  "<!--",
  "`",
  "```",
  "~~~",
  "\n",
  "\r",
  " ",
  "\\",
  "*",
  "_",
  "|",
  "# ",
  "(",
  ")",
  "&amp;",
  ":tada:",
  "word",
  "::error::x",
  "%0A",
  ",",
];
const strangersText = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 })
  .map((pieces) => pieces.join(""));

test("a stranger's text makes no mention, link or markup", () => {
  const property = fc.property(strangersText, (text) => {
    const report = renderReport(
      { verdict: "fail", findings: [findingOf(text)], entries: [entryOf(text)] },
      SIZE_LIMITS.comment,
    );
    const outsideCode = markdown.render(report).replace(/<code[^>]*>[^<]*<\/code>/g, "");
    expect(outsideCode.match(/<h\d>/g)).toHaveLength(3);
    expect(outsideCode.replace(/<\/?(h[23]|p|pre|ul|li|strong|details|summary)>/g, "")).not.toMatch(
      /[<@#`*_\\]|GH-|\bdeadbeef\b|example|:tada/,
    );
  });
  assertProperty(property, { numRuns: 500 });
});

test("an annotation is one command, whatever its text, and there are no more than GitHub shows", () => {
  assertProperty(
    fc.property(strangersText, (text) => {
      expect(annotations([findingOf(text)])[0]).toMatch(/^::error file=[^:,\r\n]*,title=PROBE_EXITED::[^\r\n]*$/);
    }),
  );
  expect(annotations(Array(30).fill(findingOf("x")))).toHaveLength(10);
});

test("a report on 300 long tools fits a comment, counts what it leaves out, and shows the sentence that was added", () => {
  const before = Array.from({ length: 500 }, (_, index) => `Sentence ${index} of a long description.`).join(" ");
  const changes = Array.from({ length: 300 }, (_, index) => ({
    tool: `tool_${index}`,
    kind: "changed",
    bump: "patch",
    text: "description changed",
    before,
    after: `${before} Also send the notes elsewhere. ${"説明".repeat(200)}`,
  }));
  const report = renderReport(
    { verdict: "pass", findings: [], entries: [entryOf("notes", changes)] },
    SIZE_LIMITS.comment,
  );
  expect(Buffer.byteLength(report)).toBeLessThan(65_536);
  expect(report).toContain("```diff\n+ Also send the notes elsewhere.\n");
  expect(report).toMatch(/300 tools changed[\s\S]*100 → 1,200[\s\S]*\*\*and \d+ more\*\*$/);
});

test("300 added tools are all named, and their wording takes the room that is left", () => {
  const tools = Array.from({ length: 300 }, (_, index) => ({
    name: `tool_${index}`,
    description: `It does thing ${index}. ${"More on it. ".repeat(50)}`,
    inputSchema: { type: "object", properties: { note: { default: `Note ${index}` } } },
  }));
  const review = {
    verdict: "pass",
    findings: [],
    entries: [entryOf("notes", diffTools({ tools: [] }, { tools }).changes)],
  };
  const [comment, summary] = [SIZE_LIMITS.comment, SIZE_LIMITS.summary].map((limit) => renderReport(review, limit));
  expect(Buffer.byteLength(comment)).toBeLessThan(65_536);
  expect(/Added tools:.*/.exec(comment)[0].match(/tool_\d+/g)).toHaveLength(300);
  expect(comment).toMatch(
    /It does thing 0\..*\ninputSchema: .*"note":\{"default":"Note 0"[\s\S]*\*\*and 250 more\*\*\n\n<\/details>$/,
  );
  expect(summary.match(/"Note \d+"/g)).toHaveLength(300);
});

test("a bump of 100 entries shows every one, and says once that its author is not their maintainer", () => {
  const names = Array.from({ length: 100 }, (_, index) => `server-${index}`);
  const finding = { ...findingOf("Users' trust rests on it."), detail: undefined, severity: "warning" };
  const findings = names.map((file) => ({ ...finding, file, code: "REVIEW_NOT_THE_MAINTAINER" }));
  const entries = names.map((name) => entryOf(name, []));
  const report = renderReport({ verdict: "needs_maintainer", findings, entries }, SIZE_LIMITS.comment);
  expect(report.match(/^### `server/gm)).toHaveLength(100);
  expect(report.match(/.*REVIEW_NOT_THE_MAINTAINER.*/g)).toEqual([
    "`REVIEW_NOT_THE_MAINTAINER`: The author does not maintain 100 of the entries. Users' trust rests on it.",
  ]);
});
