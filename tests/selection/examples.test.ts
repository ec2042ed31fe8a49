import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { indexEntry } from "../../src/catalog/index.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { findAgents } from "../../src/local/agents.ts";
import { readEntry } from "../../src/manifest/entry.node.ts";
import { selectServers } from "../../src/selection/select.ts";

const servers = readdirSync(join(packageRoot, layout.servers)).map((name) =>
  indexEntry(readEntry(join(packageRoot, layout.entry(name)))),
);
const { agents, findings } = findAgents(join(packageRoot, "_examples", "agents"));
const selectionOf = (name) => agents.find((agent) => agent.name === name).selection;
const loaded = (selection) => selection.selected.map(({ server }) => server.name);

it("has three valid agents, which name only listed servers", () => {
  expect(findings).toEqual([]);
  expect(agents).toHaveLength(3);
  const named = agents.flatMap(({ selection: { include = [], exclude = [] } }) => [...include, ...exclude]);
  expect(servers.map(({ name }) => name)).toEqual(expect.arrayContaining(named));
});

it("gives the reviewer its two servers at their versions, and at no other", () => {
  const at = (version) =>
    selectServers(
      selectionOf("pinned-reviewer"),
      servers.map((server) => ({ ...server, version })),
    );
  expect(loaded(at("1.0.0"))).toEqual(["git", "eslint"]);
  expect(loaded(at("1.1.0"))).toEqual([]);
});

it("gives the researcher the servers of its role but the excluded one", () => {
  const names = loaded(selectServers(selectionOf("role-researcher"), servers));
  expect(names).toContain("context7");
  expect(names).not.toContain("firecrawl");
  expect(names).not.toContain("playwright");
});

it("gives the analyst its chart server first, then tagged ones within the budget", () => {
  const { selected } = selectServers(selectionOf("tagged-analyst"), servers);
  expect(selected.slice(0, 2).map(({ rule }) => rule)).toEqual(["include", "tags"]);
  expect(selected.flatMap(({ tools }) => tools).length).toBeLessThanOrEqual(50);
});
