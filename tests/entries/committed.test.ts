import { describe, expect, it } from "vitest";
import { buildIndex } from "../../src/catalog/index.ts";
import { loadCatalog } from "../../src/catalog/load.ts";
import { isError } from "../../src/findings/finding.ts";
import { needsOf } from "../../src/launch/needs.ts";
import { validateEntries } from "../../src/manifest/validate.node.ts";

const now = new Date();

describe("the committed registry", () => {
  it("validates, packs included", () => {
    expect(validateEntries({ root: ".", now }).findings.filter(isError)).toEqual([]);
  });

  it("has at least 60 entries that passed with the launch that is published", () => {
    const { servers } = buildIndex(loadCatalog(".", now));
    expect(Object.values(servers).filter(({ health }) => health.state === "passing").length).toBeGreaterThanOrEqual(60);
  });

  it("has only servers that have passed in its packs", () => {
    const { servers } = buildIndex(loadCatalog(".", now));
    const packed = validateEntries({ root: ".", now }).packs.flatMap((pack) => pack.servers);
    expect(packed.filter((name) => !servers[name].last_validated_at)).toEqual([]);
  });

  it("says what each server needs from its user", () => {
    const { servers } = buildIndex(loadCatalog(".", now));
    const expected = {
      nothing: ["sequential-thinking", "context7", "playwright", "deepwiki"],
      setting: ["filesystem", "memory"],
      key: ["jira", "github-hosted", "mongodb"],
      "sign-in": ["azure", "azure-devops", "netlify", "microsoft-365", "kubernetes", "linear"],
    };
    for (const [need, names] of Object.entries(expected))
      expect(names.filter((name) => needsOf(servers[name]).kind !== need)).toEqual([]);
  });

  it("marks every server with a tool that runs code as security-sensitive", () => {
    const { servers } = buildIndex(loadCatalog(".", now));
    const runsCode = ({ name }) => /evaluate|run_code|(^|_)exec/.test(name);
    const running = Object.values(servers).filter(({ tools }) => tools.some(runsCode));
    expect(running.map(({ name }) => name)).toEqual(expect.arrayContaining(["playwright", "chrome-devtools"]));
    expect(running.filter(({ security_sensitive }) => !security_sensitive)).toEqual([]);
  });

  it("has no retired server in a pack", () => {
    const { entries, packs } = validateEntries({ root: ".", now });
    const retired = entries
      .filter(({ manifest }) => manifest.deprecated || manifest.withdrawn)
      .map(({ manifest }) => manifest.name);
    expect(packs.flatMap(({ servers }) => servers).filter((name) => retired.includes(name))).toEqual([]);
  });
});
