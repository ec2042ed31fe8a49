import { join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { writeScratchJson } from "../corpus.ts";
import { compareRuns, hiveMcp, measureOnce, median, type Suite } from "../measure.ts";

const FIXTURE = join(packageRoot, "tests/support/servers/fixture.mjs");
const contractOf = (name: string) => join(packageRoot, layout.contract(name));

/** Commands that can be run again and again. Those that start a server start the tests' own. */
const REPEATABLE = [
  ["--help"],
  ["search", "take a screenshot"],
  ["list", "--available"],
  ["snippet", "playwright", "--client", "vscode"],
  ["diff", contractOf("gitlab-reference"), contractOf("gitlab")],
  ["suggest", packageRoot],
  ["config", "own", "--set", "MODE=fast"],
  ["disable", "own"],
  ["enable", "own"],
  ["health", "own"],
  ["doctor", "own"],
  ["accept", "own"],
  ["inspect", "own"],
  ["why-not", "own", "--agent", "agent"],
  ["update", "--dry-run"],
  ["token"],
  ["skill", "install", "text-stats", "--overwrite"],
  ["skill", "list"],
  ["skill", "run", join(packageRoot, layout.skills, "text-stats"), "--input", '{"text": "One two."}'],
  ["test", "fixture"],
];

/** Commands that need a new name each time. */
const ONCE_EACH: Record<string, (name: string) => string[]> = {
  add: (name) => ["add", "--name", name, "--transport", "http", "--url", "http://127.0.0.1:9/mcp"],
  remove: (name) => ["remove", name],
  import: (name) => ["import", `${name}.json`],
  init: (name) => ["init", "--name", name, "--", process.execPath, FIXTURE, name],
  "skill new": (name) => ["skill", "new", `${name}-skill`],
};

const titleOf = ([first = "", second]: string[]) =>
  first === "skill" || second?.startsWith("--") ? `${first} ${second}` : first;

export const run: Suite = async function* (scratch) {
  const inScratch = (args: string[]) => hiveMcp(args, { cwd: scratch, env: { HOME: scratch } });
  writeScratchJson(join(scratch, "agent/mcp_registry.json"), { include: ["own"] });
  measureOnce(inScratch(["config", "--index-url", join(packageRoot, layout.index)]));
  measureOnce(
    inScratch(["add", "--name", "own", "--transport", "stdio", "--command", process.execPath, "--", FIXTURE]),
  );
  measureOnce(inScratch(["init", "--name", "fixture", "--", process.execPath, FIXTURE]));
  for (const args of REPEATABLE) yield compareRuns(titleOf(args), inScratch(args), { rounds: 5 });

  const names = ["a", "b", "c", "d", "e"].map((letter) => `server-${letter}`);
  for (const name of names)
    writeScratchJson(join(scratch, `${name}.json`), { mcpServers: { [name]: { command: name } } });
  for (const [title, argsFor] of Object.entries(ONCE_EACH)) {
    const runs = names.map((name) => measureOnce(inScratch(argsFor(name))));
    yield {
      name: title,
      ours: median(runs.map((one) => one.milliseconds)),
      unit: "ms",
      peakMegabytes: runs.at(-1)?.peakMegabytes,
    };
  }
};
