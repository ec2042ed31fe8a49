// A lock from a stranger could swap a dependency for another package, or add one. This checks an unpacked tree against
// what its own packages ask for, before any of its code has run.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { readTextFile } from "../../formats/files.node.ts";
import { isObject, parseOrUndefined } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { Lock, LockedPackage } from "../../formats/types.ts";
import { unfitLock } from "../installer.node.ts";
import { pathOf } from "./package-lock.ts";

/** A later kind outranks an earlier one that has the same name, as in npm. */
const KINDS = ["peerDependencies", "dependencies", "optionalDependencies"] as const;

interface Dependency {
  /** The name under which it is loaded. `spec` may lead to another package, as `npm:other@^1` does. */
  name: string;
  spec: string;
  kind: (typeof KINDS)[number];
}

const releaseOf = ({ name, version }: LockedPackage): string => `${name}@${version}`;

function dependenciesOf(folder: string): Dependency[] {
  const packageJson = parseOrUndefined(readTextFile(join(folder, "package.json"), LIMITS.lockBytes));
  const all = KINDS.flatMap((kind) => {
    const wanted = isObject(packageJson) && isObject(packageJson[kind]) ? packageJson[kind] : {};
    return Object.entries(wanted).map(([name, spec]) => [name, { name, spec: String(spec), kind }] as const);
  });
  return [...new Map(all).values()];
}

/** A tag such as `latest` fits any version. */
function fits({ name, spec }: Dependency, locked: LockedPackage): boolean {
  const [, packageName = name, range = spec] = /^npm:((?:@[^/]+\/)?[^@]+)@?(.*)$/.exec(spec) ?? [];
  const options = { loose: true, includePrerelease: true };
  const isInRange = semver.validRange(range, options) === null || semver.satisfies(locked.version, range, options);
  return locked.name === packageName && isInRange;
}

/** The package that Node loads for a name: the one in the nearest `node_modules`. */
function loadedFrom(path: string, name: string, byPath: Map<string, LockedPackage>): LockedPackage | undefined {
  const found = byPath.get(`${path && `${path}/`}node_modules/${name}`);
  if (found || !path) return found;
  return loadedFrom(path.slice(0, Math.max(0, path.lastIndexOf("/node_modules/"))), name, byPath);
}

/** Throws a `FindingError` unless every package is there because another asks for it, in a range that it fits. */
export function checkTree(lock: Lock, top: LockedPackage, folder: string): void {
  const present = lock.packages.filter((locked) => existsSync(join(folder, pathOf(locked), "package.json")));
  const byPath = new Map(present.map((locked) => [pathOf(locked), locked]));
  const needed = new Set([top]);
  for (const dependent of needed) {
    for (const dependency of dependenciesOf(join(folder, pathOf(dependent)))) {
      const { name, spec, kind } = dependency;
      const found = loadedFrom(pathOf(dependent), name, byPath);
      if (found && (found.bundled || fits(dependency, found))) needed.add(found);
      // npm itself leaves a peer out of range when two packages disagree about it.
      else if (!dependent.bundled && kind !== "peerDependencies" && (found || kind === "dependencies"))
        throw unfitLock(
          `${releaseOf(dependent)} asks for ${name}@${spec}, and the lock has ${found ? releaseOf(found) : "none"}`,
        );
    }
  }

  const lacksSomeHere = present.length < lock.packages.length;
  for (const locked of present.filter((one) => !needed.has(one) && !one.bundled)) {
    // It may be for an optional package that this machine does without.
    if (locked.optional && lacksSomeHere) rmSync(join(folder, pathOf(locked)), { recursive: true, force: true });
    else throw unfitLock(`The lock has ${releaseOf(locked)}, which no package asks for`);
  }
}
