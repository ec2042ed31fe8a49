import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Browser, chromium, type Page } from "playwright";

/** The system's Chromium, so that Playwright downloads nothing. */
export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });

const AXE = createRequire(import.meta.url).resolve("axe-core/axe.min.js");

/** Each accessibility fault of the page as it is now, with the elements that have it. */
export async function axeViolations(page: Page): Promise<string[]> {
  // Evaluated by the browser's driver, since the page's policy would refuse a script tag.
  await page.evaluate(readFileSync(AXE, "utf8"));
  return page.evaluate(`axe.run({ resultTypes: ["violations"], preload: false }).then(({ violations }) =>
    violations.map(({ id, nodes }) => id + ": " + nodes.slice(0, 3).map(({ html }) => html.slice(0, 160)).join(" | ")))`);
}
