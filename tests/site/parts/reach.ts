import { describe, expect, it } from "vitest";
import { built, eventually, open, shownText, texts, url } from "../built.ts";
import { HOSTILE } from "../fixture.ts";

const row = (page, label) => shownText(page, `#reach dt:text-is("${label}") + dd`);

describe("what a server can reach", () => {
  it("keeps declared, blocked and observed apart, and says where it is not confined", async () => {
    const page = await open("servers/tickets/");
    expect(await row(page, "Confinement")).toMatch(
      /^Confined on Linux.*Not confined.*snippet.*Hive.*macOS or Windows/s,
    );
    expect(await row(page, "Declared hosts")).toBe("{TICKETS_DOMAIN}\n*.tickets.example.com");
    expect(await row(page, "Declared files")).toMatch(/^project\n~\/\.tickets/);
    expect(await row(page, "Blocked")).toMatch(/^\*\.errors\.example\.net/);
    expect(await row(page, "Observed")).toMatch(
      /^As it starts\nin\.errors\.example\.net blocked\nIn calls\napi\.tickets\.example\.com\n.*cannot see files/s,
    );
  });

  it.each([
    ["clusters", /Not confined\s+It declares no permissions.*Observed\s+In calls\s+k8s\.example\.com/s],
    ["store-1010", /Not confined.*Not observed/s],
    ["weather", /Not confined\s+It runs on someone else's machine.*goes to\s+weather\.example\.com/s],
    ["notes", /None: it needs no network.*None of yours/s],
  ])("is said plainly of %s", async (name, words) => {
    expect(await shownText(await open(`servers/${name}/`), "#reach")).toMatch(words);
  });

  it("marks a release that widens it, on the page and in the feed", async () => {
    const page = await open("servers/tickets/");
    expect(await shownText(page, "#releases")).toMatch(/Wider permissions.*can now reach ~\/\.tickets/s);
    expect(built("feed.xml")).toMatch(/Tickets 1\.0\.0: .*wider permissions.*~\/\.tickets` \(wider permissions\)/s);
  });

  it("is compared, and search keeps only the servers that need no network", async () => {
    const page = await open("compare/?servers=tickets,notes,weather,clusters");
    const cells = page.locator('.comparison tr:has(th:has(:text-is("Where your data goes"))) td');
    await eventually(async () => (await cells.allInnerTexts()).join(" | ")).toMatch(
      /^2 hosts.*Blocked: \*\.errors.*\| No network.*\| Remote\s+To weather\.example\.com \| Not confined\s+Observed: k8s/s,
    );
    await page.goto(url("browse/"));
    await page.getByLabel("Network").selectOption("Needs no network");
    await eventually(() => texts(page, ".results h3 a")).toEqual(["Notes"]);
  });
});

describe("a server's examples", () => {
  it("are shown with their own results, and never with that of an earlier call", async () => {
    const page = await open("servers/tickets/");
    expect(await page.locator("#examples li").allInnerTexts()).toEqual([
      expect.stringMatching(/^create_issue \{"title":"The printer is on fire"\}\s+\{\n {2}"id": 1/),
      expect.stringMatching(/^search \{\}\s+No result has been recorded yet/),
    ]);
  });

  it("stay text, and say when they are from an earlier run", async () => {
    const page = await open("servers/hostile/");
    expect([await texts(page, "#examples pre"), await page.evaluate("window.pwned")]).toEqual([[HOSTILE], undefined]);
    expect(await shownText(page, "#examples")).toContain("from an earlier run");
  });
});
