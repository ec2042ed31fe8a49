import { mkdtempSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import type { IndexEntry, RegistryIndex } from "../../src/formats/types.ts";
import { writeScratchJson } from "../corpus.ts";
import { WITHOUT_NETWORK } from "../hub-setup.ts";
import { hiveMcp, measureOnce, type Suite } from "../measure.ts";
import { fillNpmCache, networkSettings, npmSettings, writeNodeStandIn } from "../real-servers.ts";

const INDEX = join(packageRoot, layout.index);

/** Eight listed servers, with what people paste beside their packages. */
const pasted = (home: string): Record<string, { args?: string[]; env?: Record<string, string> }> => ({
  "brave-search": { env: { BRAVE_API_KEY: "a-made-up-key" } },
  context7: {},
  everything: {},
  filesystem: { args: [home] },
  memory: { env: { MEMORY_FILE_PATH: join(home, "memory.jsonl") } },
  playwright: { args: ["--headless"] },
  "sequential-thinking": {},
  tavily: { env: { TAVILY_API_KEY: "a-made-up-key" } },
});

/**
 * `connect --move` on eight real servers. A server may start only with no network, so it is run twice: with empty caches
 * until each server would start, and then whole, from that cache. The sum counts the unpacking twice.
 */
export const run: Suite = async function* (scratch) {
  const { servers }: RegistryIndex = JSON.parse(readFileSync(INDEX, "utf8"));
  const entries = Object.keys(pasted("")).map((name) => servers[name] as IndexEntry);
  const settings = { ...networkSettings(), ...npmSettings() };

  function timeMove(env: Record<string, string>, prefix: string[], startsServers: boolean): number {
    const home = mkdtempSync(join(scratch, "home-"));
    const mcpServers = entries.map(({ name, package: pin }) => {
      const { args = [], env } = pasted(home)[name] ?? {};
      return [name, { command: "npx", args: ["-y", `${pin?.name}@latest`, ...args], env }];
    });
    writeScratchJson(join(home, ".cursor/mcp.json"), { mcpServers: Object.fromEntries(mcpServers) });
    const [programs, marker] = [join(home, "bin"), join(home, "started")];
    if (!startsServers) writeNodeStandIn(programs, marker);
    const { milliseconds } = measureOnce({
      argv: [...prefix, ...hiveMcp(["connect", "cursor", "--move", "--yes", "--index", INDEX]).argv],
      env: { ...env, HOME: home, HIVE_HOME: join(home, ".hive"), PATH: programs + delimiter + process.env.PATH },
      status: startsServers ? 0 : 1,
    });
    if (!startsServers && readFileSync(marker, "utf8").trim().split("\n").length !== entries.length)
      throw new Error("Not every server reached the stand-in for node.");
    return milliseconds;
  }

  // First with no network, to show that the stand-in keeps the servers from starting.
  fillNpmCache(entries, settings);
  timeMove(settings, WITHOUT_NETWORK, false);

  const cold = { ...settings, npm_config_cache: join(scratch, "cache") };
  const download = timeMove(cold, [], false);
  yield { name: "connect --move, 8 servers, until their packages are in place", ours: download, unit: "ms" };
  const whole = timeMove(cold, WITHOUT_NETWORK, true);
  yield { name: "connect --move, 8 servers, with their packages in npm's cache", ours: whole, unit: "ms" };
  yield { name: "the sum of those two", ours: download + whole, unit: "ms", goal: { atMost: 60_000 } };
};
