import { join } from "node:path";
import { treeDigest } from "../ecosystems/lock-file.node.ts";
import { error, type Finding, warning } from "../findings/finding.ts";
import { writeJsonFile } from "../formats/files.node.ts";
import { layout } from "../formats/layout.ts";
import type { Contract, Health, History, Lock, ToolChange } from "../formats/types.ts";
import { lockMismatch } from "../manifest/check-lock.node.ts";
import { readEntry } from "../manifest/entry.node.ts";
import { withGainedEvidence } from "../probe/trial/evidence.ts";
import { writeRecord } from "../probe/write-record.ts";
import type { HealthResult } from "./health.ts";
import { recordRelease, recordRun } from "./history.ts";
import { launchDigest } from "./launch-digest.ts";
import { type CatalogEntry, readHistory } from "./load.ts";
import { archivedLock, archiveLock } from "./release-locks.ts";

/** With this many entries or fewer, all of them can really be broken at once. */
const MIN_FOR_OUTAGE = 5;

type Recordable = Omit<HealthResult, "changes" | "dependencies" | "findings"> & Partial<Pick<HealthResult, "changes">>;

function driftedTools(changes: ToolChange[] = []): Health["drift"] {
  const names = (kind: ToolChange["kind"]) => [
    ...new Set(changes.filter((change) => change.tool && change.kind === kind).map(({ tool }) => tool)),
  ];
  if (!changes.some(({ tool }) => tool)) return undefined;
  return { added: names("added"), removed: names("removed"), changed: names("changed") };
}

/** When most of the entries that were tried fail, the fault is more likely ours than theirs. */
export function outageIn(results: readonly Pick<Health, "state">[]): Finding | undefined {
  const tried = results.filter(({ state }) => state !== "unchecked").length;
  const failed = results.filter(({ state }) => state === "failing").length;
  if (tried <= MIN_FOR_OUTAGE || failed * 2 <= tried) return undefined;
  return error("PROBE_OUTAGE", {
    what: `${failed} of ${tried} entries failed`,
    why: "That points to a fault of this machine, so nothing is recorded.",
    fix: "Look for what their errors have in common, then run it again.",
  });
}

type RecordedEntry = Pick<CatalogEntry, "manifest" | "contract" | "lock" | "history">;

/** What an entry lacks and a passing probe gives it: a contract with its lock, or a contract's lock or evidence. */
function firstRecord(entry: RecordedEntry, { state, contract, lock }: Recordable) {
  const { manifest, contract: recorded } = entry;
  if (state !== "passing" || !contract) return undefined;
  if (!recorded) return { contract, lock };
  const gained = withGainedEvidence(manifest, recorded, contract);
  const pin = lock &&
    recorded.package &&
    !recorded.package.tree_digest && { ...recorded.package, tree_digest: treeDigest(lock) };
  if (pin && !lockMismatch(pin, lock)) return { contract: { ...(gained ?? recorded), package: pin }, lock };
  return gained && { contract: gained, lock: entry.lock };
}

/** An entry's history after a result, and its first record if it gets one. Undefined when the launch has changed since. */
export function applyResult(
  entry: RecordedEntry,
  result: Recordable,
  lastReleaseLock?: Lock,
): { history: History; firstContract?: Contract; lock?: Lock } | undefined {
  const { manifest } = entry;
  if (result.launch_digest !== launchDigest(manifest, entry.contract)) return undefined;
  const { state, code, reason, stderr, start_ms, checked_at: at } = result;
  const first = firstRecord(entry, result);
  const { contract, lock } = first ?? entry;
  const drift = state === "drifted" ? driftedTools(result.changes) : undefined;
  const health = { state, code, reason, stderr, start_ms, drift };
  const afterRun = recordRun(entry.history, { at, health, launchDigest: launchDigest(manifest, contract) });
  const dateCheck = [result.date_check, afterRun.date_check].find(
    (check) => check && check.tree_digest === contract?.package?.tree_digest,
  );
  const history = { ...afterRun, date_check: dateCheck };
  if (state !== "passing" || !contract) return { history };
  return {
    history: recordRelease(history, manifest, contract, at, { before: lastReleaseLock, after: lock }),
    firstContract: first?.contract,
    lock,
  };
}

/** Writes each result into the registry, or none after an outage. A recorded contract is never replaced, but it can gain a lock and evidence. */
export function writeResults(root: string, results: readonly Recordable[]): Finding[] {
  const outage = outageIn(results);
  if (outage) return [outage];
  // Every file is read before any is written, so that a damaged one stops the whole and not half.
  const updates = results.map((result) => {
    const entry = { ...readEntry(join(root, layout.manifest(result.name))), history: readHistory(root, result.name) };
    const lastLock = archivedLock(root, result.name, entry.history?.releases.at(-1));
    return { name: result.name, update: applyResult(entry, result, lastLock) };
  });
  return updates.flatMap(({ name, update }) => {
    if (!update) {
      const fix = `Run \`hive-mcp registry health ${name} --write\`.`;
      return warning("PROBE_RESULT_STALE", {
        what: `The launch of ${name} has changed since it was probed`,
        why: "The result is not recorded.",
        fix,
      });
    }
    if (update.firstContract) writeRecord(join(root, layout.entry(name)), update.firstContract, update.lock);
    if (update.lock) archiveLock(root, name, update.history, update.lock);
    writeJsonFile(join(root, layout.history(name)), update.history);
    return [];
  });
}
