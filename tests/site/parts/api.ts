import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sitemapFiles } from "../../../src/catalog/site/sitemap.ts";
import { validate as validateContract } from "../../../src/formats/generated/contract.ts";
import { validate as validateHistory } from "../../../src/formats/generated/history.ts";
import { hiveMcp } from "../../support/cli.ts";
import { readJson, tempFolder } from "../../support/folders.ts";
import { BASE, built, builtPages, open, root, SITE_URL, url } from "../built.ts";
import { HOSTILE, LAST_RUN } from "../fixture.ts";

/** Reads XML as a browser does, and gives the text of each match, with HTML decoded where the element holds it. */
async function xmlTexts(path, selectors) {
  const page = await open("skills/");
  return page.evaluate(
    ([xml, selectors]) => {
      const parse = (text, type) => new DOMParser().parseFromString(text, type);
      const document = parse(xml, "application/xml");
      const text = (node) =>
        node.getAttribute("type") === "html" ? parse(node.textContent, "text/html").body.textContent : node.textContent;
      return ["parsererror", ...selectors].map((selector) => [...document.querySelectorAll(selector)].map(text));
    },
    [built(path), selectors],
  );
}

describe("the files for programs", () => {
  it("has the same index as `registry index` writes", async () => {
    await hiveMcp(["registry", "index"], { cwd: root });
    expect(built("registry_index.json")).toBe(readFileSync(join(root, "registry_index.json"), "utf8"));
  });

  it("has each server's entry, contract and releases in one file", () => {
    const { entry, contract, history } = JSON.parse(built("api/servers/tickets.json"));
    expect(entry).toEqual(JSON.parse(built("registry_index.json")).servers.tickets);
    expect(contract).toEqual(readJson(root, "registry/servers/tickets/contract.json"));
    expect(history.releases.map(({ version }) => version)).toEqual(["0.9.0", "1.0.0"]);
    expect([validateContract(contract), validateHistory(history)]).toEqual([true, true]);
    expect(Object.keys(JSON.parse(built("api/servers/weather.json")))).toEqual(["entry", "manifest"]);
  });

  it("serves as the index of the command, which installs a skill from it", async () => {
    const env = { HIVE_HOME: tempFolder() };
    const { exitCode, stderr } = await hiveMcp(
      ["skill", "install", "word-count", "--index", url("registry_index.json")],
      { env },
    );
    expect(exitCode, stderr).toBe(0);
    expect(readdirSync(env.HIVE_HOME, { recursive: true }).join()).toContain("word-count/scripts/main.mjs");
  });

  it("has the schemas", () => {
    expect(built("schema/manifest.schema.json")).toBe(readFileSync("schema/manifest.schema.json", "utf8"));
  });

  it.each([
    ["tickets", "passing"],
    ["clusters", "failing"],
    ["hostile", "drifted"],
    ["weather", "unchecked"],
    ["recalled", "withdrawn"],
    ["infected", "withdrawn"],
  ])("has a badge that says %s is %s", (name, state) => {
    expect(built(`badges/${name}.svg`)).toContain(`<title>hive mcp: ${state}</title>`);
  });

  it("has a feed of new entries and tool changes, newest first, in which hostile text stays text", async () => {
    const selectors = ["feed > updated", "entry > title", "entry > summary"];
    const [errors, [updated], titles, summaries] = await xmlTexts("feed.xml", selectors);
    expect(errors).toEqual([]);
    expect(Date.parse(updated)).toBe(Date.parse(LAST_RUN));
    expect(titles[0]).toBe("New: Notes");
    expect(titles).toContain("Tickets 1.0.0: 3 tools added, 1 removed, 1 changed and wider permissions (breaking)");
    expect(summaries).toContain(HOSTILE);
    expect(summaries.join()).toContain(`${HOSTILE}\\u{7}: tool removed`);
  });

  it("has a sitemap of every page but the 404", async () => {
    const [errors, addresses] = await xmlTexts("sitemap.xml", ["loc"]);
    const pages = builtPages().filter((path) => path !== "404.html");
    expect(errors).toEqual([]);
    expect(addresses).toEqual(pages.map((path) => SITE_URL + path.replace("index.html", "")).sort());
  });

  it("splits a sitemap of more than 50,000 pages", () => {
    const pages = Array.from({ length: 50_001 }, (_, index) => `${index}/`);
    const counts = sitemapFiles(pages, SITE_URL).map(([path, text]) => [path, text.split("<loc>").length - 1]);
    expect(Object.fromEntries(counts)).toEqual({ "sitemap.xml": 2, "sitemap-1.xml": 50_000, "sitemap-2.xml": 1 });
  });

  it("has an llms.txt with a line for each server, in which no description opens a link or a tag", () => {
    const text = built("llms.txt");
    expect(text).toContain(`- [tickets](${SITE_URL}api/servers/tickets.json): (passing) Find, open and update`);
    expect(text).not.toMatch(/(?<!\\)(<|\[a\])/);
  });

  it("is served as a static host would, and never from outside its folder", async () => {
    const get = (path) => fetch(new URL(path, url()), { redirect: "manual" });
    expect((await get("/")).headers.get("location")).toBe(BASE);
    expect((await get("stack?servers=a")).headers.get("location")).toBe(`${BASE}stack/?servers=a`);
    for (const path of ["nothing/", "..%2Fregistry%2Ftaxonomy.json", "%E0%A4%A", "index.html/x", "/elsewhere/"]) {
      expect((await get(path)).status, path).toBe(404);
    }
  });
});
