import * as pep440 from "@renovatebot/pep440";
import semverLessThan from "semver/functions/lt.js";
import validSemver from "semver/functions/valid.js";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { type Ecosystem, packageIdentity } from "../../ecosystems/package-spec.ts";
import type { ToolChange } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import type { ReleaseState } from "./diff.ts";
import { NEEDS_APPROVAL } from "./settings.ts";

/** False when either is a tag such as `latest`, which has no order. */
function isOlder(ecosystem: Ecosystem, version = "", other = ""): boolean {
  if (ADAPTERS[ecosystem].versionOrder === "semver")
    return !!validSemver(version) && !!validSemver(other) && semverLessThan(version, other);
  return !!pep440.valid(version) && !!pep440.valid(other) && pep440.lt(version, other);
}

function pinChanges(before: ReleaseState, after: ReleaseState): string[] {
  const [old, now] = [before, after].map((release) => release.package ?? launchedPackage(release.manifest));
  if (!old || !now) return [];
  if (isOlder(now.ecosystem, now.version, old.version))
    return [`the package goes back from ${old.version} to ${now.version}`];
  if (!before.package || !after.package) return [];
  const [oldDate, newDate] = [before.package.resolved_at, after.package.resolved_at];
  if (newDate < oldDate) return [`the dependencies go back from ${oldDate} to ${newDate}`];
  // An image's tag is expected to move.
  const isRepublished =
    ADAPTERS[now.ecosystem].pinnedBy === "version" && old.version === now.version && old.digest !== now.digest;
  return isRepublished ? [`version ${now.version} of the package has other content than before`] : [];
}

/** A newer version of the same package is the normal case, and is not listed. */
export function packageChanges(before: ReleaseState, after: ReleaseState): ToolChange[] {
  const [old = "none", now = "none"] = [before, after].map(({ manifest }) => {
    const spec = launchedPackage(manifest);
    return spec && packageIdentity(spec);
  });
  const change = { tool: "", kind: "changed", bump: "patch" } as const;
  if (old === now)
    return pinChanges(before, after).map((text) => ({ ...change, subject: "pin", text, needs_maintainer: true }));
  const text = `the package changes from \`${old}\` to \`${now}\``;
  return [{ ...change, subject: "package", text, ...NEEDS_APPROVAL }];
}
