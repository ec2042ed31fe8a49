import { NODE_ADAPTERS } from "../../ecosystems/adapters.node.ts";
import type { PackageFacts, PackageRelease } from "../../ecosystems/facts.ts";
import { timestamp } from "../../formats/json-value.ts";
import { DAY_MS } from "../../formats/time.ts";
import type { PinnedPackage } from "../../formats/types.ts";

/** Most malicious releases are found and removed within this time. */
export const WAIT_MS = 3 * DAY_MS;

/** The release to move to, by date as well as by tag. `tagged` is what the manifest's tag, or `latest`, names today. */
export function newerRelease(
  pin: PinnedPackage,
  tagged: PackageFacts,
  followsTag: boolean,
  now: Date,
): string | undefined {
  const isOldEnough = ({ publishedAt }: PackageRelease) => !!publishedAt && publishedAt <= cutoff(now);
  return NODE_ADAPTERS[pin.ecosystem].findNewer(pin, { tagged, followsTag, isOldEnough });
}

/** A newer release that is still too young to propose, and the time from which it can be. */
export function youngRelease(pin: PinnedPackage, tagged: PackageFacts, followsTag: boolean, now: Date) {
  const version = newerRelease(pin, tagged, followsTag, new Date(now.getTime() + WAIT_MS + DAY_MS));
  const publishedAt = [tagged, ...tagged.releases].find((release) => release.version === version)?.publishedAt;
  return publishedAt ? { version, readyAt: timestamp(new Date(Date.parse(publishedAt) + WAIT_MS)) } : undefined;
}

/** The latest time of publication that is old enough. */
export const cutoff = (now: Date): string => timestamp(new Date(now.getTime() - WAIT_MS));

/** Dependencies must be three days old too, unless an advisory needs a fix. The date never goes back. */
export const nextDate = (pin: PinnedPackage, hasAdvisory: boolean, now: Date): string =>
  [pin.resolved_at, hasAdvisory ? timestamp(now) : cutoff(now)].sort().at(-1) as string;
