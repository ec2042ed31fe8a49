import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { axeViolations } from "../../support/browser.ts";
import { BASE, built, builtPages, eventually, open, out, SITE_URL, shownText, takeFaults, texts } from "../built.ts";
import { HOSTILE } from "../fixture.ts";

/** One of each kind, with what shows that its scripts have finished. */
const PAGES = [
  ["", ".packs"],
  ["browse/?q=status&category=databases", ".results .card"],
  ["servers/tickets/#tool-create_issue", ".tool[open]"],
  ["servers/hostile/", "[role=tab]"],
  ["servers/recalled/", ".notice"],
  ["stack/?servers=tickets,notes,hostile,weather,gone", "[role=tab]"],
  ["compare/?servers=tickets,hostile,weather,recalled,gone", ".comparison a[href*=recalled]"],
  ["submit/", ".verdict"],
  ["status/", ".rates"],
  ["categories/", ".topics"],
  ["skills/word-count/", ".parameters"],
  ["docs/api/", ".prose"],
  ["no/such/xqzvw/", ".nothing"],
];

describe("every page", () => {
  it.each(PAGES)(
    "/%s has no axe violation in either theme, fits a phone, and runs no stranger's text",
    async (path, ready) => {
      const page = await open(path, { colorScheme: "light" });
      await page.waitForSelector(ready);
      await page.evaluate(() => {
        for (const details of document.querySelectorAll("details")) details.open = true;
      });
      expect(await axeViolations(page)).toEqual([]);

      await page.emulateMedia({ colorScheme: "dark" });
      await page.setViewportSize({ width: 360, height: 740 });
      expect(await axeViolations(page)).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
      expect((await page.locator(".top nav").boundingBox()).height, "the menu is one line").toBeLessThan(50);
      expect(await page.locator("[onerror], [onclick], [href^='javascript:'], img[src=x]").count()).toBe(0);
    },
  );

  it("links only to what exists, under the base path", () => {
    const broken = builtPages().flatMap((path) =>
      [...built(path).matchAll(/ (?:href|src|action)="([^"]*)"/g)].flatMap(([, link]) => {
        const { origin, pathname } = new URL(link, SITE_URL + path);
        if (!SITE_URL.startsWith(`${origin}/`)) return [];
        const file = join(out, pathname.slice(BASE.length), pathname.endsWith("/") ? "index.html" : "");
        return pathname.startsWith(BASE) && existsSync(file) ? [] : link;
      }),
    );
    expect([...new Set(broken)]).toEqual([]);
  });

  it("has each page of docs/, whose links lead to a heading or a repository file that exists", () => {
    const names = readdirSync("docs").flatMap((file) => /^(.+)\.md$/.exec(file)?.[1] ?? []);
    const broken = [...names, "contributing"].flatMap((name) => {
      const path = `docs/${name}/`;
      expect(built("docs/index.html")).toContain(`href="${BASE}${path}"`);
      const [article] = /<article>.*<\/article>/s.exec(built(`${path}index.html`));
      return [...article.matchAll(/<a href="([^"]*)"/g)].flatMap(([, link]) => {
        const { href, pathname, hash } = new URL(link, SITE_URL + path);
        const [, file] = /\/hive-mcp-registry\/blob\/main\/(.*)/.exec(pathname) ?? [];
        if (file) return existsSync(file) ? [] : `${name}: ${link}`;
        if (!href.startsWith(SITE_URL) || !hash) return [];
        const page = built(`${pathname.slice(BASE.length)}index.html`);
        return page.includes(`id="${hash.slice(1)}"`) ? [] : `${name}: ${link}`;
      });
    });
    expect(broken).toEqual([]);
  });

  it("leads from a server to the README's line that installs the command", async () => {
    const page = await open("servers/notes/");
    await page.locator("#install").getByRole("link", { name: "get the command" }).click();
    const line = await shownText(page, "#command pre");
    expect(line).toMatch(/^npm install --global/);
    expect(readFileSync("README.md", "utf8")).toContain(line);
  });

  it("names its own address as canonical", () => {
    expect(built("servers/notes/index.html")).toContain(`<link rel="canonical" href="${SITE_URL}servers/notes/">`);
  });

  it("has a policy under which markup that slipped in could run nothing", async () => {
    const page = await open("skills/");
    await expect(page.addScriptTag({ content: "window.pwned = 1" })).rejects.toThrow("Content Security Policy");
    expect(await page.evaluate("window.pwned")).toBeUndefined();
    expect(takeFaults()).toHaveLength(1);
  });

  it("keeps hostile text as text, in JSON-LD and in a README too", async () => {
    const page = await open("servers/hostile/");
    for (const place of [
      ".pitch",
      ".reason",
      ".output",
      ".tool .told",
      ".parameters p",
      ".notes",
      "#trust",
      ".word-diff",
    ]) {
      expect((await texts(page, place)).join(), place).toContain(HOSTILE);
    }
    const [data] = await texts(page, "script[type='application/ld+json']");
    expect(JSON.parse(data).description).toContain(HOSTILE);
    expect(await page.locator("#readme :is(img, script)").count()).toBe(0);
    expect(await page.locator("#readme a").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
      "https://tracker.example.com/p.png",
      "https://github.com/acme/registry/blob/main/registry/servers/hostile/README.md",
      "https://github.com/acme/registry/blob/main/registry/servers/hostile/notes.md",
    ]);
  });

  it("follows the system's theme until the reader picks one, and then remembers it", async () => {
    const page = await open("skills/", { colorScheme: "dark" });
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const dark = await background();
    await page.getByRole("button", { name: "Dark theme", pressed: true }).click();
    await page.reload();
    expect(await background()).not.toBe(dark);
    await eventually(() => page.getByRole("button", { name: "Dark theme", pressed: false }).count()).toBe(1);
  });

  it("can be read with JavaScript off, from the list to a snippet and a tool's parameters", async () => {
    const page = await open("browse/", { javaScriptEnabled: false });
    expect(await page.locator("input, button, select").filter({ visible: true }).count()).toBe(0);
    await page.getByRole("link", { name: "Tickets", exact: true }).click();
    await page.waitForLoadState();
    expect(await page.locator("[data-client] h3").filter({ visible: true }).count()).toBe(10);
    expect(await page.locator("#install-zed pre").filter({ visible: true }).count()).toBe(2);
    expect(await page.locator("#install-hive pre").count(), "one text for both systems").toBe(1);
    await page.locator("#tool-create_issue summary").click();
    expect(await page.locator("#tool-create_issue").getByText("The issue's title").isVisible()).toBe(true);
  });
});
