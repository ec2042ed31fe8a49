import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeRegistry } from "../../bench/corpus.ts";
import { toJsonText } from "../../src/formats/json-value.ts";
import { codesOf, hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { DATA_SETS } from "../support/data-sets.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { contractOf, manifestOf, tempRegistry } from "../support/registry.ts";

const clean = toJsonText(manifestOf("notes"));
const validateText = (text, ...flags) => {
  const cwd = tempFolder({ "my files/manifest.json": text });
  return hiveMcpJson(["validate", "my files", ...flags], { cwd }).then((result) => ({
    ...result,
    saved: readFileSync(join(cwd, "my files/manifest.json"), "utf8"),
  }));
};
const validate = (root, ...args) => hiveMcpJson(["validate", ...args], { cwd: root });

describe("a file as people save it", () => {
  test("with a byte-order mark and CRLF gives what the clean one gives", async () => {
    const faulty = clean.replace('"MIT"', '"mit"');
    const [plain, saved] = await Promise.all([
      validateText(faulty),
      validateText(`\ufeff${faulty.replaceAll("\n", "\r\n")}`),
    ]);
    expect(saved.findings).toEqual(plain.findings);
    expect(plain.findings).toMatchObject([{ line: 13, column: 14 }]);
  });

  test.each([
    ["trailing comma", clean.replace('"Example Org"', '"Example Org",'), 7, 26],
    ["comment", clean.replace('  "version"', '  // ours\n  "version"'), 4, 3],
    ["curly quotes", clean.replace('"1.0.0"', "“1.0.0”"), 4, 14],
    ["written twice", clean.replace('  "version"', '  "name": "notes",\n  "version"'), 4, 3],
    ["single quotes", clean.replace('"1.0.0"', "'1.0.0'"), 4, 14],
    ["code fence", `\`\`\`json\n${clean}\`\`\``, 1, 1],
    ["has no True", clean.replace('"1.0.0"', "True"), 4, 14],
    ["empty", "", 1, 1],
  ])("names the cause: %s", async (cause, text, line, column) => {
    expect(await validateText(text)).toMatchObject({
      exitCode: 1,
      findings: [{ what: expect.stringContaining(cause), line, column }],
    });
  });

  test.each([
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le"), "FILE_ENCODING"],
    ["over 2 MB", " ".repeat(2 * 1024 * 1024 + 1), "LIMIT_EXCEEDED"],
    ["nested too deeply", `${"[".repeat(65)}${"]".repeat(65)}`, "LIMIT_EXCEEDED"],
    ["never closed", "[".repeat(100_000), "LIMIT_EXCEEDED"],
    ["not an object", "null", "SCHEMA_INVALID_VALUE"],
  ])("is refused when it is %s", async (_, text, code) => {
    expect(codesOf((await validateText(text)).findings)).toEqual([code]);
  });
});

describe("--fix", () => {
  test("writes each right spelling and leaves the layout alone", async () => {
    const right = clean.replace("1.0.0", "1.2.0").replaceAll("\n", "\r\n");
    const wrong = right
      .replace('"license": "MIT"', '"licence": "mit"')
      .replace("display_name", "displayName")
      .replace("1.2.0", "v1.2")
      .replace('"github": "example"', '"github": "@example", // me')
      .replace('"community"', "“Community”");
    expect(await validateText(wrong, "--fix")).toMatchObject({ exitCode: 0, findings: [], saved: right });
  });

  test("does not guess", async () => {
    const vague = clean.replace('"MIT"', '"BSD"').replace('"version"', '"release"');
    expect(await validateText(vague, "--fix")).toMatchObject({ exitCode: 1, saved: vague });
  });

  test("takes a tag's synonym to the tag", async () => {
    const root = tempRegistry([manifestOf("notes", { tags: ["k8s", "Issue Tracking"] })]);
    expect((await validate(root, "--fix")).findings).toEqual([]);
    expect(JSON.parse(readFileSync(join(root, "registry/servers/notes/manifest.json"), "utf8")).tags).toEqual([
      "kubernetes",
      "issue-tracking",
    ]);
  });
});

describe("in a registry", () => {
  const pip = (name, pkg) => manifestOf(name, { install: { pip: pkg }, stdio: { command: "uvx", args: [pkg] } });

  test("a second name for a listed server is refused, alone or with the rest", async () => {
    const root = tempRegistry([pip("first", "Foo_Bar"), pip("second", "foo-bar")]);
    for (const args of [[], ["registry/servers/second"]]) {
      expect((await validate(root, ...args)).findings).toMatchObject([
        {
          code: "MANIFEST_DUPLICATE_SERVER",
          file: "registry/servers/second/manifest.json",
          what: expect.stringContaining('"first"'),
        },
      ]);
    }
  });

  test("a released entry stays the first, until it takes another's launch", async () => {
    const released = pip("released", "foo");
    const root = tempRegistry([released, pip("copy", "foo"), pip("other", "bar")], {
      "registry/history/released.json": { releases: [{ manifest: released }] },
    });
    expect((await validate(root, "registry/servers/released")).findings).toEqual([]);
    expect((await validate(root)).findings).toMatchObject([{ file: "registry/servers/copy/manifest.json" }]);
    writeFiles(root, { "registry/servers/released/manifest.json": pip("released", "bar") });
    expect(codesOf((await validate(root, "registry/servers/released")).findings)).toEqual([
      "MANIFEST_DUPLICATE_SERVER",
    ]);
  });

  test("folders that differ only in case collide", async () => {
    const root = tempRegistry([manifestOf("weather"), manifestOf("Weather")]);
    expect(codesOf((await validate(root)).findings)).toContain("MANIFEST_NAME_COLLISION");
  });

  test.each(["p1aywright", "playwright-mcp", "mcp-server-playwright", "playwrigth"])(
    "%s needs a maintainer's look",
    async (name) => {
      const root = tempRegistry([manifestOf("playwright"), manifestOf(name)]);
      expect(await validate(root, `registry/servers/${name}`)).toMatchObject({
        exitCode: 0,
        findings: [{ code: "MANIFEST_LOOKALIKE_NAME" }],
      });
    },
  );

  test("a link is refused unread, whether it is a file or the folder", async () => {
    const root = tempRegistry([manifestOf("notes")]);
    const outside = tempFolder({ "manifest.json": "private words" });
    symlinkSync(join(outside, "manifest.json"), join(root, "registry/servers/notes/README.md"));
    symlinkSync(outside, join(root, "registry/servers/linked"));
    const { findings } = await validate(root);
    expect(codesOf(findings)).toEqual(["MANIFEST_SYMBOLIC_LINK", "MANIFEST_SYMBOLIC_LINK"]);
  });

  test("a name must be its folder's, and a pack's servers must be listed", async () => {
    const root = tempRegistry([], {
      "registry/servers/note/manifest.json": manifestOf("notes"),
      "registry/packs.json": {
        packs: [{ name: "start", display_name: "Start", description: "First", servers: ["nope"] }],
      },
    });
    expect(codesOf((await validate(root)).findings)).toEqual(["MANIFEST_NAME_MISMATCH", "PACK_UNKNOWN_SERVER"]);
  });

  test.each([
    ["another version", { stdio: { command: "npx", args: ["@example/notes@2.0.0"] } }, {}, "MANIFEST_STALE_CONTRACT"],
    ["a future date", {}, { resolved_at: "2999-01-01T00:00:00Z" }, "LAUNCH_FUTURE_DATE"],
  ])("a contract with %s is refused", async (_, fields, pin, code) => {
    const root = tempRegistry([manifestOf("notes", fields)], {
      "registry/servers/notes/contract.json": contractOf("notes", pin),
    });
    expect(codesOf((await validate(root)).findings)).toEqual([code]);
  });

  test("outside one, a missing path and a missing registry say what to do", async () => {
    const cwd = tempFolder();
    expect(codesOf((await validate(cwd)).findings)).toEqual(["REGISTRY_NOT_FOUND"]);
    expect(codesOf((await validate(cwd, "nope.json")).findings)).toEqual(["FILE_UNREADABLE"]);
    expect((await hiveMcp(["validate", "--nope"], { cwd })).exitCode).toBe(2);
  });
});

describe.each(DATA_SETS)("the entries of $name", ({ isAbsent, servers }) => {
  test.skipIf(isAbsent)("at least 99% pass, and the rest repeat a server or set a loader's variable", async () => {
    const manifests = servers().map(({ manifest }) => manifest);
    const errors = (await validate(writeRegistry(tempFolder(), manifests))).findings.filter(
      ({ severity }) => severity === "error",
    );
    expect(new Set(errors.map(({ file }) => file)).size).toBeLessThanOrEqual(manifests.length / 100);
    expect(new Set(codesOf(errors))).toEqual(new Set(["MANIFEST_DUPLICATE_SERVER", "LAUNCH_UNSAFE_VARIABLE"]));
  });
});
