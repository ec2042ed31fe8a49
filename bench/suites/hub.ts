import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { countTokens } from "../../src/contract/tokens.node.ts";
import { greet, overStdio, start } from "../hub-peers.ts";
import { placeServers, realProgram, registryServers, WITHOUT_NETWORK } from "../hub-setup.ts";
import { hiveMcp, type Row, type Suite } from "../measure.ts";

async function compactCut(home: string): Promise<Row> {
  const servers = registryServers();
  placeServers(join(home, "mcp_registry"), servers);
  async function tokensWith(...flags: string[]): Promise<number> {
    const hub = start(hiveMcp(["serve", ...flags], { env: { HIVE_HOME: home } }));
    const { tools } = await greet(overStdio(hub)).finally(hub.stop);
    return countTokens(tools).total;
  }
  return {
    name: `The tool list with --compact, ${servers.length} registry servers`,
    ours: await tokensWith("--compact"),
    unit: "tokens",
    baseline: { name: "the whole list", value: await tokensWith() },
    goal: { atMost: 0.05 },
  };
}

export const run: Suite = async function* (scratch) {
  // Installing needs the network, which the trials do not have.
  realProgram("mcp-proxy");
  for (const file of [new URL("../hub-trials.ts", import.meta.url), new URL("../hub-soak.ts", import.meta.url)]) {
    const trials = fileURLToPath(file);
    const command = [...WITHOUT_NETWORK, process.execPath, "--import", "tsx", trials, scratch];
    for await (const line of execa({ timeout: 600_000 })`${command}`) yield JSON.parse(line);
  }
  yield await compactCut(join(scratch, "compact"));
};
