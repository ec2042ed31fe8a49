import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { packagesIn } from "../ecosystems/lock.ts";
import type { ExactPackage } from "../ecosystems/osv.node.ts";
import { type Finding, isError } from "../findings/finding.ts";
import { timestamp } from "../formats/json-value.ts";
import type { Contract, DateCheck, Health, Lock, ToolChange } from "../formats/types.ts";
import { summary } from "../mcp/failure.ts";
import { notRun } from "../mcp/not-run.ts";
import { type ProbedEntry, probeEntry } from "../probe/probe.ts";
import type { ProbeOptions } from "../probe/probe-options.ts";
import { withGainedEvidence } from "../probe/trial/evidence.ts";
import { healthFrom } from "../probe/verdict.ts";
import { requireSandbox } from "../process/sandbox.ts";
import { launchDigest } from "./launch-digest.ts";

/** An install waits for the network, and a start needs the processor. More at once would make starts time out. */
export const PROBES_AT_ONCE = Math.min(8, availableParallelism() + 1);

/** One entry's probe, as plain JSON that another job can apply to the registry. */
export interface HealthResult extends Health {
  name: string;
  checked_at: string;
  /** The launch that the entry had when it was probed. */
  launch_digest: string;
  /** What the probe saw, for an entry that passed and lacks a contract, a lock or some of the evidence. */
  contract?: Contract;
  lock?: Lock;
  /** Only when the run also checks dates. */
  date_check?: DateCheck;
  changes: ToolChange[];
  dependencies: ExactPackage[];
  findings: Finding[];
}

export interface HealthOptions extends Pick<ProbeOptions, "now" | "allowNetwork" | "privateHosts"> {
  /** Called with each final result. */
  onResult?: (result: HealthResult) => void;
}

/** The entries of shard `index` of `count`, from 1. */
export const shardOf = <Item>(items: readonly Item[], { index, count }: { index: number; count: number }): Item[] =>
  items.filter((_, place) => place % count === index - 1);

/** Probes entries in the sandbox, several at a time. It writes nothing. */
export async function probeEntries(entries: readonly ProbedEntry[], options: HealthOptions): Promise<HealthResult[]> {
  await requireSandbox();
  const limit = pLimit(PROBES_AT_ONCE);
  return Promise.all(
    entries.map(async (entry) => {
      const first = await limit(checkEntry, entry, options);
      // The retry goes to the back of the queue, so that a temporary fault has time to clear.
      const result = first.state === "failing" ? await limit(checkEntry, entry, options) : first;
      options.onResult?.(result);
      return result;
    }),
  );
}

async function checkEntry(
  entry: ProbedEntry,
  { now, allowNetwork, privateHosts }: HealthOptions,
): Promise<HealthResult> {
  const { manifest, contract: recorded } = entry;
  // If the manifest lists no tools and there is no contract, accept whatever the server lists. Some servers can only be
  // reached from a workflow.
  const acceptsAnyTools = !recorded && manifest.tools.length === 0;
  const about = { checked_at: timestamp(now), launch_digest: launchDigest(manifest, recorded) };
  try {
    const probed = await probeEntry(entry, { now, allowNetwork, privateHosts });
    const { contract, lock, changes } = probed;
    // A lock also names the packages of other platforms, and those that no longer install, as after malware is removed.
    const tree = entry.lock ?? lock;
    const dependencies = tree ? packagesIn(tree) : probed.dependencies;
    const findings = probed.findings.filter(({ code }) => !acceptsAnyTools || code !== "PROBE_DRIFT");
    const health: Health =
      acceptsAnyTools && contract ? { state: "passing", start_ms: probed.health.start_ms } : probed.health;
    // A server whose text fails the lint does start, but it must not be shown as passing, and its text must not be
    // recorded.
    const refusal = health.state === "passing" ? findings.find(isError) : undefined;
    const lacksSomething =
      !recorded || (!!lock && !entry.lock) || (!!contract && !!withGainedEvidence(manifest, recorded, contract));
    const addsToRecord = health.state === "passing" && !refusal && lacksSomething;
    const verdict = refusal ? healthFrom({ ...refusal, detail: undefined }) : health;
    return {
      name: manifest.name,
      ...verdict,
      ...about,
      ...(addsToRecord && { contract, lock }),
      changes,
      dependencies,
      findings,
    };
  } catch (cause) {
    // A bug in the probe does not count against the entry, and does not stop the other probes.
    const fault = notRun(
      `The probe itself failed: ${summary(cause)}`,
      "If this machine is not the cause, report it with this output.",
    );
    return { name: manifest.name, ...healthFrom(fault), ...about, changes: [], dependencies: [], findings: [fault] };
  }
}
