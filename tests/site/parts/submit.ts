import { describe, expect, it } from "vitest";
import { axeViolations } from "../../support/browser.ts";
import { hiveMcpJson } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { manifestOf } from "../../support/registry.ts";
import { eventually, open, root, shownText, texts } from "../built.ts";
import { HOSTILE } from "../fixture.ts";

const textOf = (name, fields) => JSON.stringify(manifestOf(name, fields), null, 2);

async function pasted(text) {
  const page = await open("submit/");
  await page.getByLabel("manifest.json").fill(text);
  await page.waitForSelector(".verdict :is(.passing, .failing)");
  return page;
}

describe("the submit page", () => {
  it("finds what `validate` finds, at the same lines, and offers no way on", async () => {
    const text = textOf("fresh", { license: "mit", tags: ["kubernets"], deprecated_by: "tikets", [HOSTILE]: 1 });
    const folder = tempFolder({ "manifest.json": text });
    const [page, { findings }] = await Promise.all([pasted(text), hiveMcpJson(["validate", folder, "--root", root])]);
    expect(findings.length).toBeGreaterThanOrEqual(4);
    expect(await texts(page, ".finding code")).toEqual(findings.map(({ code }) => code));
    expect(await texts(page, ".finding button")).toEqual(findings.map(({ line }) => `Line ${line}`));
    expect(await page.locator(".next a, .findings img").count()).toBe(0);
    expect(await axeViolations(page)).toEqual([]);

    await page.locator(".finding button").first().click();
    expect(text.slice(await page.evaluate("document.activeElement.selectionStart"))).toMatch(/^"mit"/);
  });

  it("opens GitHub's new-file form with a valid manifest", async () => {
    const text = textOf("fresh", { description: "Notes & more, 100% 天气 #1" });
    const page = await pasted(text);
    const form = new URL(await page.getByRole("link", { name: "Propose it on GitHub" }).getAttribute("href"));
    expect(form.origin + form.pathname).toBe("https://github.com/acme/registry/new/main");
    expect(Object.fromEntries(form.searchParams)).toEqual({
      filename: "registry/servers/fresh/manifest.json",
      value: text,
    });
  });

  it("leaves a manifest that is too long out of the link, and says so", async () => {
    const page = await pasted(textOf("fresh", { tools: [{ name: "echo", description: "word ".repeat(3000) }] }));
    expect(await page.getAttribute(".next a", "href")).not.toContain("value=");
    expect(await shownText(page, ".next")).toContain("too long for a link");
  });

  it("says when the name is taken", async () => {
    expect(await shownText(await pasted(textOf("notes")), ".next")).toContain("notes is already listed");
  });

  it("has an example that is valid", async () => {
    const page = await open("submit/");
    await page.getByRole("button", { name: "Start from an example" }).click();
    await eventually(() => shownText(page, ".verdict")).toBe("Valid It fits the schema and the rules.");
  });
});
