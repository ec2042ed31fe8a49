import { describe, expect, it } from "vitest";
import { eventually, open, shownText, texts, url } from "../built.ts";

const found = (page) => texts(page, ".results .title code");
const query = (page) => new URL(page.url()).search;

describe("search", () => {
  it("is focused by /, and shows the tool that matched, with a link to it", async () => {
    const page = await open("");
    await page.keyboard.press("/");
    await page.keyboard.type("send email");
    await eventually(() => texts(page, ".results .match code")).toEqual(["send_email"]);
    await page.locator(".match a").click();
    await page.waitForSelector("#tool-send_email[open]");
  });

  it("forgives a slip, and knows tool names, synonyms and Chinese", async () => {
    const page = await open("");
    const wanted = { tickest: "tickets", searchNotes: "notes", k8s: "clusters", 天气: "weather" };
    for (const [typed, name] of Object.entries(wanted)) {
      await page.fill("[name=q]", typed);
      await eventually(async () => (await found(page))[0]).toBe(name);
    }
  });

  it("applies each filter and the order from the address", async () => {
    const page = await open("browse/");
    const wanted = {
      "category=productivity": ["tickets", "notes"],
      "category=productivity&sort=name": ["notes", "tickets"],
      "category=productivity&credentials=none": ["notes"],
      "category=productivity&needs=key": ["tickets"],
      "category=productivity&needs=nothing": ["notes"],
      "tag=kubernetes": ["clusters"],
      "tier=verified&health=nonsense": ["tickets", "infected"],
      "transport=http": ["weather"],
      "health=drifted": ["hostile"],
      "runtime=remote&page=99": ["weather"],
    };
    for (const [parameters, names] of Object.entries(wanted)) {
      await page.goto(url(`browse/?${parameters}`));
      await eventually(() => found(page)).toEqual(names);
    }
  });

  it("keeps its state in the address, where a run of typing is one step back", async () => {
    const page = await open("browse/");
    await page.locator("[name=q]").pressSequentially("help desk");
    await page.getByLabel("Health").selectOption("passing");
    await eventually(() => found(page)).toEqual(["tickets"]);
    expect(query(page)).toBe("?q=help+desk&health=passing");

    await page.goBack();
    await eventually(() => found(page)).toEqual(["tickets", "old-tickets"]);
    expect(await page.getByLabel("Health").inputValue()).toBe("");
    await page.goBack();
    await eventually(() => page.locator(".idle").isVisible()).toBe(true);
    expect([query(page), await page.inputValue("[name=q]")]).toEqual(["", ""]);
  });

  it("pages its results, and clears its filters but not its words", async () => {
    const page = await open("browse/?q=warehouse&runtime=python");
    await page.locator(".results").getByRole("link", { name: "Next" }).click();
    await eventually(async () => (await found(page)).length).toBe(2);
    expect(query(page)).toBe("?q=warehouse&runtime=python&page=2");
    await page.getByRole("button", { name: "Clear filters" }).click();
    expect(query(page)).toBe("?q=warehouse");
  });

  it("shows a whole page of results once typing pauses, and keeps the focus on a card meanwhile", async () => {
    const page = await open("");
    await page.locator("[name=q]").pressSequentially("warehouse");
    await page.waitForSelector(".results .cards[aria-busy=false] .card");
    expect(await found(page)).toHaveLength(36);
    await page.keyboard.press("Space");
    await page.keyboard.press("ArrowDown");
    await page.waitForSelector(".results .cards[aria-busy=false]");
    expect([await found(page), await texts(page, ".card:has(:focus) .title code")]).toMatchObject([
      { length: 36 },
      ["store-1010"],
    ]);
  });

  it("goes from any page's header to a result by keyboard alone", async () => {
    const page = await open("status/");
    await page.keyboard.press("/");
    await page.keyboard.type("notes\n");
    await page.waitForSelector(".results .card");
    for (const key of ["/", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.waitForURL(url("servers/notes/"));
    expect(await shownText(page, "h1")).toBe("Notes");
  });

  it("says so when its data cannot be fetched, and recovers", async () => {
    const page = await open("skills/");
    await page.context().route("**/search.json", (route) => route.abort());
    await page.goto(url("?q=notes"));
    await eventually(() => shownText(page, "[role=status]")).toContain("could not be loaded");
    await page.context().unroute("**/search.json");
    await page.fill("[name=q]", "tickets");
    await eventually(() => found(page)).toContain("tickets");
  });

  it("searches for the words of a missing address", async () => {
    const page = await open("servers/tikets/");
    await eventually(async () => (await found(page))[0]).toBe("tickets");
  });
});

describe("what search says of its answer", () => {
  it("names a word that it changed, and one that it dropped", async () => {
    const page = await open("?q=tickest");
    await eventually(() => shownText(page, "[role=status]")).toContain('Showing results for "tickets".');
    await page.fill("[name=q]", "kubernetes wedding");
    await eventually(() => shownText(page, "[role=status]")).toContain('Searched without "wedding"');
  });

  it("says that nothing fits, and shows weaker matches apart", async () => {
    const page = await open("?q=kubernetes+giraffe+saxophone");
    await eventually(() => texts(page, ".results .related .title code")).toEqual(["clusters"]);
    expect(await shownText(page, ".results .nothing h3")).toBe("Nothing fits");
    expect(await page.locator(".results > .cards .card").count()).toBe(0);
  });
});

describe("the docs", () => {
  const links = (page) => page.locator("docs-search li a").evaluateAll((all) => all.map(({ href }) => href));

  it("are searched from a docs page, down to the section, and Back returns to the results", async () => {
    const page = await open("docs/hub/");
    await page.keyboard.press("/");
    await page.keyboard.type("make an entry findable");
    await eventually(async () => (await links(page))[0]).toBe(url("docs/search/#make-an-entry-findable"));
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    await page.waitForURL(url("docs/search/#make-an-entry-findable"));
    await page.goBack();
    await eventually(async () => (await links(page)).length).toBeGreaterThan(0);
  });

  it("offer the page that a mistyped address meant, and no servers", async () => {
    const page = await open("docs/instal/");
    await eventually(async () => (await links(page))[0]).toBe(url("docs/install/"));
    expect(await page.locator("catalog-search").count()).toBe(0);
  });

  it("have a table of contents on a phone", async () => {
    const page = await open("docs/search/");
    await page.setViewportSize({ width: 375, height: 667 });
    await page.locator(".contents summary").click();
    await page.locator(".contents").getByRole("link", { name: "Make an entry findable" }).click();
    expect(new URL(page.url()).hash).toBe("#make-an-entry-findable");
  });
});
