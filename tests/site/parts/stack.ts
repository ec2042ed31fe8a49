import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { built, eventually, open, shownText, texts, url } from "../built.ts";

const query = (page) => new URL(page.url()).search;
const tokensOf = (name) => JSON.parse(built(`api/servers/${name}.json`)).contract.tokens;

describe("the stack builder", () => {
  it("starts from a pack, and totals its tools, tokens, collisions and credentials", async () => {
    const page = await open("");
    await page.getByRole("link", { name: "Help desk" }).click();
    await page.waitForSelector(".totals");
    const tokens = tokensOf("tickets").total + tokensOf("notes").total - tokensOf("notes").tools.search;
    expect(await texts(page, ".totals dd")).toEqual(["2", "5", String(tokens), "1", "2"]);
    expect(await texts(page, "#credentials dt")).toEqual(["TICKETS_TOKEN", "TICKETS_DOMAIN"]);
  });

  it("says which tool wins, and lets the order change that", async () => {
    const page = await open("stack/?servers=tickets,notes");
    const collision = () => texts(page, "#collisions tbody :is(th, td)");
    await eventually(collision).toEqual(["search", "tickets", "notes"]);
    await page.getByRole("button", { name: "Move notes up" }).click();
    await eventually(collision).toEqual(["search", "notes", "tickets"]);
    expect(query(page)).toBe("?servers=notes,tickets");
    await page.goBack();
    await eventually(collision).toEqual(["search", "tickets", "notes"]);
  });

  it("adds by search or from a server's page, and removes", async () => {
    const page = await open("stack/");
    await page.getByLabel("Find a server to add").fill("notes");
    await page.keyboard.press("Enter");
    await eventually(() => query(page)).toBe("?servers=notes");
    await page.goto(url("servers/tickets/"));
    await page.getByRole("link", { name: "Add to stack" }).click();
    await eventually(() => query(page)).toBe("?servers=notes,tickets");
    await page.getByRole("button", { name: "Remove notes" }).click();
    await eventually(() => texts(page, ".members a")).toEqual(["Tickets"]);
  });

  it("gives one config for the client in the address, and an mcp_registry.json", async () => {
    const page = await open("stack/?servers=weather,notes&client=cursor");
    expect(Object.keys(JSON.parse(await shownText(page, "#config pre")).mcpServers)).toEqual(["weather", "notes"]);
    await page.getByRole("tab", { name: "Codex" }).click();
    expect(query(page)).toContain("client=codex");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Download mcp_registry.json").click(),
    ]);
    expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual({ include: ["weather", "notes"] });
  });

  it("leaves out what is unknown or withdrawn, and says what it could not measure", async () => {
    const page = await open("stack/?servers=gone,../names,recalled,weather,weather");
    await page.waitForSelector(".totals");
    expect(await texts(page, ".members .caution")).toEqual([
      "Not in the registry, and left out",
      "Not in the registry, and left out",
      "Withdrawn, and left out",
      "Unchecked",
    ]);
    expect(JSON.parse(await shownText(page, "#agent pre"))).toEqual({ include: ["weather"] });
    expect(await shownText(page, ".report")).toContain("That leaves out weather");
  });
});
