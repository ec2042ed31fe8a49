// Starts each recorded entry confined and plainly. They are other people's programs, so `suites/entries.ts` runs this
// file with no network.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../src/findings/finding.ts";
import { layout } from "../src/formats/layout.ts";
import { packageRoot } from "../src/formats/package-root.node.ts";
import type { Manifest } from "../src/formats/types.ts";
import { startPlanOf } from "../src/local/running/start.ts";
import { requireServer } from "../src/local/servers/find.ts";
import { removeServers } from "../src/local/servers/remove.ts";
import { startAndList } from "../src/mcp/start-and-list.ts";
import { makeWorkspace } from "../src/probe/workspace.ts";
import { hiveMcp, measureOnce, type Row } from "./measure.ts";
import { recordedEntries } from "./real-servers.ts";

Object.assign(process.env, { HIVE_MCP_SECRETS: "file", npm_config_offline: "true" });

async function requireSameTools(manifest: Manifest): Promise<void> {
  const { name } = manifest;
  const fakeValues = Object.entries(makeWorkspace(manifest, { now: new Date() }, true).values);
  const settings = fakeValues.flatMap(([variable, value]) => ["--set", `${variable}=${value}`]);
  const args = ["install", name, "--index", join(packageRoot, layout.index), "--accept-sensitive", ...settings];
  measureOnce(hiveMcp(args, { env: process.env as Record<string, string> }));

  const { plan, timeoutMs } = await startPlanOf(requireServer(name));
  if (!plan.confine) throw new Error("It is not confined.");
  const confined = await startAndList(plan, { timeoutMs, killWhenDone: true });
  const plain = await startAndList({ ...plan, confine: undefined }, { timeoutMs, killWhenDone: true });
  await removeServers([name]);
  if (!isDeepStrictEqual(confined.listing.tools, plain.listing.tools)) throw new Error("Its tools differ.");
}

const entries = recordedEntries();
let same = 0;
for (const { manifest } of entries)
  try {
    await requireSameTools(manifest);
    same++;
  } catch (cause) {
    console.error(`${manifest.name}: ${messageOf(cause)}`);
  }
const baseline = { name: "all recorded entries", value: entries.length };
const row: Row = {
  name: "the same tools confined as not",
  ours: same,
  unit: "entries",
  baseline,
  goal: { atLeast: 1 },
};
console.log(JSON.stringify(row));
