import { describe, expect, it } from "vitest";
import { CLIENT_IDS, clientLabel } from "../../../src/clients/clients.ts";
import { buildSnippet } from "../../../src/clients/snippet.ts";
import { built, eventually, open, SITE_URL, shownText, texts, url } from "../built.ts";
import { DEEP_PATH, HOSTILE } from "../fixture.ts";

const entryOf = (name) => JSON.parse(built("registry_index.json")).servers[name];
const tab = (page, name) => page.getByRole("tab", { name, exact: true });

describe("a server's page", () => {
  it("answers in order: install, health, examples, reach, trust, tools, releases, readme and related servers", async () => {
    const page = await open("servers/tickets/");
    expect((await texts(page, "h2")).join()).toBe(
      "Install,Health,Examples,What it can reach,Trust,Tools,Releases,Readme,Related servers",
    );
    expect(await shownText(page, "#health")).toMatch(/Passing.*Last validated\s+30 Jun 2025 \([\d,]+ days ago\)/s);
    expect(await page.getAttribute(".strip", "aria-label")).toBe(
      "The last 90 days: passing on 80 days, drifted on 1 day and failing on 9 days",
    );
    expect(await shownText(page, "#trust")).toMatch(
      /Verified.*@example.*MIT.*@example\/tickets@2\.3\.4.*sha512-A+==.*names this repository.*GHSA-aaaa.*No lint findings.*Security sensitive.*Untrusted output/s,
    );
    expect(await shownText(page, "#releases")).toMatch(
      /1\.0\.0\s+Breaking.*Breaks callers close_issue.*to the reporter.*0\.9\.0/s,
    );
    expect(await texts(page, "#readme :is(h3, strong)")).toEqual(["Setting up", "token"]);
    expect(await texts(page, "#related h3")).toEqual(["Notes"]);
    expect(await page.getByRole("link", { name: "Edit this entry" }).getAttribute("href")).toBe(
      "https://github.com/acme/registry/edit/main/registry/servers/tickets/manifest.json",
    );
  });

  it("says why a server fails, and what its tools' lint found", async () => {
    const page = await open("servers/clusters/");
    expect(await shownText(page, "#health")).toMatch(
      /Failing.*It exited with 1.*Cannot find module 'yaml'.*29 Jun 2025/s,
    );
    expect(built("servers/hostile/index.html")).toMatch(/\d lint findings?/);
  });

  it("never makes an unchecked entry look checked", async () => {
    const page = await open("servers/store-1010/");
    expect(await shownText(page, "main > header")).toMatch(/Unchecked.*Not pinned.*Not measured/s);
    expect(await shownText(page, "#health")).toMatch(/Last validated\s+Never/);
    expect(await page.locator(":is(.summary, .sections) :is(.passing, .fine)").count()).toBe(0);
  });

  it("sends the reader of a deprecated entry on, and offers nothing of a withdrawn one", async () => {
    const page = await open("servers/old-tickets/");
    expect(await shownText(page, ".summary .notice")).toBe("Deprecated. Use tickets instead.");
    await page.goto(url("servers/recalled/"));
    expect(await shownText(page, ".summary .notice")).toContain("Withdrawn. It leaked tokens.");
    expect(await page.locator("#install, .actions, .answers, .sections :is(.fine, .passing)").count()).toBe(0);
    expect(await shownText(page, "main")).not.toMatch(/passed the registry's checks|stayed healthy/);
  });

  it.each(["hostile", "weather"])(
    "shows exactly the snippets of `hive-mcp snippet` for %s, on both systems",
    async (name) => {
      const page = await open(`servers/${name}/`);
      for (const os of ["linux", "windows"]) {
        await page.getByLabel("Windows").setChecked(os === "windows");
        for (const client of CLIENT_IDS) {
          await tab(page, clientLabel(client)).dispatchEvent("click");
          const shown = await page.locator("#install pre").filter({ visible: true }).allTextContents();
          expect(shown.join(), `${client} on ${os}`).toBe(buildSnippet([entryOf(name)], { client, os }).text);
        }
      }
    },
  );

  it("copies a snippet, marks what is left to fill in, and links to one-click installs and to a secret's source", async () => {
    const page = await open("servers/tickets/");
    await tab(page, "Claude Desktop").click();
    expect(await page.locator("mark").filter({ visible: true }).allTextContents()).toContain("<TICKETS_TOKEN>");
    expect(await page.getByRole("link", { name: "Get one" }).getAttribute("href")).toBe(
      "https://tickets.example.com/tokens",
    );
    await page.locator("#install").getByRole("button", { name: "Copy" }).click();
    await eventually(() => page.evaluate("navigator.clipboard.readText()")).toBe(
      buildSnippet([entryOf("tickets")], { client: "claude-desktop" }).text,
    );
    for (const [label, start] of [
      ["VS Code", /^vscode:mcp\/install\?/],
      ["Cursor", /^cursor:\/\//],
    ]) {
      await tab(page, label).click();
      expect(await page.getByRole("link", { name: `Add to ${label}` }).getAttribute("href")).toMatch(start);
    }
    expect(await shownText(page, "#install")).toContain("no updates and no drift protection");
  });

  it("names a private catalog's index wherever a command would otherwise read the public one", async () => {
    const index = `${SITE_URL}registry_index.json`;
    expect(built("skills/word-count/index.html")).toContain(`skill install word-count --index ${index}`);
    for (const path of ["servers/notes/", "stack/?servers=notes"]) {
      const page = await open(path);
      expect(await shownText(page, "#install-hive")).toContain(`First make ${index} your index`);
      expect(await shownText(page, "client-tabs + .footnote")).toContain(`hive-mcp install notes --index ${index},`);
    }
  });

  it("moves between clients by arrow keys, and remembers the client and the system on the next page", async () => {
    const page = await open("servers/tickets/");
    await tab(page, "Hive").press("ArrowLeft");
    await page.getByLabel("Windows").check();
    await page.goto(url("servers/notes/"));
    expect(await page.getByRole("tab", { selected: true }).textContent()).toBe("Zed");
    expect(await shownText(page, "#install pre")).toContain('"cmd"');
  });

  it("shows a tool's parameters, hints and cost at its anchor", async () => {
    const page = await open("servers/tickets/#tool-create_issue");
    expect(await shownText(page, "#tool-create_issue")).toMatch(
      /\d+ tokens.*title\s+required\s+string\s+The issue's title.*priority.*One of "low", "high"\s+Default "low"/s,
    );
    expect(await texts(page, ".tool .chip")).toEqual(["Destructive", "Read-only"]);
  });

  it("keeps a very long list's parameters off its first view, and brings them in with or without scripts", async () => {
    expect(built("servers/clusters/index.html")).not.toContain('class="parameters"');
    const page = await open("servers/clusters/#tool-pods_7");
    expect(await shownText(page, "#tool-pods_7 .parameters")).toContain("The issue's title");

    const plain = await open("servers/clusters/#tool-pods_7", { javaScriptEnabled: false });
    await plain.locator("#tool-pods_7 a").click();
    expect(await shownText(plain, "#tool-pods_7 .parameters")).toContain("The issue's title");
  });

  it("reaches a parameter at any depth, with its allowed values, and leaves it room on a phone", async () => {
    const page = await open("servers/tickets/#tool-send_email");
    await page.setViewportSize({ width: 360, height: 740 });
    expect(await texts(page, "#tool-send_email .parameters code")).toEqual(["message", ...DEEP_PATH]);
    const deepest = page.locator("#tool-send_email .parameters p").last();
    expect(await deepest.innerText()).toContain('Each item is one of "home", "work"');
    const { x, width } = await deepest.boundingBox();
    expect(width).toBeGreaterThan(180);
    expect(x + width).toBeLessThan(360);
  });

  it("wraps a failure's reason and output to the width of a phone", async () => {
    const page = await open("servers/hostile/");
    await page.setViewportSize({ width: 360, height: 740 });
    expect((await page.locator(".reason").boundingBox()).width).toBeGreaterThan(280);
    expect(await page.locator("#health .output").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  });

  it("marks only the words that a release changed", async () => {
    const page = await open("servers/tickets/");
    const diff = page.locator("#releases .word-diff", { hasText: "reporter" });
    expect((await diff.locator("del").allTextContents()).join("").trim()).toBe("Write");
    expect((await diff.locator("ins").allTextContents()).join("").trim()).toBe("Send an email");
  });

  it("shows a release's breaks first, a sentence added to a long text, and its dependencies", async () => {
    const page = await open("servers/clusters/");
    await page.getByText("Dependencies: 1 package changed").click();
    expect(await shownText(page, "#releases")).toMatch(
      /Breaking.*Breaks set-ups the sse transport is dropped.*1 other change.*\[…\].*Delete it first.*yaml 1.0.0 → 2.0.0/s,
    );
    expect((await texts(page, "#releases ins")).join("").trim()).toBe("Delete it first.");
  });

  it("says how many packages are locked, and links to the lock", async () => {
    const page = await open("servers/notes/");
    const link = await page.getByRole("link", { name: "2 packages, locked" }).evaluate(({ href }) => href);
    expect((await (await fetch(link)).json()).packages).toHaveLength(2);
  });

  it("treats malware as withdrawn, and keeps nothing that reassures", async () => {
    const page = await open("servers/infected/");
    expect(await shownText(page, ".notice")).toContain("Withdrawn. It is reported as malware (MAL-2025-1).");
    expect(await page.locator("#install, .actions, :is(.summary, .sections) :is(.fine, .passing)").count()).toBe(0);
    expect(await shownText(page, ".sections")).not.toMatch(/Verified|stayed healthy|names this repository/);
    await page.goto(url("browse/?q=infected"));
    await eventually(() => texts(page, ".results .card .chip")).toEqual(["Withdrawn"]);
  });

  it("marks the tools of a drifted server that are gone, and names the new ones", async () => {
    const page = await open("servers/hostile/");
    expect(await shownText(page, ".summary .notice")).toMatch(/^Drifted\./);
    expect(await texts(page, ".tool .chip")).toEqual(["Gone"]);
    expect(await shownText(page, "#tools .notice")).toContain(`New, and not recorded: ${HOSTILE}`);
    expect(await shownText(page, "#trust")).not.toContain("passed the registry's checks");
  });

  it("finds the same tools by a parameter on a server's page and on its tools page, which it links to", async () => {
    const page = await open("servers/clusters/");
    const expectFound = async () => {
      await page.getByLabel("Filter tools").fill("bcc");
      await eventually(() => texts(page, ".tool:not([hidden]) summary code")).toEqual([
        "pods_0",
        "pods_100",
        "pods_150",
        "pods_50",
      ]);
    };
    await expectFound();
    await page.getByRole("link", { name: "See every tool in full" }).click();
    await page.waitForURL(url("servers/clusters/tools/"));
    await expectFound();
  });

  it("says what a server needs, in its summary and on its card", async () => {
    const page = await open("servers/notes/");
    expect(await shownText(page, ".answers [href='#install']")).toContain("Needs nothing");
    expect(await shownText(page, "#related .card")).toMatch(/Tickets.*Needs a key/s);
  });

  it("filters 198 tools, by their words or a slip", async () => {
    const page = await open("servers/clusters/");
    const names = () => texts(page, ".tool:not([hidden]) summary code");
    await page.getByLabel("Filter tools").fill("pod 197");
    await eventually(names).toEqual(["pods_197"]);
    expect(await shownText(page, "tool-list [role=status]")).toBe("1 of 198 tools");
    await page.getByLabel("Filter tools").fill("podz_197");
    await eventually(names).toContain("pods_197");
    await page.getByLabel("Filter tools").fill("");
    await eventually(async () => (await names()).length).toBe(198);
  });
});
