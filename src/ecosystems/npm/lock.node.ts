import semver from "semver";
import { error, FindingError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { noProgram } from "../installer.node.ts";
import type { ExactPackage } from "../osv.node.ts";

export interface Locked {
  /** Set when it is installed under an alias. */
  name?: string;
  version: string;
  resolved?: string;
  integrity?: string;
  inBundle?: boolean;
  bin?: Record<string, string>;
  engines?: { node?: string };
  bundleDependencies?: string[];
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

/** The `packages` of a package-lock.json, by path. */
export type Lock = Record<string, Locked>;

const nameAt = (path: string): string => path.replace(/^.*node_modules\//, "");

export const packagesIn = (lock: Lock): ExactPackage[] =>
  Object.entries(lock).flatMap(([path, { name = nameAt(path), version }]) =>
    path && version ? [{ ecosystem: "npm" as const, name, version }] : [],
  );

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
export function refuseForeignDependencies(lock: Lock): void {
  for (const [path, locked] of Object.entries(lock)) {
    if (!path || locked.inBundle) continue;
    if (locked.resolved && !/^https?:/.test(locked.resolved))
      throw foreignDependency(`${nameAt(path)} comes from ${quoted(locked.resolved)}`);
    const wanted = { ...locked.peerDependencies, ...locked.dependencies, ...locked.optionalDependencies };
    for (const [name, spec] of Object.entries(wanted)) {
      if (!isFromRegistry(spec) && !locked.bundleDependencies?.includes(name))
        throw foreignDependency(`${nameAt(path)} takes ${name} from ${quoted(spec)}`);
    }
  }
}

/** npx's rule: the only program, under however many names, or else the one that is named after the package. */
export function programOf(name: string, { bin = {} }: Locked): [name: string, file: string] {
  const programs = Object.entries(bin);
  const isOnlyOne = new Set(Object.values(bin)).size === 1;
  const chosen = isOnlyOne ? programs[0] : programs.find(([program]) => program === name.replace(/^@[^/]+\//, ""));
  if (chosen) return chosen;
  const has = programs.length ? `the programs ${listed(Object.keys(bin))}, and npx cannot choose` : "no program";
  throw noProgram(`${name} has ${has}`, "Publish it with one `bin`, or with one that is named after the package.");
}
