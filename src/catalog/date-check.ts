import pLimit from "p-limit";
import { resolvePackage } from "../ecosystems/install.node.ts";
import { treeDigest } from "../ecosystems/lock-file.node.ts";
import { packageCommandOf } from "../ecosystems/package-command.ts";
import { type Finding, FindingError, warning } from "../findings/finding.ts";
import { truncate } from "../findings/text.ts";
import { layout } from "../formats/layout.ts";
import type { DateCheck } from "../formats/types.ts";
import { blocksOf, launchedPackage } from "../launch/blocks.ts";
import { explainLockDifference } from "../manifest/release/tree.ts";
import type { ProbedEntry } from "../probe/probe.ts";
import { healthFrom } from "../probe/verdict.ts";

const AT_ONCE = 4;

/**
 * Resolves the recorded version and date, as a pasted `npx --before` line does, and compares the result with the lock.
 * Nothing is installed or started. Undefined for an entry with no lock, or when the package registry cannot be asked.
 */
export async function checkDate(
  { manifest, contract, lock }: ProbedEntry,
  privateHosts: readonly string[] | undefined,
): Promise<DateCheck | undefined> {
  const pin = contract?.package;
  const command = blocksOf(manifest).flatMap(([, block]) => packageCommandOf(block) ?? [])[0];
  if (!lock || !pin?.tree_digest || !command) return undefined;

  const { tree_digest, version, resolved_at } = pin;
  const differs = (difference: string) => ({ tree_digest, matches: false, difference: truncate(difference, 4000) });
  try {
    const spec = { ...launchedPackage(manifest), ...command.spec };
    const request = { command: { ...command, spec }, pin: { version, resolved_at }, sandbox: true, privateHosts };
    const resolved = await resolvePackage(request);
    if (!resolved) return undefined;
    if (treeDigest(resolved) === tree_digest) return { tree_digest, matches: true };
    return differs(explainLockDifference(lock, resolved).join("\n"));
  } catch (cause) {
    const failure = cause instanceof FindingError ? cause.findings[0] : undefined;
    return failure && healthFrom(failure).state === "failing" ? differs(failure.what) : undefined;
  }
}

/** Adds the check to each result. The results are in the order of the entries. */
export const withDateChecks = <Result>(
  entries: readonly ProbedEntry[],
  results: readonly Result[],
  privateHosts: readonly string[] | undefined,
): Promise<(Result & { date_check?: DateCheck })[]> =>
  pLimit(AT_ONCE).map(results, async (result, place) => {
    const entry = entries[place];
    return { ...result, date_check: entry && (await checkDate(entry, privateHosts)) };
  });

export function dateFindings(name: string, check: DateCheck | undefined): Finding[] {
  if (!check || check.matches) return [];
  return [
    warning("PROBE_DATE_DRIFT", {
      file: layout.lock(name),
      what: `The recorded date of ${name} no longer gives the tree in its lock`,
      why: "`hive-mcp install` uses the lock, but Hive and pasted snippets use the date, so they run dependencies that no probe has seen.",
      detail: check.difference,
      fix: `hive-mcp registry bump ${name} --write`,
    }),
  ];
}
