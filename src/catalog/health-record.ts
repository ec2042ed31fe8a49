import { join } from "node:path";
import { error, type Finding, warning } from "../findings/finding.ts";
import { writeJsonFile } from "../formats/files.node.ts";
import { layout } from "../formats/layout.ts";
import type { Contract, Health, History, Manifest } from "../formats/types.ts";
import { readEntry } from "../manifest/entry.node.ts";
import { writeRecord } from "../probe/write-record.ts";
import type { HealthResult } from "./health.ts";
import { recordRelease, recordRun } from "./history.ts";
import { launchDigest } from "./launch-digest.ts";
import { readHistory } from "./load.ts";
import { archiveLock, withTreeDigest } from "./release-locks.ts";

/** Up to this many entries may all be broken at once. */
const HANDFUL = 5;

type Recordable = Omit<HealthResult, "changes" | "dependencies" | "findings">;

/** When most of the entries that were tried fail, the fault is more likely ours than theirs. */
export function outageIn(results: readonly Pick<Health, "state">[]): Finding | undefined {
  const tried = results.filter(({ state }) => state !== "unchecked").length;
  const failed = results.filter(({ state }) => state === "failing").length;
  if (tried <= HANDFUL || failed * 2 <= tried) return undefined;
  return error("PROBE_OUTAGE", {
    what: `${failed} of ${tried} entries failed`,
    why: "That points to a fault of this machine, so nothing is recorded.",
    fix: "Look for what their errors have in common, then run it again.",
  });
}

/** An entry's history after a result, and its contract if it is the first. Undefined when the launch has changed since. */
export function applyResult(
  { manifest, contract: recorded, history: earlier }: { manifest: Manifest; contract?: Contract; history?: History },
  result: Recordable,
): { history: History; firstContract?: Contract } | undefined {
  if (result.launch_digest !== launchDigest(manifest, recorded)) return undefined;
  const { state, code, reason, stderr, start_ms, checked_at: at } = result;
  const firstContract = state === "passing" && !recorded ? result.contract : undefined;
  const contract = recorded ?? firstContract;
  const health = { state, code, reason, stderr, start_ms };
  const history = recordRun(earlier, { at, health, launchDigest: launchDigest(manifest, contract) });
  if (state !== "passing" || !contract) return { history };
  const released = recordRelease(history, manifest, contract, at);
  return { history: withTreeDigest(released, manifest.version, contract.package), firstContract };
}

/** Writes each result into the registry, or none after an outage. A recorded contract is never replaced. */
export function writeResults(root: string, results: readonly Recordable[]): Finding[] {
  const outage = outageIn(results);
  if (outage) return [outage];
  // Every file is read before any is written, so that a damaged one stops the whole and not half.
  const updates = results.map((result) => {
    const entry = { ...readEntry(join(root, layout.manifest(result.name))), history: readHistory(root, result.name) };
    return { name: result.name, lock: entry.contract ? entry.lock : result.lock, update: applyResult(entry, result) };
  });
  return updates.flatMap(({ name, lock, update }) => {
    if (!update) {
      const fix = `Run \`hive-mcp registry health ${name} --write\`.`;
      return warning("PROBE_RESULT_STALE", {
        what: `The launch of ${name} has changed since it was probed`,
        why: "The result is not recorded.",
        fix,
      });
    }
    if (update.firstContract) writeRecord(join(root, layout.entry(name)), update.firstContract, lock);
    if (lock) archiveLock(root, name, update.history, lock);
    writeJsonFile(join(root, layout.history(name)), update.history);
    return [];
  });
}
