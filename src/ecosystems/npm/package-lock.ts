import semver from "semver";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Lock, LockedPackage } from "../../formats/types.ts";
import { makeLock } from "../lock.ts";

interface PackageLockItem {
  /** Set when it is installed under an alias. */
  name?: string;
  version: string;
  resolved?: string;
  integrity?: string;
  inBundle?: boolean;
  optional?: boolean;
  dev?: boolean;
  extraneous?: boolean;
  os?: string | string[];
  cpu?: string | string[];
  engines?: { node?: string };
  bundleDependencies?: string[];
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

/** The `packages` of a package-lock.json, by path. */
export type PackageLock = Record<string, PackageLockItem>;

const nameAt = (path: string): string => path.replace(/^.*node_modules\//, "");

/** Where a package is installed, relative to the tree's folder. */
export const pathOf = ({ name, path }: LockedPackage): string => path ?? `node_modules/${name}`;

/** The server's own package. */
export const topPackage = ({ packages }: Lock, name: string): LockedPackage | undefined =>
  packages.find((locked) => locked.name === name && !locked.path);

/** An old package may have a SHA-1 beside a better digest, and mirrors differ in which of them they give. */
function strongestDigest(integrity = ""): string[] {
  const digests = integrity.split(/\s+/);
  return ["sha512-", "sha384-", "sha256-", "sha1-"]
    .flatMap((algorithm) => digests.filter((digest) => digest.startsWith(algorithm)))
    .slice(0, 1);
}

/**
 * Keeps only what every version of npm writes, so that all of them give the same lock. That leaves out `libc`:
 * both builds of a Linux binary are installed, as npm 10 does, and the package picks one as it starts.
 */
export function lockFrom(packageLock: PackageLock): Lock {
  const needed = Object.entries(packageLock).filter(
    ([path, { version, dev, extraneous }]) => path && version && !dev && !extraneous,
  );
  const packages = needed.map(([path, item]): LockedPackage => {
    const { name = nameAt(path), version, os, cpu } = item;
    const identity = { name, version, path: path === `node_modules/${name}` ? undefined : path };
    if (item.inBundle) return { ...identity, bundled: true, digests: [] };
    return {
      ...identity,
      ...(item.optional && { optional: true, node: item.engines?.node }),
      ...(os && { os: [os].flat() }),
      ...(cpu && { cpu: [cpu].flat() }),
      digests: strongestDigest(item.integrity),
    };
  });
  return makeLock("npm", packages);
}

function isFromRegistry(wanted: string): boolean {
  const range = wanted.replace(/^npm:(@[^/]+\/)?[^@/]+(@|$)/, "");
  return semver.validRange(range, { loose: true }) !== null || /^(?!.*\.(tgz|tar|gz)$)\w[\w.-]*$/.test(range);
}

export function foreignDependency(what: string, detail?: string): FindingError {
  const why = "Code from git, a URL or a path can change after it was checked.";
  const fix = "Publish the dependency to the package registry, or bundle it.";
  return new FindingError(error("INSTALL_FOREIGN_DEPENDENCY", { what, why, detail, fix }));
}

/** What is bundled came inside its package, and is covered by that one's digest. */
export function refuseForeignDependencies(packageLock: PackageLock): void {
  for (const [path, item] of Object.entries(packageLock)) {
    if (!path || item.inBundle) continue;
    if (item.resolved && !/^https?:/.test(item.resolved))
      throw foreignDependency(`${nameAt(path)} comes from ${quoted(item.resolved)}`);
    const wanted = { ...item.peerDependencies, ...item.dependencies, ...item.optionalDependencies };
    for (const [name, spec] of Object.entries(wanted)) {
      if (!isFromRegistry(spec) && !item.bundleDependencies?.includes(name))
        throw foreignDependency(`${nameAt(path)} takes ${name} from ${quoted(spec)}`);
    }
  }
}
