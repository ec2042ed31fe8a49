import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { buildSite } from "../../src/catalog/site/build.ts";
import { serveSite } from "../../src/catalog/site/serve.ts";
import { launchBrowser } from "../support/browser.ts";
import { tempFolder } from "../support/folders.ts";
import { REGISTRY_FILES } from "./fixture.ts";

export const BASE = "/team/mcp/";
export const SITE_URL = `https://registry.example.com${BASE}`;
export const root = tempFolder(REGISTRY_FILES);
export const out = join(root, "dist");

const PATIENCE = 6_000;

let server;
let browser;
beforeAll(async () => {
  [browser] = await Promise.all([launchBrowser(), buildSite({ root, out, siteUrl: SITE_URL })]);
  server = await serveSite(out, { base: BASE, port: 0 });
});
afterAll(async () => {
  await browser?.close();
  server?.close();
});

export const url = (path = "") => `http://127.0.0.1:${server.address().port}${BASE}${path}`;
export const built = (path) => readFileSync(join(out, path), "utf8");
export const builtPages = () =>
  readdirSync(out, { recursive: true }).filter((path) => path.endsWith(".html") && !path.startsWith("v0.1"));

/** Waits for what a page does in its own time, however busy the machine is. */
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE, interval: 20 });
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const shownText = (page, selector) => page.locator(selector).filter({ visible: true }).innerText();

/** Opens a page, and fails the test if it throws, breaks its policy or asks another origin for anything. */
export async function open(path, options = {}) {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
  const faults = [];
  await context.route(
    (address) => !address.href.startsWith(url()),
    (route) => {
      faults.push(`asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url(path));
  return page;
}
