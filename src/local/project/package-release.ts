// The release of a project's server whose `use` is a package.
import { makeLock } from "../../ecosystems/lock.ts";
import { treeDigest } from "../../ecosystems/lock-file.node.ts";
import { type PackageSpec, packageIdentity } from "../../ecosystems/package-spec.ts";
import type { IndexEntry, Lock, LockedServer } from "../../formats/types.ts";
import { unlistedIndex } from "../index/cache.ts";
import { requireAllowed } from "../policy.ts";
import { isUnlisted } from "../servers/servers.ts";
import { entryOfPackage, lookalikeFindings, versionRunning } from "../unlisted/listed.ts";
import { resolveUnlisted, unlistedRelease } from "../unlisted/release.ts";
import { formatPackageSource } from "../unlisted/source.ts";
import { type ChosenRelease, chooseEntryRelease, type ReleaseRequest, refusedLock } from "./release.ts";

/** A tag such as `latest` fits whatever version it once gave. */
const isPackageOf = (spec: PackageSpec, pin: IndexEntry["package"]): boolean =>
  pin !== undefined &&
  packageIdentity(pin) === packageIdentity(spec) &&
  (!/^\d/.test(spec.version ?? "") || spec.version === pin.version);

/** Whether the tree fits its packages' own ranges shows only once it is fetched, and is checked then. */
function lockedRelease(request: ReleaseRequest, spec: PackageSpec, locked: LockedServer): IndexEntry {
  const { package: pin, packages, version } = locked;
  if (!pin || !isPackageOf(spec, pin) || pin.version !== version)
    throw refusedLock(request, "another package or version than its own", `It is to run ${formatPackageSource(spec)}`);
  const lock = packages && makeLock(pin.ecosystem as Lock["ecosystem"], packages);
  if (!lock || treeDigest(lock) !== pin.tree_digest)
    throw refusedLock(request, "a tree that does not match its digest", "The lock was edited, or merged wrongly");
  return unlistedRelease(request.name, { pin: { ...pin, name: spec.name }, lock, extras: spec.extras });
}

/** A package that the index lists gets its entry, so that naming the package gets around no check. */
export async function choosePackageRelease(request: ReleaseRequest, given: PackageSpec): Promise<ChosenRelease> {
  const { name, locked, installed } = request;
  const isLockedAsListed = locked !== undefined && !locked.packages;
  const cached = await request.loadIndex();
  const index = isLockedAsListed && !entryOfPackage(cached, given) ? await request.loadIndex(true) : cached;
  const entry = entryOfPackage(index, given);
  if (entry) {
    const isUsable = isLockedAsListed && (!given.version || isPackageOf(given, locked.package));
    const wanted = /^\d/.test(given.version ?? "") ? given.version : undefined;
    const version = request.version ?? (wanted && !isUsable ? await versionRunning(index, entry, wanted) : undefined);
    return chooseEntryRelease({ ...request, use: entry.name, version, locked: isUsable ? locked : undefined });
  }

  const spec = { ...given, version: request.version ?? given.version };
  requireAllowed({ label: formatPackageSource(spec) });
  const inUse = installed && isUnlisted(installed) && isPackageOf(spec, installed.release.package) && installed.release;
  const release = locked ? lockedRelease(request, spec, locked) : inUse || (await resolveUnlisted(name, spec));
  return { index: unlistedIndex(), release, locked, warnings: lookalikeFindings(index, spec) };
}
