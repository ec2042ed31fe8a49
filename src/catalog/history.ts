import { diffTools } from "../contract/diff.ts";
import { toolDigest, toolsDigest } from "../contract/digest.node.ts";
import { dayNumber } from "../formats/time.ts";
import type { Contract, Health, History, Manifest, Release } from "../formats/types.ts";
import { pinManifest } from "../launch/pin.ts";

const KEPT_DAYS = 90;

export interface Run {
  at: string;
  health: Health;
  launchDigest: string;
}

/** `unchecked` is no attempt, so it never replaces a result. Nor does a run that is older than the last. */
export function recordRun(earlier: History | undefined, { at, health, launchDigest }: Run): History {
  const history: History = earlier ?? {
    format_version: 1,
    first_seen_at: at,
    last_checked_at: null,
    last_validated_at: null,
    health,
    runs: [],
    releases: [],
  };
  const { state, code } = health;
  if (state === "unchecked") return history.health.state === "unchecked" ? { ...history, health } : history;
  if (history.last_checked_at && Date.parse(history.last_checked_at) > Date.parse(at)) return history;

  const isKept = (run: { at: string }) =>
    dayNumber(run.at) < dayNumber(at) && dayNumber(run.at) > dayNumber(at) - KEPT_DAYS;
  return {
    ...history,
    last_checked_at: at,
    last_validated_at: state === "passing" ? at : history.last_validated_at,
    health,
    runs: [...history.runs.filter(isKept), { at, state, ...(code && { code }) }],
    launch_digest: launchDigest,
  };
}

/** Adds the entry's version, unless the history has it. */
export function recordRelease(history: History, manifest: Manifest, contract: Contract, at: string): History {
  if (history.releases.some(({ version }) => version === manifest.version)) return history;
  const { tools, instructions } = contract;
  const last = history.releases.at(-1);
  const { $schema: _schema, ...pinned } = pinManifest(manifest, contract.package);
  const release: Release = {
    version: manifest.version,
    released_at: at,
    ...(contract.package && { package: contract.package }),
    ...(last?.tools ? diffTools({ ...last, tools: last.tools }, contract) : { bump: "none", changes: [] }),
    manifest: { ...pinned, tools: [] },
    tools_digest: toolsDigest(contract),
    tool_digests: Object.fromEntries(tools.map((tool) => [tool.name, toolDigest(tool)])),
    ...(instructions && { instructions }),
    tools,
  };
  const older = history.releases.map(({ tools: _tools, instructions: _instructions, ...kept }) => kept);
  return { ...history, releases: [...older, release] };
}

/** The share of the last days' runs that passed, or undefined with none. A run that needed a real key proves nothing. */
export function passRate({ runs }: Pick<History, "runs">, days: number, now: Date): number | undefined {
  const counted = runs.filter(({ at, state }) => dayNumber(at) > dayNumber(now) - days && state !== "auth_required");
  return counted.length ? counted.filter(({ state }) => state === "passing").length / counted.length : undefined;
}

/** On how many days in a row, up to the last run, the entry failed. */
export const failedDays = ({ runs }: Pick<History, "runs">): number =>
  runs.length - 1 - runs.findLastIndex(({ state }) => state !== "failing");
