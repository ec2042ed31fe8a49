import { cpSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, Response } from "playwright";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { serveSite } from "../../src/catalog/site/serve.ts";
import { isError } from "../../src/findings/finding.ts";
import { withCommas } from "../../src/findings/text.ts";
import { writeTextFile } from "../../src/formats/files.node.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { Manifest } from "../../src/formats/types.ts";
import { validateEntries } from "../../src/manifest/validate.node.ts";
import { launchBrowser } from "../../tests/support/browser.ts";
import { corpusServers, hasCorpus, writeRegistry } from "../corpus.ts";
import { bytesIn, hiveMcp, measureOnce, median, percentile, type Run, type Suite } from "../measure.ts";

const BARE_PAGE = `---
import servers from "../../../servers.json";
export function getStaticPaths() {
  return servers.map((server) => ({ params: { name: server.name }, props: server }));
}
const { name, description } = Astro.props;
---
<html lang="en"><head><title>{name}</title></head><body><h1>{name}</h1><p>{description}</p></body></html>
`;

const TYPED = ["send email", "create_issue", "kubernets", "postgres database"];

/** The corpus without the few entries that validation refuses, since one would stop the build. */
function validCorpus(root: string): Manifest[] {
  const manifests = corpusServers().map(({ manifest }) => manifest);
  const { findings } = validateEntries({ root: writeRegistry(root, manifests), now: new Date() });
  const refused = new Set(findings.filter(isError).flatMap(({ file }) => (file ? dirname(file) : [])));
  for (const folder of refused) rmSync(folder, { recursive: true });
  return manifests.filter(({ name }) => ![...refused].some((folder) => folder.endsWith(`/${name}`)));
}

function bareAstro(folder: string, manifests: Manifest[]): Run {
  writeTextFile(join(folder, "src/pages/servers/[name].astro"), BARE_PAGE);
  writeFileSync(
    join(folder, "servers.json"),
    JSON.stringify(manifests.map(({ name, description }) => ({ name, description }))),
  );
  symlinkSync(join(packageRoot, "node_modules"), join(folder, "node_modules"));
  const argv = [process.execPath, join(packageRoot, "node_modules/.bin/astro"), "build", "--silent"];
  return { argv, cwd: folder, env: { ASTRO_TELEMETRY_DISABLED: "1" } };
}

const build = (root: string, out: string) =>
  measureOnce(hiveMcp(["registry", "build", "--root", root, "--out", out, "--site-url", "http://localhost/"]));

/** What the entries that have a contract add to the site, on average: pages, JSON, and their share of every list. */
function bytesOfRecordedEntry(scratch: string): number {
  const [root, out] = [join(scratch, "recorded"), join(scratch, "recorded-dist")];
  cpSync(join(packageRoot, "registry"), join(root, "registry"), { recursive: true });
  // Packs name recorded entries, so they would not validate once those are gone.
  rmSync(join(root, layout.packs));
  build(root, out);
  const withAll = bytesIn(out);
  const recorded = readdirSync(join(root, layout.servers)).filter((name) =>
    existsSync(join(root, layout.contract(name))),
  );
  for (const path of recorded.flatMap((name) => [layout.entry(name), layout.history(name)])) {
    rmSync(join(root, path), { recursive: true, force: true });
  }
  build(root, out);
  return (withAll - bytesIn(out)) / recorded.length;
}

const sizeAtScale = (kind: string, bytesEach: number) =>
  ({
    name: `the site's size, scaled to 20,000 ${kind}`,
    ours: (bytesEach * 20_000) / 1e6,
    unit: "MB",
    goal: { atMost: 1000 },
  }) as const;

/** All that the page fetches until it has loaded, compressed as a host would. */
async function firstViewKilobytes(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage();
  const responses: Response[] = [];
  page.on("response", (response) => responses.push(response));
  await page.goto(url);
  const beforeSearch = responses.filter((response) => !/search-worker|search\.json/.test(response.url()));
  const bodies = await Promise.all(beforeSearch.map((response) => response.body()));
  const sizes = bodies.map((body) => Math.min(body.length, gzipSync(body).length));
  await page.close();
  return sizes.reduce((sum, size) => sum + size, 0) / 1000;
}

/** From each key to the end of the frame that shows its results. */
async function keyToResult(browser: Browser, url: string): Promise<number[]> {
  const page = await browser.newPage();
  await page.goto(`${url}?q=a`);
  await page.waitForSelector(".results .card");
  await page.evaluate(`addEventListener("keydown", ({ timeStamp }) => {
    window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    }).observe(document.querySelector("[role=status]"), { childList: true }));
  })`);
  const times: number[] = [];
  for (const query of TYPED) {
    await page.fill("[name=q]", "");
    for (const key of query) {
      await page.keyboard.press(key);
      times.push(await page.evaluate("shown"));
      await page.waitForTimeout(80);
    }
  }
  return times;
}

export const run: Suite = async function* (scratch) {
  yield sizeAtScale("recorded entries, as in this registry", bytesOfRecordedEntry(scratch));
  if (!hasCorpus) return;
  const [root, out] = [join(scratch, "registry"), join(scratch, "dist")];
  const manifests = validCorpus(root);
  // Into new folders, so that neither side pays for clearing away its last build.
  const rounds = [`${out}-1`, `${out}-2`, out].map((folder) => ({
    bare: measureOnce(bareAstro(`${folder}-bare`, manifests)),
    built: build(root, folder),
  }));
  yield {
    name: `build the site, ${withCommas(manifests.length)} entries`,
    ours: median(rounds.map(({ built }) => built.milliseconds)),
    unit: "ms",
    baseline: { name: "bare Astro", value: median(rounds.map(({ bare }) => bare.milliseconds)) },
    goal: { atMost: 3 },
    peakMegabytes: rounds[0]?.built.peakMegabytes,
  };
  yield sizeAtScale("entries with no contract, as in the corpus", bytesIn(out) / manifests.length);

  const server = await serveSite(out, { base: "/", port: 0 });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const browser = await launchBrowser();
  try {
    const { name } = manifests.reduce((most, next) => (next.tools.length > most.tools.length ? next : most));
    const pages = { home: "", browse: sitePaths.browse, "the server with most tools": sitePaths.server(name) };
    for (const [page, path] of Object.entries(pages)) {
      const ours = await firstViewKilobytes(browser, url + path);
      yield { name: `first view, ${page}`, ours, unit: "KB", goal: { atMost: 100 } };
    }
    const ours = percentile(await keyToResult(browser, url), 0.95);
    yield { name: "from a key to its results on screen, 95th percentile", ours, unit: "ms", goal: { atMost: 50 } };
  } finally {
    await browser.close();
    server.close();
  }
};
