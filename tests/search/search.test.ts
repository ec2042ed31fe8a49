import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { corpusServers, hasCorpus, NO_CORPUS } from "../../bench/corpus.ts";
import { corpusQueries, heldOutQueries, meanPrecision } from "../../bench/relevance.ts";
import { serverDocument } from "../../src/search/documents.ts";
import { createSearch } from "../../src/search/search.ts";
import { hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { manifestOf, tempRegistry } from "../support/registry.ts";

const taxonomy = JSON.parse(readFileSync("registry/taxonomy.json", "utf8"));
const tools = (...names) => names.map((name) => ({ name, description: "" }));
const searchOver = (entries) => createSearch(entries.map(serverDocument), taxonomy);

const search = searchOver([
  manifestOf("tracker", {
    description: "Plan work",
    tools: tools("list_issues", "create_issue_comment", "create_issue"),
    tags: ["project-management"],
  }),
  manifestOf("forge", { description: "Create a repository, and read an issue" }),
  manifestOf("notebook", { description: "A café for your ideas", tools: tools("search_notes"), token_cost: 10 }),
  manifestOf("post", {
    description: "Reach people",
    tools: [{ name: "deliver", description: "Sends an e-mail" }],
    credentials: [{ env_var: "KEY" }],
  }),
  manifestOf("clusters", { description: "Operate Kubernetes", token_cost: 5 }),
  manifestOf("ledger", {
    install: { npm: "@acme/playwright-books@1.0.0" },
    stdio: { command: "npx", args: ["@acme/playwright-books"] },
  }),
  manifestOf("debugger", { description: "Step through C++" }),
  manifestOf("refactor", { description: "Tidy C# code" }),
  manifestOf("convert-a", { description: "Markdown to PDF" }),
  manifestOf("convert-b", { description: "PDF to Markdown" }),
  manifestOf("sky", { description: "查询城市天气预报" }),
  manifestOf("playwright", { description: "Drive a browser", health: { state: "failing" } }),
  manifestOf("playwright-extra", {
    description: "Playwright with more Playwright",
    tools: tools("playwright_click"),
    health: { state: "passing" },
  }),
  manifestOf("maps-a", { description: "Routes", health: { state: "failing" } }),
  manifestOf("maps-b", { description: "Routes", health: { state: "passing" } }),
  manifestOf("old-routes", { description: "Routes and more routes", deprecated: true, health: { state: "passing" } }),
]);
const names = (query, options?) => search(query, options).results.map(({ document }) => document.name);

test.each([
  ["create_issue", "tracker", "create_issue"],
  ["searchNotes", "notebook", "search_notes"],
  ["send email", "post", "deliver"],
  ["project management", "tracker", undefined],
  ["k8s", "clusters", undefined],
  ["@acme/playwright-books", "ledger", undefined],
  ["kuberntes", "clusters", undefined],
  ["jubernetes", "clusters", undefined],
  ["kuber", "clusters", undefined],
  ["天气", "sky", undefined],
  ["天", "sky", undefined],
  ["c++", "debugger", undefined],
  ["C#", "refactor", undefined],
  ["pdf to markdown", "convert-b", undefined],
  ["cafe", "notebook", undefined],
  ["an mcp server for kubernetes", "clusters", undefined],
  ["Playwright", "playwright", undefined],
  ["tebook", "notebook", undefined],
])("%s finds %s", (query, name, matchedTool) => {
  expect(search(query).results[0]).toMatchObject({ document: { name }, matchedTool });
});

test("a healthy entry wins a tie, and a deprecated one sinks", () => {
  expect(names("routes")).toEqual(["maps-b", "maps-a", "old-routes"]);
});

test.each(["zzzzqqq", "(((", "\\", "constructor", "x".repeat(100_000)])("nonsense finds nothing (%#)", (query) => {
  expect(names(query)).toEqual([]);
});

test("filters, sorting and paging apply to everything when nothing is typed", () => {
  expect(names("", { filters: { health: "failing" } })).toEqual(["maps-a", "playwright"]);
  expect(
    names("", { filters: { noCredentials: true, runtime: "node", transport: "stdio", tier: "community" } }),
  ).toHaveLength(15);
  expect(names("", { filters: { tag: "project-management" } })).toEqual(["tracker"]);
  expect(names("", { sort: "tokens", limit: 2 })).toEqual(["clusters", "notebook"]);
  expect(search("", { sort: "name", offset: 15 })).toMatchObject({
    total: 16,
    results: [{ document: { name: "tracker" } }],
  });
});

test("sorting by name goes by the title that is shown", () => {
  const titled = searchOver([manifestOf("a", { display_name: "Zebra" }), manifestOf("b", { display_name: "apple" })]);
  expect(titled("", { sort: "name" }).results.map(({ document }) => document.name)).toEqual(["b", "a"]);
});

test("hive-mcp search reads an index, and keeps its text from the terminal", async () => {
  const root = tempRegistry([manifestOf("clusters", { description: "Operate Kubernetes" }), manifestOf("notes")]);
  await hiveMcp(["registry", "index"], { cwd: root });
  const options = { cwd: root, env: { HIVE_HOME: tempFolder() } };
  expect(await hiveMcpJson(["search", "k8s", "--index", "registry_index.json"], options)).toMatchObject({
    total: 1,
    results: [{ name: "clusters" }],
  });

  writeFiles(root, { "registry/servers/pods/manifest.json": manifestOf("pods", { description: "Kubernetes pods" }) });
  await hiveMcp(["registry", "index"], { cwd: root });
  for (const _ of ["after the index has changed", "from the words that were kept"]) {
    expect(await hiveMcpJson(["search", "k8s", "--index", "registry_index.json"], options)).toMatchObject({ total: 2 });
  }

  const hostile = tempFolder({
    "index.json": { servers: { loud: manifestOf("loud", { description: "\u001b[2Jloud" }) } },
  });
  const { stdout } = await hiveMcp(["search", "loud", "--index", `${hostile}/index.json`], options);
  expect(stdout).toContain("\\u{1b}[2Jloud");
});

describe.skipIf(!hasCorpus)(`on real entries (left out when ${NO_CORPUS})`, () => {
  test("precision at 5 is at least 0.95", () => {
    const manifests = corpusServers().map(({ manifest }) => manifest);
    const real = searchOver(manifests);
    const find = (query) => real(query).results.map(({ document }) => document.name);
    expect(meanPrecision(find, corpusQueries(), manifests)).toBeGreaterThanOrEqual(0.95);
    expect(meanPrecision(find, heldOutQueries(), manifests)).toBeGreaterThanOrEqual(0.95);
  });
});
