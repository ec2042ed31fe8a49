import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { selectServers } from "../../src/selection/select.ts";
import { assertProperty } from "../support/property.ts";

const server = (name, tools = [], fields = {}) => ({
  name,
  version: "1.0.0",
  tools: tools.map((tool) => ({ name: tool })),
  ...fields,
});
const loaded = ({ selected }) => selected.map(({ server }) => server.name);
const reasons = ({ skipped }) => Object.fromEntries(skipped.map(({ name, reason }) => [name, reason]));
const toolNames = ({ selected }) => selected.flatMap(({ tools }) => tools.map(({ name }) => name));

describe("which servers load", () => {
  const servers = [
    server("tag-b", [], { tags: ["sql"] }),
    server("role-b", [], { hive: { profiles: ["builder"] }, tags: ["sql"] }),
    server("tag-a", [], { tags: ["notes"] }),
    server("role-a", [], { hive: { profiles: ["builder"] } }),
    server("zed"),
    server("abe"),
  ];

  it("takes include as written, then the profile by name, then the tags by name", () => {
    const selection = selectServers(
      { include: ["zed", "abe", "zed"], profile: "builder", tags: ["sql", "notes"] },
      servers,
    );
    expect(selection.selected.map(({ server, rule }) => `${server.name} ${rule}`)).toEqual([
      "zed include",
      "abe include",
      "role-a profile",
      "role-b profile",
      "tag-a tags",
      "tag-b tags",
    ]);
  });

  it("lets exclude outrank everything, with no warning", () => {
    const selection = selectServers(
      { include: ["zed", "gone"], profile: "all", exclude: ["zed", "gone", "tag-a"] },
      servers,
    );
    expect(loaded(selection)).toEqual(["abe", "role-a", "role-b", "tag-b"]);
    expect(selection.findings).toEqual([]);
  });

  it("loads nothing for an empty selection", () => {
    expect(loaded(selectServers({}, servers))).toEqual([]);
  });

  it("warns of a missing server with its install command, quoted for a shell", () => {
    const { findings } = selectServers({ include: ["jira", "a; b"], versions: { jira: "1.2.0" } }, []);
    expect(findings.map(({ severity, fix }) => [severity, fix])).toEqual([
      ["warning", "hive-mcp install jira --version 1.2.0"],
      ["warning", "hive-mcp install 'a; b'"],
    ]);
  });

  it("skips another version, and says how to roll back", () => {
    const selection = selectServers({ include: ["zed", "abe"], versions: { zed: "0.9.0", abe: "1.0.0" } }, servers);
    expect(loaded(selection)).toEqual(["abe"]);
    expect(selection.findings).toMatchObject([
      { code: "MCP_VERSION_CONFLICT", fix: "hive-mcp install zed --version 0.9.0" },
    ]);
  });

  it("skips a server whole at max_tools, and still loads a later, smaller one", () => {
    const sized = [
      server("a", ["1", "2"]),
      server("b", ["3", "4"]),
      server("c", ["5"]),
      server("off", ["6"], { enabled: false }),
    ];
    const selection = selectServers({ include: ["off"], profile: "all", max_tools: 3 }, sized);
    expect(loaded(selection)).toEqual(["a", "c"]);
    expect(reasons(selection)).toEqual({ off: "disabled", b: "max_tools" });
  });

  it("lets a withdrawn server neither load nor hide another's tool", () => {
    const selection = selectServers({ profile: "all" }, [server("a", ["x"], { withdrawn: "No." }), server("b", ["x"])]);
    expect([loaded(selection), toolNames(selection), reasons(selection)]).toEqual([["b"], ["x"], { a: "withdrawn" }]);
  });

  it("does not count the servers that Hive seeds", () => {
    const selection = selectServers({ include: ["hive_tools", "a"], max_tools: 1 }, [
      server("hive_tools", ["x", "y"]),
      server("a", ["z"]),
    ]);
    expect(toolNames(selection)).toEqual(["x", "y", "z"]);
  });
});

describe("a name in exclude that is not exactly a server's", () => {
  const servers = [server("my-notes", ["read", "wipe"], { hive: { tool_namespace: "n" } }), server("wiki", ["wipe"])];
  const excluding = (name, more) => selectServers({ profile: "all", exclude: [name], ...more }, servers);
  const warned = (text) => [{ code: "SELECTION_INEXACT_EXCLUDE", what: expect.stringContaining(text) }];

  it.each(["My-Notes", " my-notes", "my_notes\t"])("%j still takes the server away, with a warning", (name) => {
    expect(loaded(excluding(name))).toEqual(["wiki"]);
    expect(excluding(name).findings).toMatchObject(warned('taken to mean "my-notes"'));
  });

  it("takes a tool of that name from every server, and from the count for max_tools", () => {
    expect([...excluding("wipe", { max_tools: 1 }).tools.keys()]).toEqual(["n_read"]);
    expect([...excluding("n_wipe").tools.keys()]).toEqual(["n_read", "wipe"]);
    expect(excluding("wipe").findings).toMatchObject(warned('a tool of "my-notes" and "wiki"'));
  });

  it("is reported when it matches nothing", () => {
    expect(excluding("ntoes").findings).toMatchObject(warned("not the name of an installed server"));
  });
});

describe("tool names", () => {
  it.each([
    ["git", "log", "git_log"],
    ["git", "git_log", "git_log"],
    ["git", "git-log", "git-log"],
    ["git", "gitLog", "gitLog"],
    ["git", "git", "git"],
    ["git", "github_log", "git_github_log"],
    ["git", "GITHUB", "git_GITHUB"],
    ["git_", "log", "git_log"],
    ["my-db", "my_db_query", "my_db_query"],
  ])("in the namespace %s, %s is %s", (tool_namespace, tool, expected) => {
    expect(toolNames(selectServers({ profile: "all" }, [server("s", [tool], { hive: { tool_namespace } })]))).toEqual([
      expected,
    ]);
  });

  it("does not let a namespace hide one of the server's own tools", () => {
    const git = server("s", ["log", "git_log"], { hive: { tool_namespace: "git" } });
    expect(toolNames(selectServers({ profile: "all" }, [git]))).toEqual(["log", "git_log"]);
  });

  it("gives a shared name to the first server", () => {
    const selection = selectServers({ include: ["b", "a"] }, [server("a", ["search", "own"]), server("b", ["search"])]);
    expect(toolNames(selection)).toEqual(["search", "own"]);
    expect(selection.shadowed).toEqual([{ server: "a", tool: "search", name: "search", winner: "b" }]);
  });
});

it("accounts for every server and every tool, whatever the selection", () => {
  const name = fc.constantFrom("a", "b", "c", "constructor", "__proto__");
  const servers = fc.uniqueArray(
    fc.record({ name, enabled: fc.boolean(), tags: fc.array(name), tools: fc.array(fc.record({ name })) }),
    { selector: (candidate) => candidate.name },
  );
  const selections = fc.record({
    include: fc.array(name),
    exclude: fc.array(name, { maxLength: 1 }),
    tags: fc.array(name),
    max_tools: fc.nat(15),
    versions: fc.constant({}),
  });
  const accounted = fc.property(selections, servers, (asked, available) => {
    const selection = selectServers(asked, available);
    const named = new Set([...asked.include, ...available.map((candidate) => candidate.name)]);
    expect([...loaded(selection), ...selection.skipped.map((skipped) => skipped.name)].sort()).toEqual(
      [...named].sort(),
    );
    const offered = selection.selected.flatMap(({ server }) => server.tools).length;
    const allowed = offered - selection.denied.length;
    expect(new Set(toolNames(selection)).size + selection.shadowed.length).toBe(allowed);
    expect(allowed).toBeLessThanOrEqual(asked.max_tools);
    expect(selectServers(asked, available.toReversed())).toEqual(selection);
  });
  assertProperty(accounted, { seed: 1 });
});
