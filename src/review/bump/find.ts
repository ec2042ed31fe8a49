import pLimit from "p-limit";
import type { CatalogEntry } from "../../catalog/load.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { isMalware } from "../../ecosystems/facts.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { isError } from "../../findings/finding.ts";
import type { Advisory, Contract, Health, History, Lock, PinnedPackage } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import type { Entry } from "../../manifest/entry.node.ts";
import { probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { requireSandbox } from "../../process/sandbox.ts";
import { advisoriesIn } from "../gather/observe.ts";
import { withPin } from "./edit.ts";
import { newerRelease, nextDate } from "./target.ts";

const AT_ONCE = 3;

interface BumpResult {
  name: string;
  /** `refused`: there is something newer, and it does not pass. `unchecked`: this run could not tell. */
  state: "current" | "bumped" | "refused" | "unchecked";
  reason: string;
  /** What the probe saw, for `bumped`. */
  contract?: Contract;
  lock?: Lock;
  health?: Health;
  advisories?: Advisory[];
}

type Bumpable = Entry & { history?: History };

/** Only a recorded package can move. */
export const canBump = ({ manifest, contract }: Pick<CatalogEntry, "manifest" | "contract">): boolean =>
  !!contract?.package && !manifest.withdrawn && !manifest.deprecated;

/** Looks for something newer for each entry, and probes it in the sandbox. It writes nothing. */
export async function findBumps(entries: Bumpable[], options: ProbeOptions): Promise<BumpResult[]> {
  await requireSandbox();
  return pLimit(AT_ONCE).map(entries, async (entry) => {
    const pin = canBump(entry) ? entry.contract?.package : undefined;
    const nothing = { state: "current" as const, reason: "It is retired, or has no recorded package." };
    return { name: entry.manifest.name, ...(pin ? await findBump(entry, pin, options) : nothing) };
  });
}

async function findBump(entry: Bumpable, pin: PinnedPackage, options: ProbeOptions): Promise<Omit<BumpResult, "name">> {
  const { ecosystem, name } = pin;
  const isPinnedByDigest = ADAPTERS[ecosystem].pinnedBy === "digest";
  const asked = launchedPackage(entry.manifest)?.version;
  // `pkg@latest` is another spelling of `pkg`. Following that tag alone would miss a package that is released daily.
  const tag = isPinnedByDigest || !/^(\d|latest$)/.test(asked ?? "") ? asked : undefined;
  const lookup = await lookUpPackage({ ecosystem, name, version: tag }, options);
  if (lookup.status !== "found") return { state: "unchecked", reason: lookup.reason };
  const { version: newest, publishedAt } = lookup.package;
  if (newest !== pin.version && !publishedAt)
    return { state: "unchecked", reason: `The package's registry does not say when ${newest} was published.` };

  const release = newerRelease(pin, lookup.package, !!tag, options.now);
  // The daily check keeps the advisories. Without it, only installing the pinned tree tells.
  const known =
    entry.history?.advisories ??
    (release || isPinnedByDigest ? [] : await advisoriesIn((await probeEntry(entry, options)).dependencies));
  if (!release && !known)
    return { state: "unchecked", reason: "Nothing is newer, but its advisories could not be looked up." };
  if (!release && !known?.length) return { state: "current", reason: "No newer release is three days old." };

  const version = release ?? pin.version;
  const digest = isPinnedByDigest ? lookup.package.digest : undefined;
  const target = { ecosystem, version, digest, resolved_at: nextDate(pin, !!known?.length, options.now) };
  const manifest = JSON.parse(withPin(entry, target));
  const probed = await probeEntry({ manifest, contract: entry.contract }, { ...options, pin: target });
  const { contract, lock, health } = probed;
  const fault = probed.findings.find((finding) => isError(finding) && finding.code !== "PROBE_DRIFT");
  if (!contract || fault)
    return {
      state: health.state === "unchecked" ? "unchecked" : "refused",
      reason: `${version}: ${fault?.what ?? health.reason}`,
    };

  const advisories = await advisoriesIn(probed.dependencies);
  const malware = advisories?.find(isMalware);
  if (malware) return { state: "refused", reason: `${version}: OSV reports ${malware.package} as malware` };
  if (!release && !advisories)
    return { state: "unchecked", reason: "The advisories of newer dependencies could not be looked up." };
  const fixed = known?.filter(({ id }) => advisories?.every((left) => left.id !== id)) ?? [];
  if (!release && fixed.length === 0)
    return { state: "current", reason: "Newer dependencies fix none of its advisories." };
  const reason = release
    ? `${name} moves from ${pin.version} to ${release}.`
    : `Newer dependencies fix ${fixed.map(({ id }) => id).join(", ")}.`;
  return {
    state: "bumped",
    reason,
    contract,
    lock,
    health: { state: "passing", start_ms: health.start_ms },
    advisories,
  };
}
