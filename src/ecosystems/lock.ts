import { byCodeUnit } from "../findings/text.ts";
import { schemaUrl } from "../formats/settings.ts";
import type { Lock, LockedPackage } from "../formats/types.ts";
import type { ExactPackage } from "./osv.node.ts";

const inLockOrder = (a: LockedPackage, b: LockedPackage): number =>
  byCodeUnit(a.name, b.name) ||
  byCodeUnit(a.version, b.version) ||
  byCodeUnit(a.path ?? "", b.path ?? "") ||
  byCodeUnit(a.marker ?? "", b.marker ?? "");

/** The same lock for the same packages, in whatever order they and their fields come. */
export function makeLock(ecosystem: Lock["ecosystem"], packages: readonly LockedPackage[]): Lock {
  const ordered = packages.map(({ name, version, digests, ...details }) => ({
    name,
    version,
    ...Object.fromEntries(
      Object.entries(details)
        .filter(([, value]) => value !== undefined)
        .sort(([a], [b]) => byCodeUnit(a, b)),
    ),
    digests: digests.toSorted(byCodeUnit),
  }));
  return { format_version: 1, ecosystem, packages: ordered.sort(inLockOrder) };
}

/** The text of a lock file. Each package has one line, so that a diff shows which ones changed. */
export function lockText(lock: Lock): string {
  const { format_version, ecosystem, packages } = makeLock(lock.ecosystem, lock.packages);
  const lines = packages.map((locked) => `    ${JSON.stringify(locked)}`);
  return `{
  "$schema": "${schemaUrl("lock")}",
  "format_version": ${format_version},
  "ecosystem": "${ecosystem}",
  "packages": [
${lines.join(",\n")}
  ]
}
`;
}

/** Each release in the tree once, for every platform. */
export function packagesIn(lock: Lock | undefined): ExactPackage[] {
  if (!lock) return [];
  const { ecosystem, packages } = lock;
  return [
    ...new Map(packages.map(({ name, version }) => [`${name}@${version}`, { ecosystem, name, version }])).values(),
  ];
}
