import fc from "fast-check";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { expect, test } from "vitest";
import { packageCommandOf } from "../../src/ecosystems/package-command.ts";
import { spansIn } from "../../src/formats/json-spans.ts";
import { eachString } from "../../src/formats/json-value.ts";
import { pinManifest } from "../../src/launch/pin.ts";
import { joinTemplate, splitTemplate } from "../../src/launch/placeholders.ts";
import { resolveLaunch } from "../../src/launch/resolve.ts";
import { checkManifestText } from "../../src/manifest/check.ts";
import { assertProperty } from "../support/property.ts";
import { contractOf, manifestOf } from "../support/registry.ts";

fc.configureGlobal({ seed: 2027, numRuns: 500 });

const awkward = fc
  .array(
    fc.oneof(
      fc.constantFrom("{A}", "{B}", "{port}", "{", "}", "$&", "$1", "?", "#", "&", "="),
      fc.string({ unit: "grapheme", maxLength: 3 }),
    ),
  )
  .map((parts) => parts.join(""));
const credentials = ["A", "B"].map((env_var) => ({ id: env_var, env_var, description: "A value" }));

test("a template survives being split and joined", () => {
  assertProperty(
    fc.property(awkward, (text) => {
      expect(joinTemplate(splitTemplate(text))).toBe(text);
    }),
  );
});

test("a value arrives whole, and is never read as a template", () => {
  const manifest = manifestOf("notes", { credentials, stdio: { command: "x", args: ["{A}", "--out={A}:{B}"] } });
  assertProperty(
    fc.property(awkward, awkward, (A, B) => {
      expect(resolveLaunch(manifest, { values: { A, B, UNDECLARED: "x" } }).process).toEqual({
        command: "x",
        args: [A, `--out=${A}:${B}`],
        env: { A, B },
      });
    }),
  );
});

test("a value in a URL stays inside its own parameter", () => {
  const manifest = manifestOf("notes", { credentials, http: { url: "https://example.com/mcp?a={A}&b={B}" } });
  assertProperty(
    fc.property(awkward, awkward, (a, b) => {
      const { searchParams } = new URL(resolveLaunch(manifest, { transport: "http", values: { A: a, B: b } }).url);
      expect(Object.fromEntries(searchParams)).toEqual({ a, b });
    }),
  );
});

test("an accepted npx command has only harmless flags before its package, and pins to it", () => {
  const harmless = ["-y", "--yes", "-q", "--ignore-scripts"];
  const word = fc.constantFrom(
    ...harmless,
    "@example/notes",
    "@example/notes",
    "other",
    "-p",
    "--package=other",
    "--registry",
    "-c",
    "--",
    "-",
    "./x",
    "x.tgz",
    "",
  );
  const pin = contractOf("notes").package;
  assertProperty(
    fc.property(fc.array(word, { maxLength: 5 }), (args) => {
      const manifest = manifestOf("notes", { stdio: { command: "npx", args } });
      if (checkManifestText(JSON.stringify(manifest), "manifest.json", { now: new Date() }).findings.length > 0) return;
      const at = args.indexOf("@example/notes");
      expect(args.find((arg) => !harmless.includes(arg))).toBe("@example/notes");
      const pinned = pinManifest(manifest, pin);
      expect(packageCommandOf(pinned.stdio)).toMatchObject({
        spec: { version: pin.version },
        serverArgs: args.slice(at + 1),
      });
      expect(pinManifest(pinned, pin)).toEqual(pinned);
    }),
    { reachedShare: 0.04 },
  );
});

test("any JSON in any field gives findings, never a crash", () => {
  const fields = [
    "name",
    "license",
    "transport",
    "install",
    "stdio",
    "http",
    "unix",
    "tools",
    "credentials",
    "tags",
    "triggers",
    "hive",
    "probe",
    "deprecated_by",
  ];
  const inner = fc.dictionary(
    fc.constantFrom("command", "args", "env", "url", "npm", "default", "supported", "env_var", "min_version"),
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constant("npx")),
  );
  assertProperty(
    fc.property(
      fc.dictionary(fc.constantFrom(...fields), fc.oneof(fc.jsonValue({ maxDepth: 2 }), inner, fc.array(inner))),
      (changes) => {
        const { manifest, findings } = checkManifestText(
          JSON.stringify(manifestOf("notes", changes)),
          "manifest.json",
          { now: new Date(), taxonomy: { categories: {} } },
        );
        expect(manifest ?? findings[0]).toBeDefined();
      },
    ),
  );
});

test("a finding's place is where a JSON parser finds its value", () => {
  assertProperty(
    fc.property(fc.jsonValue(), fc.nat(2), (value, indent) => {
      const text = JSON.stringify({ before: [value, {}], value, after: '": {' }, null, indent);
      const paths = [];
      eachString(JSON.parse(text), (_, path) => paths.push([...path]));
      const spanOf = spansIn(text, paths);
      for (const path of paths) expect(findNodeAtLocation(parseTree(text), path)).toMatchObject(spanOf(path));
    }),
  );
});

test("braces that mean nothing to a stdio server of the user's own stay as they are", () => {
  const args = ["{port}", "{socket_path}", "{date}"];
  expect(resolveLaunch(manifestOf("own", { stdio: { command: "x", args } })).process.args).toEqual(args);
});
