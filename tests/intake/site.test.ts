import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hiveMcp } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { unclaimedFields } from "./support.ts";

test("the site counts the refusals by reason, shows each as text, and offers an unclaimed entry to its owner", async () => {
  const at = "2026-01-02T03:04:05Z";
  const refusal = (code, reason) => ({ release: "1", at, code, reason, fix: "Add a `placeholder`." });
  const crashes = Array.from({ length: 201 }, (_, n) => [
    `io.github.maker/s${n}`,
    refusal("PROBE_EXITED", "It exited"),
  ]);
  const refused = { ...Object.fromEntries(crashes), "com.acme/bad": refusal("INTAKE_BAD_RECORD", "<img src=x>") };
  const root = tempRegistry(
    [manifestOf("notes", unclaimedFields("https://a.example", "com.acme/notes", ["provenance"]))],
    {
      "registry/intake.json": {
        format_version: 1,
        sources: { "https://a.example": { refused, proposed: {}, unreachable_since: {} } },
      },
    },
  );
  const out = tempFolder();
  expect(await hiveMcp(["registry", "build", "--out", out], { cwd: root })).toMatchObject({ exitCode: 0 });
  const page = (path) => readFileSync(join(out, path, "index.html"), "utf8");

  expect(page("intake")).toMatch(/Refused<b>202<\/b>/);
  expect(page("intake")).toMatch(/PROBE_EXITED<\/small>\s*<\/td>\s*<td[^>]*>201</);
  expect(page("intake")).toContain("&lt;img src=x&gt;");
  expect(page("intake/2")).toContain("io.github.maker/s99");
  expect(page("status")).toContain('intake/"');
  expect(page("servers/notes")).toMatch(/claim this entry.*the package has provenance/s);
}, 180_000);
