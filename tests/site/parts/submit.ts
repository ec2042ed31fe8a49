import { describe, expect, it } from "vitest";
import { axeViolations } from "../../support/browser.ts";
import { hiveMcpJson } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { manifestOf } from "../../support/registry.ts";
import { eventually, open, root, shownText, texts, url } from "../built.ts";
import { HOSTILE } from "../fixture.ts";

const textOf = (name, fields) => JSON.stringify(manifestOf(name, fields), null, 2);

async function pasted(text) {
  const page = await open("submit/");
  await page.getByLabel("manifest.json").fill(text);
  await page.waitForSelector(".verdict :is(.passing, .failing, .drifted)");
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
    const page = await pasted(textOf("notes"));
    expect(await shownText(page, ".verdict")).toMatch(/^Already listed/);
    expect(await shownText(page, ".next")).toContain("notes is already listed");
  });

  it.each([
    ["a listed package", { ...manifestOf("notes"), name: "fresh" }, /^Not valid yet/, "MANIFEST_DUPLICATE_SERVER"],
    ["a look-alike name", manifestOf("t1ckets"), /^Needs a maintainer/, "MANIFEST_LOOKALIKE_NAME"],
  ])("gives the gate's verdict on %s", async (_, manifest, verdict, code) => {
    const page = await pasted(JSON.stringify(manifest));
    expect(await shownText(page, ".verdict")).toMatch(verdict);
    expect(await texts(page, ".finding code")).toEqual([code]);
  });

  it("has an example that is valid once its made-up values are replaced, and keeps the draft", async () => {
    const page = await open("submit/");
    await page.getByRole("button", { name: "Start from an example" }).click();
    await eventually(() => shownText(page, ".verdict")).toBe("Not valid yet 4 errors, 0 warnings");
    const field = page.getByLabel("manifest.json");
    const own = (await field.inputValue()).replace(/my-server|your-login/g, "fresh");
    await field.fill(own);
    await page.goto(url("submit/?again"));
    expect(await field.inputValue()).toBe(own);
    await eventually(() => shownText(page, ".verdict")).toBe("Valid It fits the schema and the rules.");
  });

  it("guesses a tag only when it is near, and shows the shape of an object", async () => {
    const page = await pasted(textOf("fresh", { tags: ["databases", "ss", "kubernets"], author: "Acme" }));
    expect(await texts(page, ".finding .muted")).toEqual([
      'Fix: Write an object, such as {"name":"Acme"}.',
      expect.stringMatching(/^Fix: It belongs under "categories"/),
      expect.stringMatching(/^Fix: To propose/),
      expect.stringMatching(/^Fix: Did you mean "kubernetes"/),
    ]);
  });

  it("tells someone who pastes a package's name how to use init", async () => {
    const page = await open("submit/");
    await page.getByLabel("manifest.json").fill("npx -y @acme/notes-mcp\n");
    await eventually(() => texts(page, ".next pre")).toEqual(["hive-mcp init --npm @acme/notes-mcp"]);
  });

  it("says so when the browser refuses to copy", async () => {
    const page = await pasted(textOf("notes"));
    await page.evaluate(() => {
      navigator.clipboard.writeText = () => Promise.reject(new Error("Refused"));
      // The link itself leads to GitHub.
      addEventListener("click", (event) => event.preventDefault());
    });
    await page.locator("[data-copies]").click();
    await eventually(() => shownText(page, ".verdict")).toMatch(/^Not copied/);
  });
});
