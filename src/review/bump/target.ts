import type { PackageFacts, PackageRelease } from "../../ecosystems/facts.ts";
import { timestamp } from "../../formats/json-value.ts";
import { DAY_MS } from "../../formats/time.ts";
import type { PinnedPackage } from "../../formats/types.ts";

/** Most malicious releases are found and removed within this time. */
const COOLING_MS = 3 * DAY_MS;

const isCalendar = ({ version }: PackageRelease): boolean => /^20\d\d/.test(version);

/** A later release with a lower number is a fix to an older line, unless the package has changed how it numbers them. */
const follows = (later: PackageRelease, earlier: PackageRelease): boolean =>
  isCalendar(later) !== isCalendar(earlier) ||
  later.version.localeCompare(earlier.version.replace(/-.*/, earlier.prerelease ? "-" : "$&"), "en", {
    numeric: true,
  }) > 0 ||
  (earlier.prerelease && earlier.version.startsWith(later.version));

/** The release to move to, by date as well as by tag. `tagged` is what the manifest's tag, or `latest`, names today. */
export function newerRelease(
  pin: PinnedPackage,
  tagged: PackageFacts,
  followsTag: boolean,
  now: Date,
): string | undefined {
  const hasCooled = ({ publishedAt }: PackageRelease) => !!publishedAt && publishedAt <= cooledBy(now);
  if (pin.ecosystem === "docker") return tagged.digest !== pin.digest && hasCooled(tagged) ? tagged.version : undefined;

  const pinned = tagged.releases.find(({ version }) => version === pin.version) ?? {
    version: pin.version,
    prerelease: false,
  };
  const isTagged = ({ version }: PackageRelease) => version === tagged.version;
  const newest = tagged.releases
    .filter((release) => hasCooled(release) && !release.deprecated && !release.yanked)
    .filter((release) => isTagged(release) || !(followsTag || release.prerelease))
    .filter(({ publishedAt = "" }) => publishedAt >= (pinned.publishedAt ?? pin.resolved_at))
    .reduce((best, release) => (isTagged(release) || follows(release, best) ? release : best), pinned);
  return newest.version === pin.version ? undefined : newest.version;
}

const cooledBy = (now: Date): string => timestamp(new Date(now.getTime() - COOLING_MS));

/** Dependencies cool too, unless a fix is waited for. The date never goes back. */
export const nextDate = (pin: PinnedPackage, hasAdvisory: boolean, now: Date): string =>
  [pin.resolved_at, hasAdvisory ? timestamp(now) : cooledBy(now)].sort().at(-1) as string;
