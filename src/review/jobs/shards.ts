import { join } from "node:path";
import type * as z from "zod/mini";
import { dateFindings, withDateChecks } from "../../catalog/date-check.ts";
import { probeEntries, shardOf } from "../../catalog/health.ts";
import { launchDigest } from "../../catalog/launch-digest.ts";
import { readHistory } from "../../catalog/load.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { type Finding, isError, usageError } from "../../findings/finding.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import type { History } from "../../formats/types.ts";
import type { Entry } from "../../manifest/entry.node.ts";
import { validateEntries } from "../../manifest/validate.node.ts";
import { canBump, findBumps } from "../bump/find.ts";
import { readArtifact, refusedArtifact, writeArtifact } from "./artifacts.ts";
import { type Job, setOutput, variable } from "./job.ts";

const ENTRIES_PER_SHARD = 50;
/** GitHub's limit on a matrix. */
const MAX_SHARDS = 256;

export type Listed = Entry & { history?: History };

/** Looks at what the history lacks, and not at what one push changed, so that a skipped run loses nothing. */
function isUnrecorded({ manifest, contract, history }: Listed): boolean {
  if (history?.launch_digest !== launchDigest(manifest, contract)) return true;
  const release = history.releases.find(({ version }) => version === manifest.version);
  const pin = contract?.package;
  const canBeLocked = pin && ADAPTERS[pin.ecosystem].pinnedBy === "version" && history.health.state === "passing";
  const lacksLock = !!canBeLocked && !release?.package?.tree_digest;
  return !!contract && (!release || lacksLock);
}

const TASKS: Record<string, (entry: Listed) => boolean> = { publish: isUnrecorded, health: () => true, bump: canBump };

/** Every job of a run has the same commit, so each works out the same shards for itself. */
function planShards({ root, now }: Job, task: string): Listed[][] {
  const concerns = getOwnProperty(TASKS, task);
  if (!concerns) throw usageError(`There is no task "${task}"`, `Name one of ${Object.keys(TASKS).join(", ")}.`);
  const { entries, findings } = validateEntries({ root, now });
  const refused = findings.filter(isError).map(({ file = "" }) => join(root, file));
  const chosen = entries
    .filter(({ manifest }) => !manifest.withdrawn)
    .filter(({ manifest: { name }, folder }) => folder === join(root, layout.entry(name)))
    .filter(({ folder }) => !refused.some((file) => file.startsWith(`${folder}/`)))
    .map((entry) => ({ ...entry, history: readHistory(root, entry.manifest.name) }))
    .filter(concerns);
  return intoShards(chosen);
}

export function intoShards<Item>(items: Item[]): Item[][] {
  const count = Math.min(MAX_SHARDS, Math.ceil(items.length / ENTRIES_PER_SHARD));
  return Array.from({ length: count }, (_, place) => shardOf(items, { index: place + 1, count }));
}

export const setMatrix = (shards: unknown[]): void =>
  setOutput("shards", JSON.stringify(shards.map((_, place) => place + 1)));

export function planMatrix(job: Job, task: string): Finding[] {
  setMatrix(planShards(job, task));
  return [];
}

export async function probeShard(job: Job, task: string): Promise<Finding[]> {
  const shard = Number(variable("SHARD"));
  const entries = planShards(job, task)[shard - 1] ?? [];
  const options = { now: job.now, allowNetwork: true, privateHosts: readSettings(job.root).private_hosts };
  const probed: { name: string; state: string; reason?: string }[] =
    task === "bump" ? await findBumps(entries, options) : await probeEntries(entries, options);
  const checked = task === "health" ? await withDateChecks(entries, probed, options.privateHosts) : undefined;
  const results = checked ?? probed;
  for (const { name, state, reason = "" } of results) job.log(`${name}: ${state} ${reason}`);
  writeArtifact(join(job.results(), `shard-${shard}`), results);
  return (checked ?? []).flatMap(({ name, date_check }) => dateFindings(name, date_check));
}

export const collectShards = <Result extends { name: string }>(job: Job, task: string, form: z.ZodMiniType<Result[]>) =>
  pairWithResults(job, planShards(job, task), form);

/** Pairs each result with its entry. A shard that has a result for another shard's entry is ignored entirely. */
export function pairWithResults<Item extends { manifest: { name: string } }, Result extends { name: string }>(
  job: Job,
  shards: Item[][],
  form: z.ZodMiniType<Result[]>,
) {
  const findings: Finding[] = [];
  // When only one artifact arrives, however many were planned, it is downloaded with no folder of its own.
  const lone = readArtifact(job.results(), form);
  const accepted = shards.flatMap((entries, place) => {
    const loneIsThisShard = shards.length === 1 || entries.some(({ manifest }) => manifest.name === lone?.[0]?.name);
    const results = (loneIsThisShard && lone) || readArtifact(join(job.results(), `shard-${place + 1}`), form);
    const pairs = entries.flatMap((entry) => {
      const result = results?.find(({ name }) => name === entry.manifest.name);
      return result ? { entry, result } : [];
    });
    if (pairs.length === results?.length) return pairs;
    findings.push(
      refusedArtifact(`Shard ${place + 1} left ${results ? "results that are not its own" : "no well-formed results"}`),
    );
    return [];
  });
  return { accepted, findings };
}
