import { join } from "node:path";
import { countTokens } from "../../src/contract/tokens.node.ts";
import { greet, overStdio, start } from "../hub-peers.ts";
import { placeServers, realProgram, registryServers, rowsWithoutNetwork } from "../hub-setup.ts";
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
  for (const file of ["hub-trials.ts", "hub-soak.ts"]) yield* rowsWithoutNetwork(file, [scratch]);
  yield await compactCut(join(scratch, "compact"));
};
