import { describe, expect, it } from "vitest";
import { diffReleases } from "../../src/manifest/release/diff.ts";
import { toolSummaries } from "../../src/probe/record.ts";
import { matchesPattern } from "../../src/selection/rules.ts";
import { selectServers } from "../../src/selection/select.ts";
import { toolFilterOf } from "../../src/selection/tool-filter.ts";
import { codesOf } from "../support/cli.ts";
import { manifestOf } from "../support/registry.ts";

const TOOLS = [{ name: "list", annotations: { readOnlyHint: true } }, { name: "get_row" }, { name: "drop_table" }];
const db = (name = "db", more = {}) => ({
  name,
  tools: TOOLS,
  tags: ["sql"],
  markedTools: [{ name: "get_row", read_only: true }],
  ...more,
});
const namesFor = (selection, servers = [db()]) => [...selectServers(selection, servers).tools.keys()];

describe("tool rules", () => {
  it.each([
    [{ allow: ["*_*"] }, ["get_row", "drop_table"]],
    [{ allow: ["*_*"], deny: ["drop*"] }, ["get_row"]],
    [{ allow: [] }, []],
    [{ deny: [" Drop-Table"] }, ["list", "get_row"]],
    [{ read_only: true }, ["list", "get_row"]],
    [{ read_only: true, allow: ["drop_table", "list"] }, ["list"]],
    [{ prefix: "x", deny: ["x_list"] }, ["x_get_row", "x_drop_table"]],
  ])("%j leaves %j", (rules, names) => {
    expect(namesFor({ servers: { db: rules } })).toEqual(names);
  });

  it("reads only * as special, and quickly", () => {
    expect([matchesPattern("a.c", "abc"), matchesPattern("ab*bc", "abc"), matchesPattern("a*c*", "abc")]).toEqual([
      false,
      false,
      true,
    ]);
    expect(matchesPattern(`${"*a".repeat(50)}b`, "a".repeat(5000))).toBe(false);
  });

  it("puts a second name before an entry's tools, unless the prefix is empty", () => {
    const namesOf = (rules) => namesFor({ servers: { orders: { ...rules, allow: ["list"] } } }, [db("orders")]);
    expect([{ use: "db" }, { use: "db", prefix: "" }, { use: "npm:db" }].flatMap(namesOf)).toEqual([
      "orders_list",
      "list",
      "list",
    ]);
  });

  it("counts what is left towards max_tools", () => {
    const servers = [db("db", { rules: { deny: ["drop_table"] } })];
    expect(namesFor({ include: ["db"], max_tools: 2 }, servers)).toEqual(["list", "get_row"]);
    expect(namesFor({ include: ["db"], max_tools: 2 })).toEqual([]);
  });

  it("reports each pattern that matches nothing", () => {
    const { findings } = selectServers({ servers: { db: { allow: ["list", "lst"], deny: ["delete_*"] } } }, [db()]);
    expect(findings.map(({ what }) => what)).toEqual([
      '"lst" in "allow" matches no tool of "db"',
      '"delete_*" in "deny" matches no tool of "db"',
    ]);
  });

  it.each([{ include: ["db"] }, { profile: "all" }, { tags: ["sql"] }])(
    "warns that Hive would load %j whole",
    (asks) => {
      const rules = { deny: ["drop_table"] };
      const codesWith = (ofMachine) =>
        codesOf(selectServers({ ...asks, servers: { db: rules } }, [db()], [], ofMachine).findings);
      expect([codesWith([]), codesWith([{ name: "db", rules }])]).toEqual([["SELECTION_RULES_BYPASSED"], []]);
    },
  );

  it("become exact names for a client, or nothing when the tools are not known", () => {
    const filter = (rules, tools = TOOLS) => toolFilterOf(db("db", { rules, tools }));
    expect(filter({ deny: ["drop_table"] })).toEqual({ deny: ["drop_table"] });
    expect(filter({ deny: ["drop_*"] })).toEqual({ allow: ["list", "get_row"], deny: ["drop_table"] });
    expect([filter({ allow: ["a"] }, []), filter({ deny: ["a*"] }, [])]).toEqual([
      { allow: ["a"], deny: [] },
      undefined,
    ]);
  });
});

describe("a manifest's read-only mark", () => {
  const marked = { name: "get_row", description: "Reads.", read_only: true };
  const release = (tool, properties = {}) => ({
    manifest: manifestOf("db", { tools: [tool] }),
    listing: { tools: [{ name: "get_row", inputSchema: { type: "object", properties } }] },
  });
  const toApprove = (before, after) =>
    diffReleases(before, after).changes.flatMap((change) => (change.needs_maintainer ? change.text : []));

  it("needs a maintainer when it is new, or its tool takes new input", () => {
    const plain = release({ ...marked, read_only: undefined });
    expect(toApprove(plain, release(marked))).toEqual(["`get_row` is now marked read-only"]);
    expect(toApprove(release(marked), release(marked, { erase: { type: "boolean" } }))).toHaveLength(1);
    expect(toApprove(release(marked), plain)).toEqual([]);
  });

  it("outlasts a new record of the tools", () => {
    expect(toolSummaries([marked], [{ name: "get_row" }])).toEqual([marked]);
  });
});
