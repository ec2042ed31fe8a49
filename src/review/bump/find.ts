import pLimit from "p-limit";
import { checkDate } from "../../catalog/date-check.ts";
import { isPulled } from "../../catalog/upstream/pulled-entry.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { packagesIn } from "../../ecosystems/lock.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { layout } from "../../formats/layout.ts";
import type { History, PinnedPackage } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import type { Entry } from "../../manifest/entry.node.ts";
import { probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { requireSandbox } from "../../process/sandbox.ts";
import { advisoriesIn, treeOf } from "../gather/observe.ts";
import { newerRelease, nextDate, youngRelease } from "./target.ts";
import { type BumpOutcome, tryPin } from "./try-pin.ts";

const AT_ONCE = 3;

type BumpResult = BumpOutcome & { name: string };

type BumpCandidate = Entry & { history?: History };

/** Only a recorded package can move. A pulled entry moves when its upstream's does. */
export const canBump = ({ manifest, contract, folder }: Entry): boolean =>
  !!contract?.package && !manifest.withdrawn && !manifest.deprecated && !isPulled(folder);

/** Looks for something newer for each entry, and probes it in the sandbox. It writes nothing. */
export async function findBumps(entries: BumpCandidate[], options: ProbeOptions): Promise<BumpResult[]> {
  await requireSandbox();
  return pLimit(AT_ONCE).map(entries, async (entry) => {
    const pin = canBump(entry) ? entry.contract?.package : undefined;
    const reason = isPulled(entry.folder) ? "It follows its upstream." : "It is retired, or has no recorded package.";
    const nothing = { state: "current" as const, reason };
    return { name: entry.manifest.name, ...(pin ? await findBump(entry, pin, options) : nothing) };
  });
}

/** A trial that did not pass keeps its own reason. */
const withReason = (tried: BumpOutcome, reason: string): BumpOutcome =>
  tried.state === "bumped" ? { ...tried, reason } : tried;

/** The manifest's tag, if it follows one. `pkg@latest` is only another spelling of `pkg`. */
function followedTag({ manifest }: BumpCandidate, { ecosystem }: PinnedPackage): string | undefined {
  const asked = launchedPackage(manifest)?.version;
  return ADAPTERS[ecosystem].pinnedBy === "digest" || !/^(\d|latest$)/.test(asked ?? "") ? asked : undefined;
}

/**
 * The daily check stores the advisories. Without those, they are looked up for the lock, or else for a fresh install.
 */
async function currentAdvisories(entry: BumpCandidate, pin: PinnedPackage, options: ProbeOptions) {
  if (entry.history?.advisories) return entry.history.advisories;
  if (!ADAPTERS[pin.ecosystem].osvName) return [];
  return advisoriesIn(entry.lock ? packagesIn(entry.lock) : treeOf(await probeEntry(entry, options)));
}

/** The daily check's answer is used when it is about this lock. */
async function hasDateDrifted(entry: BumpCandidate, pin: PinnedPackage, options: ProbeOptions): Promise<boolean> {
  const known = entry.history?.date_check;
  const check = known && known.tree_digest === pin.tree_digest ? known : await checkDate(entry, options.privateHosts);
  return check?.matches === false;
}

async function findBump(entry: BumpCandidate, pin: PinnedPackage, options: ProbeOptions): Promise<BumpOutcome> {
  const { ecosystem, name } = pin;
  const tag = followedTag(entry, pin);
  const lookup = await lookUpPackage({ ecosystem, name, version: tag }, options);
  if (lookup.status !== "found") return { state: "unchecked", reason: lookup.reason };
  const tagged = lookup.package;
  if (tagged.version !== pin.version && !tagged.publishedAt)
    return { state: "unchecked", reason: `The package's registry does not say when ${tagged.version} was published.` };

  const tryVersion = (version: string, needsFix: boolean) => {
    const digest = ADAPTERS[ecosystem].pinnedBy === "digest" ? tagged.digest : undefined;
    return tryPin(entry, { ecosystem, version, digest, resolved_at: nextDate(pin, needsFix, options.now) }, options);
  };
  const release = newerRelease(pin, tagged, !!tag, options.now);
  if (release) {
    const tried = await tryVersion(release, !!entry.history?.advisories?.length);
    return withReason(tried, `${name} moves from ${pin.version} to ${release}.`);
  }

  const known = await currentAdvisories(entry, pin, options);
  if (await hasDateDrifted(entry, pin, options)) {
    const tried = await tryVersion(pin.version, !!known?.length);
    return withReason(tried, "The recorded date no longer gives the locked tree, so both are recorded again.");
  }

  const young = youngRelease(pin, tagged, !!tag, options.now);
  const waiting =
    young &&
    `${young.version} is less than three days old, so it waits until ${young.readyAt}. To take it now: hive-mcp test ${layout.entry(entry.manifest.name)} --update --write`;
  const stay = (state: BumpOutcome["state"], ...reasons: string[]): BumpOutcome => ({
    state,
    reason: [...reasons, waiting ?? (reasons.length > 0 ? [] : "Nothing is newer.")].flat().join(" "),
  });
  if (!known) return stay("unchecked", "Its advisories could not be looked up.");
  if (known.length === 0) return stay("current");

  const tried = await tryVersion(pin.version, true);
  if (tried.state !== "bumped") return tried;
  if (!tried.advisories) return stay("unchecked", "The advisories of newer dependencies could not be looked up.");
  const fixed = known.map(({ id }) => id).filter((id) => !tried.advisories?.some((left) => left.id === id));
  if (fixed.length === 0) return stay("current", "Newer dependencies fix none of its advisories.");
  return { ...tried, reason: `Newer dependencies fix ${fixed.join(", ")}.` };
}
