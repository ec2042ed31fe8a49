import { NODE_ADAPTERS } from "../../ecosystems/adapters.node.ts";
import type { PackageFacts, PackageRelease } from "../../ecosystems/facts.ts";
import { timestamp } from "../../formats/json-value.ts";
import { DAY_MS } from "../../formats/time.ts";
import type { PinnedPackage } from "../../formats/types.ts";

/** Most malicious releases are found and removed within this time. */
const COOLING_MS = 3 * DAY_MS;

/** The release to move to, by date as well as by tag. `tagged` is what the manifest's tag, or `latest`, names today. */
export function newerRelease(
  pin: PinnedPackage,
  tagged: PackageFacts,
  followsTag: boolean,
  now: Date,
): string | undefined {
  const isOldEnough = ({ publishedAt }: PackageRelease) => !!publishedAt && publishedAt <= cooledBy(now);
  return NODE_ADAPTERS[pin.ecosystem].findNewer(pin, { tagged, followsTag, isOldEnough });
}

const cooledBy = (now: Date): string => timestamp(new Date(now.getTime() - COOLING_MS));

/** Dependencies cool too, unless a fix is waited for. The date never goes back. */
export const nextDate = (pin: PinnedPackage, hasAdvisory: boolean, now: Date): string =>
  [pin.resolved_at, hasAdvisory ? timestamp(now) : cooledBy(now)].sort().at(-1) as string;
