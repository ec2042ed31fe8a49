import { basename } from "node:path";
import { indexEntry } from "../../catalog/index.ts";
import { composeManifest } from "../../catalog/init/compose.ts";
import { draftFromPackage, runnerCommand } from "../../catalog/init/launches.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { resolvePackage } from "../../ecosystems/install.node.ts";
import { lockText } from "../../ecosystems/lock.ts";
import { treeDigest } from "../../ecosystems/lock-file.node.ts";
import { lookUpPackage, lookupFailure } from "../../ecosystems/lookup.node.ts";
import { type PackageCommand, packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec, type PackageSpec } from "../../ecosystems/package-spec.ts";
import { FindingError } from "../../findings/finding.ts";
import { oneLine, truncate } from "../../findings/text.ts";
import { timestamp } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { IndexEntry, Lock, Manifest, PinnedPackage } from "../../formats/types.ts";
import { pinManifest } from "../../launch/pin.ts";
import { unlistedPath } from "../index/cache.ts";
import { requireAllowed } from "../policy.ts";
import { writePrivateFile } from "../state/private-files.ts";
import { formatPackageSource, packageOfRelease } from "./source.ts";

/** One release of a package, with its whole tree. */
export interface LockedRelease extends Pick<PackageSpec, "extras"> {
  pin: PinnedPackage;
  lock: Lock;
  /** From the package's own metadata. */
  about?: Partial<Pick<IndexEntry, "description" | "repository" | "license">>;
}

/** The entry that an index would have for this release. Its lock is stored where the install looks for it. */
export function unlistedRelease(name: string, { pin: given, lock, extras, about }: LockedRelease): IndexEntry {
  const pin = { ...given, tree_digest: treeDigest(lock) };
  writePrivateFile(unlistedPath(layout.releaseLock(name, pin.tree_digest)), lockText(lock));
  const draft = draftFromPackage(
    pin.ecosystem,
    formatPackageSpec({ ecosystem: pin.ecosystem, name: pin.name, extras }),
    [],
  );
  const manifest = composeManifest(draft, { name, description: about?.description ?? `The package ${pin.name}` });
  const { author: _author, maintainer: _maintainer, ...entry } = indexEntry({ manifest: pinManifest(manifest, pin) });
  return {
    ...entry,
    repository: about?.repository,
    license: about?.license,
    version: pin.version,
    package: pin,
    health: { state: "unchecked", reason: "No registry has checked this package." },
  } as IndexEntry;
}

/** A client starts the package with uvx, which must be told the program's name when that is not the package's. */
export function withProgram(release: IndexEntry, path = ""): IndexEntry {
  const spec = packageOfRelease(release);
  const { packageFlag } = ADAPTERS[spec.ecosystem].runner;
  const program = basename(path, ".exe");
  if (!packageFlag || !program || program === spec.name) return release;
  const stdio = runnerCommand(spec.ecosystem, [packageFlag, formatPackageSpec(spec), program]);
  return { ...release, stdio: pinManifest({ ...release, stdio } as Manifest, release.package).stdio };
}

/** Asks the package's registry for the release and its tree as they are today. None of its code runs. */
export async function resolveUnlisted(name: string, spec: PackageSpec): Promise<IndexEntry> {
  requireAllowed({ label: formatPackageSource(spec) });
  const lookup = await lookUpPackage(spec);
  if (lookup.status !== "found") throw new FindingError({ ...lookupFailure(spec, lookup), severity: "error" });
  const { version, digest, description, repository, license } = lookup.package;
  // The date has no fractions of a second, and must not leave out a release of this very second.
  const resolvedAt = timestamp(new Date(Date.now() + 1000));
  const pin = { ecosystem: spec.ecosystem, name: spec.name, version, digest, resolved_at: resolvedAt };
  const command = packageCommandOf(runnerCommand(spec.ecosystem, [formatPackageSpec({ ...spec, version })]));
  const lock = (await resolvePackage({ command: command as PackageCommand, pin })) as Lock;
  const about = { description: description ? truncate(oneLine(description), 1000) : undefined, repository, license };
  return unlistedRelease(name, { pin, lock, extras: spec.extras, about });
}
