import { join } from "node:path";
import { readIntakeState, stateOfSource } from "../../catalog/intake-state.ts";
import { byCodeUnit } from "../../findings/text.ts";
import { writeJsonFile } from "../../formats/files.node.ts";
import { timestamp } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import { entryNames } from "../../formats/registry-folder.node.ts";
import { skillNames } from "../../skills/registry.ts";
import { cutoff } from "../bump/target.ts";
import type { Admitted } from "./admit.ts";
import type { Plan } from "./plan.ts";
import type { Setback } from "./setback.ts";
import { serverKeysOf } from "./taken.ts";

export interface IntakeResult {
  plan: Plan;
  admitted: Admitted[];
  /** The plan's and the trials'. */
  setbacks: Setback[];
  /** Whether the admitted entries wait in pull requests, and so may yet be declined. */
  areProposed: boolean;
}

/** Joins the plan's setbacks to the trials', and decides those that depended on how the run ended. */
export function resultOf(root: string, now: Date, plan: Plan, tried: Omit<IntakeResult, "plan">): IntakeResult {
  const state = stateOfSource(readIntakeState(root), plan.registry);
  const added = tried.areProposed ? [] : tried.admitted.map(({ manifest }) => manifest.name);
  const listed = new Set([...entryNames(root), ...skillNames(root), ...added]);
  const setbacks = [...plan.setbacks, ...tried.setbacks].map((one): Setback => {
    // A record must not lose for good to a rival that is not listed itself.
    if (one.rival && !listed.has(one.rival)) return { ...one, state: "postponed" };
    const since = one.state === "unreachable" && state.unreachable_since[one.source];
    return since && since <= cutoff(now)
      ? { ...one, state: "refused", reason: `${one.reason}. It first failed on ${since.slice(0, 10)}` }
      : one;
  });
  return { ...tried, plan, setbacks };
}

const sorted = <Value>(record: Record<string, Value>): Record<string, Value> =>
  Object.fromEntries(Object.entries(record).sort(([a], [b]) => byCodeUnit(a, b)));

/** Records the run in `registry/intake.json`. */
export function remember(root: string, now: Date, { plan, admitted, setbacks, areProposed }: IntakeResult): void {
  const stored = readIntakeState(root);
  const { refused, proposed, unreachable_since } = stateOfSource(stored, plan.registry);
  const at = timestamp(now);
  const forget = (source: string) => {
    for (const record of [refused, proposed, unreachable_since]) delete record[source];
  };

  plan.forget.forEach(forget);
  for (const { state, source, release, code, reason, fix, retry_at } of setbacks) {
    if (state === "unreachable") unreachable_since[source] ??= at;
    if (state !== "refused" || !release) continue;
    // A release with no date ages from the day on which it was first seen.
    const earlier = retry_at && refused[source]?.release === release ? refused[source].at : undefined;
    forget(source);
    refused[source] = { release, at: earlier ?? at, code, reason, fix, retry_at };
  }
  for (const { source, release, manifest } of admitted) {
    forget(source);
    if (areProposed)
      proposed[source] = { release, at, name: manifest.name, server_key: serverKeysOf(manifest)[0] ?? "" };
  }
  stored.sources[plan.registry] = {
    position: plan.position,
    refused: sorted(refused),
    proposed: sorted(proposed),
    unreachable_since: sorted(unreachable_since),
  };
  writeJsonFile(join(root, layout.intake), stored);
}
