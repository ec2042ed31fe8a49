import { split } from "shlex";
import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { eventually, open, shownText, url } from "../built.ts";

const PATH = String.raw`C:\Users\me\My "old" Documents`;
/** A panel has one snippet, or the Unix one and then the Windows one. */
const snippetOf = (page, client, os = "unix") =>
  page
    .locator(`#install-${client} pre`)
    .nth(os === "unix" ? 0 : -1)
    .textContent();

describe("a server's Install section", () => {
  it("writes a setting into every client's snippet and link, quoted for each format", async () => {
    const page = await open("servers/tickets/");
    expect(await page.locator("#install input[name]").count(), "no field for the secret").toBe(1);
    await page.getByLabel("TICKETS_DOMAIN").fill(` ${PATH} `);
    await eventually(() => snippetOf(page, "hive")).toContain("--set");

    const argument = `--domain=${PATH}`;
    for (const os of ["unix", "windows"]) {
      expect(JSON.parse(await snippetOf(page, "claude-desktop", os)).mcpServers.tickets.args).toContain(argument);
      expect(parseToml(await snippetOf(page, "codex", os)).mcp_servers.tickets.args).toContain(argument);
    }
    expect(split(await snippetOf(page, "claude-code"))).toContain(argument);
    expect(await snippetOf(page, "claude-code", "windows")).toContain(`'${argument}'`);
    expect(split(await snippetOf(page, "hive"))).toContain(`TICKETS_DOMAIN=${PATH}`);

    const linkOf = (client) => page.locator(`#install-${client} a.button`).first().getAttribute("href");
    expect(JSON.parse(decodeURIComponent((await linkOf("vscode")).split("?")[1])).args).toContain(argument);
    expect(JSON.parse(atob(new URL(await linkOf("cursor")).searchParams.get("config"))).args).toContain(argument);

    await page.getByLabel("TICKETS_DOMAIN").fill("");
    expect(await snippetOf(page, "claude-desktop")).toContain("<TICKETS_DOMAIN>");
  });

  it("takes an optional setting in place of its default", async () => {
    const page = await open("servers/weather/");
    await page.getByText("1 optional setting").click();
    await page.getByLabel("REGION").fill("us");
    await eventually(() => snippetOf(page, "cursor")).toContain("https://weather.example.com/us/mcp");
  });

  it("warns when the chosen system is not one that the server supports", async () => {
    const page = await open("servers/old-tickets/");
    expect(await shownText(page, "#install .notice")).toMatch(/^Not for Linux\. .* supports only macOS\.$/);
    await page.getByLabel("Windows").check();
    expect(await shownText(page, "#install .notice")).toMatch(/^Not for Windows\./);
  });

  it("shows the snippet that the Windows box names, after Back too", async () => {
    const page = await open("servers/notes/");
    await page.getByRole("tab", { name: "Cursor" }).click();
    await page.getByLabel("Windows").check();
    await page.getByLabel("Windows").uncheck();
    await page.goto(url("servers/tickets/"));
    await page.getByLabel("Windows").check();
    await page.goBack();
    expect(await page.getByLabel("Windows").isChecked()).toBe(true);
    expect(await shownText(page, "#install pre")).toContain('"cmd"');
  });
});
