import { readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { built, eventually, open, SITE_URL, shownText, texts, url } from "../built.ts";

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

  it("lets a visitor tick tools off, lowers the totals, and gives the project's file", async () => {
    const page = await open("stack/?servers=tickets,notes");
    await page.locator('[data-server="tickets"] summary').click();
    const totals = async () => (await texts(page, ".totals dd")).slice(1, 4).map((text) => +text.replace(",", ""));
    const [tools, tokens] = await totals();
    const box = page.getByRole("checkbox", { name: "delete_issue" });
    await box.uncheck();
    expect(await totals()).toEqual([tools - 1, tokens - tokensOf("tickets").tools.delete_issue, 1]);
    expect(await page.evaluate("document.activeElement.value")).toBe("delete_issue");
    expect(query(page)).toBe("?servers=tickets,notes&deny.tickets=delete_issue");
    expect(await page.locator("#config, #agent").count()).toBe(0);

    await page.reload();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByText("Download the project's file").click(),
    ]);
    expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual({
      index: `${SITE_URL}registry_index.json`,
      servers: { tickets: { deny: ["delete_issue"] }, notes: {} },
    });

    await page.locator('[data-server="tickets"] summary').click();
    const servers = async () => JSON.parse(await shownText(page, "#project pre")).servers;
    await page.getByRole("button", { name: "Read-only" }).click();
    expect((await servers()).tickets).toEqual({ read_only: true });
    expect(await texts(page, '[data-server="tickets"] :checked + code')).toEqual(["search"]);
    await page.getByRole("button", { name: "None" }).click();
    await page.goto(url("stack/"));
    await eventually(servers).toEqual({ tickets: { allow: [] }, notes: {} });
    expect((await totals())[2]).toBe(0);
    await page.getByRole("button", { name: "Remove tickets" }).click();
    await eventually(() => query(page)).toBe("?servers=notes");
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

  it("flags sensitive and deprecated servers, and leaves out malware", async () => {
    const page = await open("stack/?servers=tickets,old-tickets,infected");
    await eventually(() => texts(page, ".members .caution")).toEqual([
      "Security sensitive",
      "Deprecated: use tickets",
      "Unchecked",
      "Withdrawn, and left out",
    ]);
  });

  it("removes one server for a double click", async () => {
    const page = await open("stack/?servers=weather,tickets,notes,old-tickets");
    await page.getByRole("button", { name: "Remove tickets" }).dblclick({ delay: 100 });
    expect(query(page)).toBe("?servers=weather,notes,old-tickets");
  });

  it("keeps the visitor's own stack while a link shows another", async () => {
    const page = await open("stack/?servers=notes");
    await page.waitForSelector(".totals");
    await page.goto(url("stack/?servers=tickets,weather"));
    await page.getByRole("button", { name: "Remove weather" }).click();
    await page.getByRole("button", { name: "Back to mine" }).click();
    await eventually(() => query(page)).toBe("?servers=notes");

    await page.goto(url("stack/?servers=weather"));
    await page.getByRole("button", { name: "Replace mine with this" }).click();
    await page.goto(url("stack/"));
    await eventually(() => query(page)).toBe("?servers=weather");
  });

  it("shows the rest while one server's file does not arrive", async () => {
    const page = await open("stack/");
    const held = new Promise((resolve) => page.route("**/api/servers/tickets.json", resolve));
    onTestFinished(() => page.unrouteAll());
    await page.goto(url("stack/?servers=tickets,notes"));
    await eventually(() => texts(page, ".members a")).toEqual(["Notes"]);
    expect(await texts(page, ".members .caution")).toEqual(["Still loading, and left out until it has"]);
    await (await held).continue();
    await eventually(() => texts(page, ".members a")).toEqual(["Tickets", "Notes"]);
  });
});
