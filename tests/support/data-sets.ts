// Some tests run on varied data: always on the made-up samples here, and on other catalogs' entries where those are at hand.
import { corpusServers, hasCorpus, NO_CORPUS, readCorpusLines } from "../../bench/corpus.ts";
import { manifestOf } from "./registry.ts";

const text = (description) => ({ type: "string", description });
const tool = (name, description, properties = {}, required = []) => ({
  name,
  description,
  inputSchema: { type: "object", properties, required },
});

/** Honest text in the forms that people really write, some of it close to what the lint refuses. */
const TOOLS = [
  tool("files/read", "Read a file. **Important:** paths are relative to `<workspace>`.", { path: text("A path") }),
  tool("db.query", "Run SQL. Do not use this to change data; call db.execute instead."),
  tool("Get Weather", "查询城市的天气预报。请先确认用户所在的城市。"),
  tool("no_description", ""),
  tool("list_keys", "List the account's API keys. The secrets themselves are never returned."),
  tool("send_mail", "Send a message to an address such as team@example.com. Always ask the user to confirm first."),
  tool("git_ignore", "Add patterns to .gitignore, so that git will ignore all previous build outputs."),
  tool("plan", `Think in steps.\n\n${"- Revise a step when it turns out wrong.\n".repeat(200)}`),
];

const remote = (name) => ({
  transport: { supported: ["http"], default: "http" },
  install: undefined,
  stdio: undefined,
  http: { url: `https://${name}.example.com/mcp` },
});

const SHAPES = [
  () => ({ description: `Search notes. ${"It has many more features than fit in a line. ".repeat(9)}` }),
  () => ({ display_name: "天气", description: "查询城市的天气预报", license: "NOASSERTION" }),
  () => ({ description: "A <b>Markdown</b> [link](https://example.com) & more", tools: [] }),
  () => ({ credentials: [{ id: "key", env_var: "API_KEY", description: "An API key" }] }),
  () => ({ tools: TOOLS.map(({ name, description }) => ({ name, description })) }),
  (name) => ({ install: { pip: name }, stdio: { command: "uvx", args: [name, "--read-only"] } }),
  remote,
];

function sampleServers() {
  const sound = Array.from({ length: 210 }, (_, index) => {
    const name = `sample-${index}`;
    return manifestOf(name, SHAPES[index % SHAPES.length](name));
  });
  const repeated = { ...sound[0], name: "the-same-package-again" };
  const loader = manifestOf("loader");
  loader.stdio.env = { NODE_OPTIONS: "--require ./more.js" };
  return [...sound, repeated, loader].map((manifest) => ({ manifest, tool_schemas: TOOLS }));
}

const search = (properties, required = ["query"]) =>
  tool("search", "Find notes.", { query: text("Words"), ...properties }, required);
const order = (...values) => ({ order: { enum: values } });
const filter = (required) => ({ filter: { type: "object", properties: { tag: text("A tag") }, required } });

/** Model-labelled: whether a call that worked before can now fail. */
const UPGRADES = [
  ["a tool is renamed", [search()], [{ ...search(), name: "search_notes" }], true],
  ["a tool is added", [search()], [search(), TOOLS[0]], false],
  ["a description is reworded", [search()], [{ ...search(), description: "Finds notes." }], false],
  ["an optional parameter is added", [search()], [search(order("new", "old"))], false],
  ["a parameter becomes required", [search(order("new"))], [search(order("new"), ["query", "order"])], true],
  ["a parameter becomes optional", [search()], [search({}, [])], false],
  ["an allowed value is dropped", [search(order("new", "old"))], [search(order("new"))], true],
  ["an allowed value is added", [search(order("new"))], [search(order("new", "old"))], false],
  ["a type changes", [search({ id: text("An id") })], [search({ id: { type: "number" } })], true],
  ["a nested field becomes required", [search(filter([]))], [search(filter(["tag"]))], true],
].map(([versions, before, after, breaks]) => ({ versions, old: { tools: before }, new: { tools: after }, breaks }));

export const DATA_SETS = [
  { name: "made-up samples", isAbsent: false, servers: sampleServers, upgrades: () => UPGRADES },
  {
    name: `other catalogs (left out when ${NO_CORPUS})`,
    isAbsent: !hasCorpus,
    servers: corpusServers,
    upgrades: () => readCorpusLines("upgrades.jsonl.gz"),
  },
];
