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

const PATIENCE = 45_000;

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

const faults = [];
const tabs = new Map();

async function newTab(javaScriptEnabled) {
  const page = await browser.newPage({ javaScriptEnabled, permissions: ["clipboard-read", "clipboard-write"] });
  page.setDefaultTimeout(PATIENCE);
  page.on("request", (request) => request.url().startsWith(url()) || faults.push(`asked for ${request.url()}`));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  return page;
}

/** What has gone wrong in the page so far, which then no longer fails the test. */
export const takeFaults = () => faults.splice(0);

/**
 * Opens a page as a new visitor, and fails the test if it throws, breaks its policy or asks for anything outside the site.
 * Tests take turns with one tab, since a new one costs more than most of them.
 */
export async function open(path, { colorScheme = "light", javaScriptEnabled = true } = {}) {
  const page = tabs.get(javaScriptEnabled) ?? (await newTab(javaScriptEnabled));
  tabs.set(javaScriptEnabled, page);
  onTestFinished(async () => {
    await page.evaluate("localStorage.clear()");
    expect(takeFaults()).toEqual([]);
  });
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width: 1280, height: 720 });
  const wasOpen = page.url().split("#")[0] === url(path).split("#")[0];
  await page.goto(url(path));
  if (wasOpen) await page.reload();
  return page;
}
