import { toolDigest, toolsDigest } from "../contract/digest.node.ts";
import { dayNumber } from "../formats/time.ts";
import type { Contract, Health, History, Lock, Manifest, Release } from "../formats/types.ts";
import { pinManifest } from "../launch/pin.ts";
import { diffReleases } from "../manifest/release/diff.ts";

const KEPT_DAYS = 90;

export interface Run {
  at: string;
  health: Health;
  launchDigest: string;
}

/**
 * An `unchecked` run started nothing, so it never replaces a real result. A run older than the last one is ignored too.
 */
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

/** Every list is written, even an empty one, because a missing list means that it was not recorded. */
const listsOf = ({
  tools,
  variants,
  instructions,
  prompts = [],
  resources = [],
  resource_templates = [],
}: Contract) => ({
  ...(instructions && { instructions }),
  tools,
  ...(variants && { variants }),
  prompts,
  resources,
  resource_templates,
});

/** Only the newest release needs its lists, for the next comparison. */
export function withoutLists(release: Release): Release {
  const {
    tools: _a,
    instructions: _b,
    prompts: _c,
    resources: _d,
    resource_templates: _e,
    variants: _f,
    ...rest
  } = release;
  return rest;
}

/** The lock of the release that is being recorded, and of the one before it. */
interface Locks {
  before?: Lock;
  after?: Lock;
}

/** Adds the entry's version, unless the history has it. */
export function recordRelease(
  history: History,
  manifest: Manifest,
  contract: Contract,
  at: string,
  locks: Locks = {},
): History {
  const last = history.releases.at(-1);
  if (last?.version === manifest.version) return withLastCompleted(history, last, contract);
  if (history.releases.some(({ version }) => version === manifest.version)) return history;

  const lists = listsOf(contract);
  const { $schema: _schema, ...pinned } = pinManifest(manifest, contract.package);
  const diff =
    last?.tools &&
    diffReleases(
      // A list that the last release did not record is taken to be unchanged.
      { ...last, listing: { ...lists, instructions: undefined, variants: undefined, ...last }, lock: locks.before },
      { manifest: pinned, listing: lists, package: contract.package, lock: locks.after },
    );
  const release: Release = {
    version: manifest.version,
    released_at: at,
    ...(contract.package && { package: contract.package }),
    ...(diff ?? { bump: "none", changes: [] }),
    // Of the manifest's tools, only the marks say something that the contract does not.
    manifest: { ...pinned, tools: pinned.tools.filter(({ read_only }) => read_only) },
    tools_digest: toolsDigest(contract),
    tool_digests: Object.fromEntries(contract.tools.map((tool) => [tool.name, toolDigest(tool)])),
    ...lists,
  };
  return { ...history, releases: [...history.releases.map(withoutLists), release] };
}

/** A release can gain its first lock, and the lists that older histories lack, without a new version. */
function withLastCompleted(history: History, last: Release, contract: Contract): History {
  const isSame =
    last.tools_digest === toolsDigest(contract) &&
    last.package?.digest === contract.package?.digest &&
    last.package?.resolved_at === contract.package?.resolved_at;
  if (!isSame) return history;
  const gainsLock = contract.package?.tree_digest && !last.package?.tree_digest;
  const completed = { ...last, ...listsOf(contract), ...(gainsLock && { package: contract.package }) };
  return { ...history, releases: history.releases.with(-1, completed) };
}

/**
 * The share of recent runs that passed, or undefined if there are none. Runs that needed a real key are not counted.
 */
export function passRate({ runs }: Pick<History, "runs">, days: number, now: Date): number | undefined {
  const counted = runs.filter(({ at, state }) => dayNumber(at) > dayNumber(now) - days && state !== "auth_required");
  return counted.length ? counted.filter(({ state }) => state === "passing").length / counted.length : undefined;
}

/** On how many days in a row, up to the last run, the entry failed. */
export const failedDays = ({ runs }: Pick<History, "runs">): number =>
  runs.length - 1 - runs.findLastIndex(({ state }) => state !== "failing");
