import { join } from "node:path";
import { installPackage } from "../../src/ecosystems/install.node.ts";
import { packageCommandOf } from "../../src/ecosystems/package-command.ts";
import type { Entry } from "../../src/manifest/entry.node.ts";
import { observe } from "../../src/probe/observe.ts";
import { probeLaunch } from "../../src/probe/probe-launch.ts";
import { Trial } from "../../src/probe/trial/trial.ts";
import { makeWorkspace } from "../../src/probe/workspace.ts";
import { removeFolder } from "../../src/process/temp-folders.ts";
import { rowsWithoutNetwork } from "../hub-setup.ts";
import { cleanEnvironment, median, type Suite, timed } from "../measure.ts";
import { npmSettings, recordedEntries } from "../real-servers.ts";

const TIMEOUT_MS = 60_000;

/** Milliseconds that observation adds to an entry's probe. Its package stays in npm's cache. */
async function costOfObserving(entry: Entry): Promise<number> {
  const { manifest, contract, lock } = entry;
  const command = packageCommandOf(manifest.stdio);
  if (!command || !contract?.package) throw new Error(`${manifest.name} has no recorded package.`);
  const options = { now: new Date() };
  const workspace = makeWorkspace(manifest, options, true);
  const request = { command, pin: contract.package, lock, folder: workspace.packageFolder };
  // Only an install outside the sandbox fills the cache, and only one inside it may run scripts.
  const installed = await installPackage(request);
  if (manifest.probe?.install_scripts) await installPackage({ ...request, sandbox: true, runScripts: true });

  const probe = (skipsObservation: boolean) =>
    timed(async () => {
      const trial = new Trial(entry, workspace, { ...options, skipsObservation });
      await observe(await probeLaunch(manifest, installed, workspace, options), TIMEOUT_MS, trial);
    });
  const cost = (await probe(false)) - (await probe(true));
  removeFolder(workspace.root);
  return cost;
}

/** Every recorded entry, and not a sample: what observing it costs, and whether it lists the same tools confined. */
export const run: Suite = async function* (scratch) {
  const settings = npmSettings();
  process.env.npm_config_cache = settings.npm_config_cache;
  const costs = new Map<string, number>();
  for (const entry of recordedEntries()) costs.set(entry.manifest.name, await costOfObserving(entry));
  const [slowest, most] = [...costs].reduce((a, b) => (b[1] > a[1] ? b : a));
  const name = "what observation adds to a probe";
  yield { name: `${name}, the median of ${costs.size} entries`, ours: median([...costs.values()]), unit: "ms" };
  yield { name: `${name} at most, for ${slowest}`, ours: most, unit: "ms", goal: { atMost: 3000 } };

  const env = { ...cleanEnvironment, ...settings, HOME: scratch, HIVE_HOME: join(scratch, "hive") };
  yield* rowsWithoutNetwork("entries-trials.ts", [], env);
};
