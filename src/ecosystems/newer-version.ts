import type { PinnedPackage } from "../formats/types.ts";
import type { PackageRelease } from "./facts.ts";
import type { NewerSearch } from "./node-adapter.ts";

const isCalendarVersion = ({ version }: PackageRelease): boolean => /^20\d\d/.test(version);

/** A later release with a lower number is a fix to an older line, unless the package has changed how it numbers them. */
const follows = (later: PackageRelease, earlier: PackageRelease): boolean =>
  isCalendarVersion(later) !== isCalendarVersion(earlier) ||
  later.version.localeCompare(earlier.version.replace(/-.*/, earlier.prerelease ? "-" : "$&"), "en", {
    numeric: true,
  }) > 0 ||
  (earlier.prerelease && earlier.version.startsWith(later.version));

/** `findNewer` for an ecosystem that lists its releases. It goes by their dates as well as by the tag. */
export function newerVersion(pin: PinnedPackage, { tagged, followsTag, isOldEnough }: NewerSearch): string | undefined {
  const pinned = tagged.releases.find(({ version }) => version === pin.version) ?? {
    version: pin.version,
    prerelease: false,
  };
  const isTagged = ({ version }: PackageRelease) => version === tagged.version;
  const newest = tagged.releases
    .filter((release) => isOldEnough(release) && !release.deprecated && !release.yanked)
    .filter((release) => isTagged(release) || !(followsTag || release.prerelease))
    .filter(({ publishedAt = "" }) => publishedAt >= (pinned.publishedAt ?? pin.resolved_at))
    .reduce((best, release) => (isTagged(release) || follows(release, best) ? release : best), pinned);
  return newest.version === pin.version ? undefined : newest.version;
}
