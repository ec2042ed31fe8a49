import { describe, expect, it } from "vitest";
import { open, shownText, texts, url } from "../built.ts";

describe("the other pages", () => {
  it("shows what is new and changed, and popular and trending servers only from download counts", async () => {
    const page = await open("");
    const column = (heading) =>
      page.locator(".highlights section", { hasText: heading }).locator("li div").allInnerTexts();
    expect((await column("New"))[0]).toBe("Notes\n30 Jun 2025");
    expect(await column("Recently changed")).toContain(
      "Tickets\n3 tools added, 1 removed, 1 changed and wider permissions",
    );
    expect(await column("Popular")).toEqual(["Tickets\n1.5k downloads a week"]);
    expect(await column("Trending")).toEqual(["Tickets\nDownloads up 50% in a week"]);
  });

  it.each([
    ["categories/databases/", 39],
    ["tags/sql/", 38],
  ])("pages %s, with each server once", async (path, count) => {
    const page = await open(path);
    const first = await texts(page, ".title code");
    await page.getByRole("link", { name: "Next" }).click();
    await page.waitForURL(url(`${path}2/`));
    const all = [...first, ...(await texts(page, ".title code"))];
    expect([all.length, new Set(all).size]).toEqual([count, count]);
  });

  it("gives pass rates at 30, 60 and 90 days, with trouble first and no rate for what was never checked", async () => {
    const page = await open("status/");
    const rates = (name) =>
      page.locator("tr", { has: page.getByRole("link", { name, exact: true }) }).locator(".align-right");
    expect((await texts(page, ".rates a")).slice(0, 2)).toEqual(["clusters", "hostile"]);
    expect(await rates("tickets").allTextContents()).toEqual(["100%", "83%", "88%"]);
    expect(await rates("weather").allTextContents()).toEqual(["–", "–", "–"]);
  });

  it("says why a server is unchecked, lists it before those that pass, and links each tile to its rows", async () => {
    const page = await open("status/");
    expect((await texts(page, ".rates a")).slice(-2)).toEqual(["notes", "tickets"]);
    await page.locator(".states a", { hasText: "Unchecked" }).click();
    expect(await shownText(page, "tr:target th")).toBe("infected\nIt is reported as malware (MAL-2025-1).");
    expect(await page.locator(".states a").count()).toBe(4);
    await page.setViewportSize({ width: 375, height: 700 });
    expect((await page.locator(".rates tbody small").first().boundingBox()).width).toBeGreaterThan(280);
  });

  it("lists a skill, finds it, and shows its instructions and inputs", async () => {
    const page = await open("skills/");
    expect(await texts(page, ".card h3")).toEqual(["word-count"]);
    await page.goto(url("?q=syllables"));
    await page.locator(".results").getByRole("link", { name: "word-count" }).click();
    await page.waitForURL(url("skills/word-count/"));
    expect(await shownText(page, ".sections")).toMatch(
      /hive-mcp skill install word-count.*Pass the whole poem.*Inputs.*poem\s+required/s,
    );
  });
});
