import { describe, expect, it } from "vitest";
import { eventually, open, texts, url } from "../built.ts";

const compared = (page) => texts(page, ".comparison thead small");
const row = (page, label) => page.locator(`.comparison tr:has(th:has(:text-is("${label}"))) td`).allInnerTexts();

describe("the comparison", () => {
  it("is offered on a server's page, with the servers that do the same job", async () => {
    const page = await open("servers/store-1010/");
    expect(await page.locator(".alternatives a").count()).toBe(3);
    await page.getByRole("link", { name: "Compare" }).click();
    await eventually(() => compared(page)).toEqual(["store-1010", "store-1111", "store-1212", "store-1313"]);
    await page.goto(url("servers/clusters/"));
    expect(await page.locator(".alternatives").count()).toBe(0);
  });

  it("sets health, needs, tools, cost and upkeep side by side", async () => {
    const page = await open("compare/?servers=tickets,old-tickets,recalled,gone");
    await eventually(() => compared(page)).toEqual(["tickets", "old-tickets", "recalled", "Not in the registry"]);
    const cells = async (label) => (await row(page, label)).join(" | ");
    expect(await cells("Health")).toMatch(/^Passing.*\| Unchecked.*\| Withdrawn.*\| –$/s);
    expect(await cells("What it needs")).toMatch(/^Needs a key\s+TICKETS_TOKEN.*\| Needs nothing \| – \| –$/s);
    expect(await cells("Tools")).toMatch(/^4 tools/);
    expect(await cells("Token cost")).toMatch(/^\d+ tokens.*\| Not measured/s);
    expect(await cells("Upkeep")).toMatch(/2 releases, 1 breaking.*\| Deprecated\s+Use tickets instead/s);
  });

  it("keeps the choice in the address, as servers are added and removed and after Back", async () => {
    const page = await open("compare/?servers=tickets,notes");
    await page.getByLabel("Find a server to add").fill("clusters");
    await page.getByRole("button", { name: "Add clusters" }).click();
    await eventually(() => compared(page)).toEqual(["tickets", "notes", "clusters"]);
    await page.getByRole("button", { name: "Remove clusters" }).dblclick();
    expect(page.url()).toBe(url("compare/?servers=tickets,notes"));
    await page.goBack();
    await eventually(() => compared(page)).toEqual(["tickets", "notes", "clusters"]);
  });

  it("shows two servers at once on a phone", async () => {
    const page = await open("compare/?servers=tickets,notes");
    await eventually(() => compared(page)).toEqual(["tickets", "notes"]);
    await page.setViewportSize({ width: 360, height: 740 });
    expect(await page.locator(".comparison").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  });
});
