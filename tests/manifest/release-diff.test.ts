import { expect, test } from "vitest";
import { recordRelease } from "../../src/catalog/history.ts";
import { atomFeed } from "../../src/catalog/site/feed.ts";
import { summariseChanges } from "../../src/contract/diff-text.ts";
import { wordDiff, wordDiffText } from "../../src/contract/word-diff.ts";
import { diffReleases } from "../../src/manifest/release/diff.ts";
import { describeTreeChange } from "../../src/manifest/release/tree.ts";
import { contractOf, manifestOf } from "../support/registry.ts";

const KEY = { id: "key", env_var: "KEY", description: "A key" };
const OPTIONAL = { ...KEY, required: false };
const PIN = contractOf("notes").package;
const release = ({ manifest = {}, listing = {}, pin = {}, lock = undefined }) => ({
  manifest: manifestOf("notes", manifest),
  listing: { tools: [], ...listing },
  package: { ...PIN, ...pin },
  lock,
});
const lockOf = (...packages) => ({
  format_version: 1,
  ecosystem: "npm",
  packages: packages.map(([name, version, digest = "sha512-AA"]) => ({ name, version, digests: [digest] })),
});
const credentials = (...list) => ({ manifest: { credentials: list } });
const prompts = (...list) => ({ listing: { prompts: list } });
const other = { install: { npm: "other" }, stdio: { command: "npx", args: ["-y", "other"] } };

test.each([
  ["a new required credential", {}, credentials(KEY), "major maintainer consent"],
  ["a new optional credential", {}, credentials(OPTIONAL), "patch maintainer consent"],
  ["a credential that is now required", credentials(OPTIONAL), credentials(KEY), "major"],
  ["a secret that is no longer one", credentials(KEY), credentials({ ...KEY, secret: false }), "patch maintainer"],
  ["a removed credential", credentials(KEY), {}, "patch"],
  ["a new namespace", {}, { manifest: { hive: { tool_namespace: "n" } } }, "major"],
  ["a removed namespace", { manifest: { hive: { tool_namespace: "n" } } }, {}, "major"],
  ["a dropped transport", { manifest: { transport: { supported: ["stdio", "http"], default: "stdio" } } }, {}, "major"],
  ["an older package", { pin: { version: "1.10.0" } }, { pin: { version: "1.9.0" } }, "patch maintainer"],
  [
    "an older PyPI package",
    { pin: { ecosystem: "pip", version: "2.0" } },
    { pin: { ecosystem: "pip", version: "2.0rc1" } },
    "patch maintainer",
  ],
  ["an older date", {}, { pin: { resolved_at: "2001-01-01T00:00:00Z" } }, "patch maintainer"],
  ["another package", {}, { manifest: other }, "patch maintainer consent"],
  [
    "a republished dependency",
    { lock: lockOf(["a", "1"]) },
    { lock: lockOf(["a", "1", "sha512-BB"]) },
    "patch maintainer",
  ],
  ["a dropped prompt", prompts({ name: "p" }), {}, "major"],
  ["a new prompt", {}, prompts({ name: "p" }), "minor"],
  ["a reworded prompt", prompts({ name: "p" }), prompts({ name: "p", description: "New" }), "patch"],
  ["a resource that went", { listing: { resources: [{ name: "r", uri: "a:b" }] } }, {}, "patch"],
])("%s", (_, before, after, expected) => {
  const verdicts = diffReleases(release(before), release(after)).changes.map((change) =>
    [change.bump, change.needs_maintainer && "maintainer", change.needs_consent && "consent"].filter(Boolean).join(" "),
  );
  expect(verdicts).toEqual([expected]);
});

test("a prompt's new required argument is a break", () => {
  const after = prompts({ name: "p", arguments: [{ name: "day", required: true }] });
  expect(diffReleases(release(prompts({ name: "p" })), release(after)).changes[0]).toMatchObject({
    bump: "major",
    text: "prompt `p` now requires `day`",
  });
});

test("a newer package with other dependencies changes only the tree", () => {
  const { bump, changes, tree } = diffReleases(
    release({ lock: lockOf(["a", "1"], ["b", "1"], ["b", "2"], ["c", "1"]) }),
    release({ lock: lockOf(["b", "1"], ["b", "3"], ["c", "1"], ["d", "1"]), pin: { version: "9.0.0" } }),
  );
  expect([bump, changes]).toEqual(["none", []]);
  expect(tree.map(describeTreeChange)).toEqual(["a 1 removed", "b 2 → 3", "d 1 added"]);
});

test("the history and the feed put breaks before sixty rewordings, and count the rest", () => {
  const tools = (description) =>
    Array.from({ length: 60 }, (_, n) => ({ name: `a${n}`, description, inputSchema: { type: "object" } }));
  const first = { ...contractOf("notes"), tools: [...tools("Old"), { name: "z", inputSchema: { type: "object" } }] };
  const at = "2026-01-01T00:00:00Z";
  const earlier = recordRelease({ releases: [] }, manifestOf("notes"), first, at);
  const manifest = manifestOf("notes", { version: "2.0.0", credentials: [KEY] });
  const [, second] = recordRelease(earlier, manifest, { ...first, tools: tools("New") }, at).releases;
  expect(summariseChanges(second.changes)).toBe("1 tool removed, 60 changed and 1 credential added");

  const feed = atomFeed(
    [{ name: "notes", at, release: second }],
    { servers: { notes: manifest } },
    "T",
    "https://example.com/",
  );
  expect(feed).toContain(
    "<ul><li>`KEY` is a new required credential (breaking)</li><li>z: tool removed (breaking)</li>",
  );
  expect(feed).toContain("<li>and 12 more changes</li></ul>");
});

test("the changed words are found at the end of a long text, with or without sentences", () => {
  expect(wordDiffText("Reads a file. ".repeat(300), `${"Reads a file. ".repeat(300)}Then send it.`)).toBe(
    "+ Then send it.",
  );
  const [runs] = wordDiff(`${"word ".repeat(900)}here`, `${"word ".repeat(900)}there`);
  expect(runs.slice(1)).toEqual([
    { kind: "removed", text: "here" },
    { kind: "added", text: "there" },
  ]);
  expect(runs[0].text.length).toBeLessThan(200);
});
