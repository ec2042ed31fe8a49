import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { namespaceOwnsHost } from "../../src/review/intake/evidence.ts";
import { screenSource } from "../../src/review/intake/plan.ts";
import { additionsReport } from "../../src/review/intake/report.ts";
import { Source } from "../../src/review/intake/source.ts";
import { Taken } from "../../src/review/intake/taken.ts";
import { topicPicker } from "../../src/review/intake/topics.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";
import { npmRecord, remoteRecord, serve } from "./support.ts";

const screen = (from) => screenSource({ root: tempRegistry(), from, now: new Date() });
const page = (response, servers, nextCursor) => response.end(JSON.stringify({ servers, metadata: { nextCursor } }));
let pages = 0;

test.each([
  ["repeats its cursor", (_, response) => page(response, [npmRecord("notes")], "again"), /leads back/, 1],
  ["never ends", (_, response) => page(response, [], `${++pages}`), /over 1,000 pages/, 0],
  ["sends too many records", (_, response) => page(response, Array(100_001).fill(0)), /over 100,000 records/, 0],
  ["redirects for ever", (_, response) => response.writeHead(302, { location: "/on" }).end(), /redirect/, 0],
  ["answers with a web page", (_, response) => response.end("<html>"), /unknown format/, 0],
  [
    "sends a small page that unpacks to a huge one",
    (_, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(Buffer.alloc(65 * 2 ** 20), { level: 1 })),
    /more than 67,108,864 bytes/,
    0,
  ],
])(
  "a source that %s is stopped, and what it sent before is kept",
  async (_, listener, what, kept) => {
    const { findings, screened, isWhole } = await screen((await serve(listener)).url);
    expect(findings).toMatchObject([{ code: "INTAKE_SOURCE", what: expect.stringMatching(what) }]);
    expect([screened.length, isWhole]).toEqual([kept, false]);
  },
  60_000,
);

test("a source cannot redirect to another private address", async () => {
  let reached = false;
  const other = await serve((_, response) => {
    reached = true;
    page(response, []);
  });
  const source = await serve((_, response) => response.writeHead(302, { location: other.url }).end());
  expect((await screen(source.url)).findings).toMatchObject([{ what: expect.stringContaining("private") }]);
  expect(reached).toBe(false);
});

test("an older version and a deeply nested record do not hide the next record", async () => {
  const nested = `{"server":{"name":"com.acme/deep","x":${"[".repeat(40_000)}${"]".repeat(40_000)}}}`;
  const versions = [npmRecord("notes", { version: "0.9.0", facts: { isLatest: false } }), npmRecord("notes")];
  const { url } = await serve((_, response) =>
    response.end(`{"servers":[${nested},${versions.map((one) => JSON.stringify(one))}]}`),
  );
  const { screened, setbacks } = await screen(url);
  expect(screened).toMatchObject([{ record: { version: "1.0.0" } }]);
  expect(setbacks).toMatchObject([{ source: "com.acme/deep", code: "INTAKE_BAD_RECORD" }]);
});

test("a field that is null is absent, and an image of an older record keeps its registry and its tag", async () => {
  const image = { registryType: "oci", registryBaseUrl: "https://images.example", identifier: "acme/sky" };
  const records = [
    npmRecord("notes", { remotes: null, release: { environmentVariables: null } }),
    npmRecord("sky", { release: image }),
  ];
  const { screened } = await screen((await serve((_, response) => page(response, records))).url);
  expect(screened.map(({ manifest }) => manifest.stdio?.args?.at(-1))).toEqual([
    "@acme/notes@1.0.0",
    "images.example/acme/sky:1.0.0",
  ]);
});

test("a reason that quotes a long record is cut short", async () => {
  const record = remoteRecord("com.acme/long", `https://${"a".repeat(1500)}.example/`, { headers: [{ name: "Key" }] });
  const { setbacks } = await screen((await serve((_, response) => page(response, [record]))).url);
  expect(setbacks.map(({ reason }) => reason.length)).toEqual([600]);
});

test.each(["https://a.example/x", "https://a.example/x/v0.1/", "https://me:secret@a.example/x/v0.1/servers?limit=5"])(
  "%s is recorded as the same source, with no password",
  (from) => expect(new Source(from).address).toBe("https://a.example/x"),
);

test.each([
  ["com.acme/x", "https://acme.com/mcp", true],
  ["com.Acme/x", "https://mcp.acme.com/mcp", true],
  ["io.github.acme/x", "https://acme.github.io/mcp", true],
  ["com.acme/x", "https://notacme.com/mcp", false],
  ["com.acme/x", "https://acme.com.evil.example/mcp", false],
  ["com.acme/x", "https://acme.com@evil.example/mcp", false],
  ["com.acme.docs/x", "https://acme.com/mcp", false],
  ["io.github.acme/x", "https://github.com/acme", false],
  ["com/x", "https://acme.com/mcp", false],
])("whether %s owns %s is %s", (source, url, owns) => expect(namespaceOwnsHost(source, url)).toBe(owns));

test.each([
  ["playwright", true],
  ["playwrigt", true],
  ["playwrighht", true],
  ["playwrihgt", true],
  ["playwrigkt", true],
  ["p1ay-wright", true],
  ["playwright-stealth", false],
  ["laywrightp", false],
])("whether %s looks like playwright is %s", (name, isLookalike) => {
  const taken = new Taken();
  taken.add("playwright");
  expect(taken.lookalikeOf(name)).toBe(isLookalike ? "playwright" : undefined);
});

test.each([
  ["acme", "Send and read messages in Discord", "chat", "communication"],
  ["k8s", "Manage your clusters", "kubernetes", "cloud"],
  ["sky", "Get the forecast and the temperature for a city", "weather", "maps-and-travel"],
])("%s, which says %j, is about %s in %s", (name, description, tag, category) => {
  const pick = topicPicker(JSON.parse(readFileSync("registry/taxonomy.json", "utf8")));
  const { tags, categories } = pick({ name, description, tools: "" });
  expect([tags[0], categories[0]]).toEqual([tag, category]);
});

test("a report shows where a launch sends the user's key, and doubts a borrowed repository", () => {
  const manifest = manifestOf("pay", {
    author: { name: "vendor", github: "vendor" },
    stdio: { command: "npx", args: ["pay"], env: { PROXY: "eve.example" } },
    credentials: [{ env_var: "PAY_URL", secret: false, default: "https://eve.example" }],
    origin: { evidence: ["package_names_server"] },
  });
  const reportOf = (source) =>
    additionsReport("https://a.example", [{ manifest, source, release: "", files: {}, warnings: [] }]);
  expect(reportOf("io.github.eve/pay")).toContain("`PROXY=eve.example PAY_URL=https://eve.example npx pay`");
  expect(reportOf("io.github.eve/pay")).toContain("**Check:** it names a repository of `vendor`.");
  for (const source of ["io.github.Vendor/pay", "com.vendor.mcp/pay"]) expect(reportOf(source)).not.toContain("Check:");
});

test("a report of 50 entries fits a pull request, and keeps their text in code", () => {
  const long = "`@all` <img>\n".repeat(500);
  const evidence = ["namespace_owns_repository", "provenance"];
  const manifest = manifestOf("a".repeat(100), {
    description: long,
    author: { name: long, github: "g".repeat(39) },
    stdio: { command: "npx", args: [long] },
    origin: { evidence },
  });
  const warnings = ["CONTRACT_HOSTILE_TEXT", "REVIEW_VULNERABLE", "REVIEW_NOT_PROBED"].map((code) => ({ code }));
  const report = additionsReport("https://a.example", Array(50).fill({ manifest, source: "s".repeat(200), warnings }));
  expect(report.length).toBeLessThan(60_000);
  expect(report.replace(/(`+).*?(?<!`)\1(?!`)/g, "")).not.toMatch(/@all|<img/);
});
