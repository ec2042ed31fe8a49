import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { labelledSearch, needsIn, scoreNeeds } from "../../bench/needs.ts";
import { createToolSearch } from "../../src/hub/tool-search.ts";
import { serverDocument } from "../../src/search/documents.ts";
import { createSearch } from "../../src/search/search.ts";
import { hiveMcp, hiveMcpJson } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";

const taxonomy = JSON.parse(readFileSync("registry/taxonomy.json", "utf8"));
const namesOf = (results) => results.map(({ document }) => document.name);

describe("on the registry's own entries", () => {
  const search = labelledSearch();

  test.each(["tuning", "held-out"] as const)("the %s needs meet the goals", (half) => {
    const { first, firstThree, nothingFits } = scoreNeeds(search, needsIn(half));
    expect(first).toBeGreaterThanOrEqual(0.85);
    expect(firstThree).toBeGreaterThanOrEqual(0.9);
    expect(nothingFits).toBeGreaterThanOrEqual(0.85);
  });

  test.each([
    ["send a message to my team", /^slack(-local)?$/, undefined],
    ["search the internet", /^(brave-search|exa|tavily)$/, /search/],
    ["read local files", /^filesystem$/, /^read_/],
    ["file a bug", /^(jira|atlassian|linear)/, undefined],
    ["email my landlord", /^(imap-email|google-workspace|microsoft-365)$/, undefined],
    ["send an email", /^(imap-email|google-workspace|microsoft-365)$/, /send.*mail/],
    ["check my gmail", /^google-workspace$/, undefined],
    ["share a file in google drive", /^google-drive$/, /^share/],
    ["query sql server", /^sql-server$/, undefined],
    ["read a pdf", /^pdf-reader$/, /^read_pdf$/],
    ["make a pdf", /^pdf-writer$/, undefined],
    ["monday.com", /^monday$/, undefined],
    ["edit an excel file on my laptop", /^excel$/, undefined],
    ["add milk to my to-do list", /^todoist$/, /^add-tasks$/],
  ])("%s", (query, name, tool) => {
    const [first] = search(query).results;
    expect(first?.document.name).toMatch(name);
    if (tool) expect(first?.matchedTool).toMatch(tool);
  });

  test.each(["trello", "asana", "book a flight", "clickup", "slick"])(
    "%s fits nothing, and is not corrected",
    (query) => expect(search(query)).toMatchObject({ total: 0, results: [], corrected: undefined }),
  );

  test("a product that is not listed has its kind as related", () => {
    expect(namesOf(search("trello").related)).toContain("linear");
  });
});

describe("an entry that is added later", () => {
  const filler = Array.from({ length: 200 }, (_, at) => ({ name: `get_part_${at}`, description: "" }));
  const search = createSearch(
    [
      manifestOf("sky", { description: "Conditions outside", tags: ["weather"] }),
      manifestOf("green", { description: "Plants", use_cases: ["Know when to water my cactus"] }),
      manifestOf("a-giant", { description: "Many things", tools: [...filler, { name: "prune", description: "" }] }),
      manifestOf("small", { description: "One thing", tools: [{ name: "prune", description: "" }] }),
    ].map(serverDocument),
    taxonomy,
  );

  test.each([
    ["by its tag's everyday words", "do I need an umbrella", "sky"],
    ["by its use cases", "watering a cactus", "green"],
    ["before one that has the same tool among hundreds", "prune", "small"],
  ])("is found %s", (_, query, name) => {
    expect(namesOf(search(query).results)[0]).toBe(name);
  });
});

test("every list of words in the taxonomy belongs to a tag or a category", () => {
  const topics = Object.keys({ ...taxonomy.everyday_words, ...taxonomy.products });
  expect(topics.filter((topic) => !(topic in taxonomy.tags || topic in taxonomy.categories))).toEqual([]);
});

test.each([
  ["dm a coworker", "slack_post_message"],
  ["file a bug", "create_issue"],
  ["book a meeting", "create-calendar-event"],
])("the hub finds a tool for %s", (query, tool) => {
  const servers = {
    slack_list_channels: "slack",
    slack_post_message: "slack",
    read_file: "files",
    list_issues: "forge",
    create_issue: "forge",
    "list-calendar-events": "office",
    "create-calendar-event": "office",
  };
  const tools = Object.keys(servers).map((name) => ({ name, inputSchema: { type: "object" } }));
  expect(namesOf(createToolSearch(tools, (name) => servers[name])(query).results)[0]).toBe(tool);
});

test("hive-mcp search tells results from related entries, and says what it changed", async () => {
  const options = { env: { HIVE_HOME: tempFolder() } };
  const index = ["--index", `${process.cwd()}/registry_index.json`];
  expect(await hiveMcpJson(["search", "wrike", ...index], options)).toMatchObject({
    results: [],
    related: expect.arrayContaining([expect.objectContaining({ name: "jira" })]),
    corrected: null,
  });
  expect((await hiveMcpJson(["search", "kuberntes", ...index], options)).corrected).toBe("kubernetes");
  expect((await hiveMcp(["search", "kuberntes", ...index], options)).stdout).toContain('results for "kubernetes"');
  expect((await hiveMcp(["search", "wrike", ...index], options)).stdout).toMatch(/^Nothing fits\..*\n\nRelated/);
});
