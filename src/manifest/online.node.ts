import { ADAPTERS, ECOSYSTEMS } from "../ecosystems/adapters.ts";
import { type Lookup, type LookupOptions, lookUpPackage, lookupFailure } from "../ecosystems/lookup.node.ts";
import { packageCommandOf } from "../ecosystems/package-command.ts";
import { formatPackageSpec, type PackageSpec, packageIdentity, parsePackageSpec } from "../ecosystems/package-spec.ts";
import { error, type Finding, type JsonPath } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import type { Manifest, PinnedPackage } from "../formats/types.ts";
import { blocksOf } from "../launch/blocks.ts";

export interface OnlineOptions extends LookupOptions {
  /** The contract's package. Users get that release, so it is the one that is checked. */
  pin?: PinnedPackage;
}

interface NamedPackage {
  spec: PackageSpec;
  at: JsonPath;
  /** The digest that the contract records for this release. */
  recorded?: string;
}

/** Each package once, at the version that a user would get. */
function namedPackages(manifest: Manifest, pin: PinnedPackage | undefined): NamedPackage[] {
  const installed = ECOSYSTEMS.flatMap((ecosystem) => {
    const spec = parsePackageSpec(ecosystem, manifest.install?.[ecosystem] ?? "");
    return spec ? [{ spec, at: ["install", ecosystem] }] : [];
  });
  const launched = blocksOf(manifest).flatMap(([transport, block]) => {
    const command = packageCommandOf(block);
    return command ? [{ spec: command.spec, at: [transport, "args", command.specIndex] }] : [];
  });
  const byIdentity = new Map<string, NamedPackage>();
  for (const named of [...installed, ...launched]) {
    const earlier = byIdentity.get(packageIdentity(named.spec))?.spec;
    if (!earlier || (!earlier.version && !earlier.digest && (named.spec.version || named.spec.digest)))
      byIdentity.set(packageIdentity(named.spec), named);
  }
  return [...byIdentity].map(([identity, { spec, at }]) => {
    if (!pin || identity !== packageIdentity(pin) || (spec.version ?? pin.version) !== pin.version) return { spec, at };
    const exact = {
      ...spec,
      version: pin.version,
      ...(ADAPTERS[pin.ecosystem].pinnedBy === "digest" && { digest: pin.digest }),
    };
    return { spec: exact, at, recorded: pin.digest };
  });
}

function packageFindings({ spec, recorded }: NamedPackage, lookup: Lookup, manifest: Manifest): Finding[] {
  if (lookup.status !== "found") return [lookupFailure(spec, lookup)];
  const { version, latest, digest, yanked, deprecated } = lookup.package;
  const release = formatPackageSpec({ ...spec, version });
  const fix =
    latest && latest !== version
      ? `Move to ${latest}, then run \`hive-mcp test --write\`.`
      : 'Move to its replacement, or set "deprecated": true.';
  const findings: Finding[] = [];
  if (recorded && recorded !== digest)
    findings.push(
      error("PACKAGE_DIGEST_CHANGED", {
        what: `${release} has the digest ${digest}, and the contract records ${recorded}`,
        why: "It is not the code that was checked.",
        fix: "Find out why it changed before you record it again with `hive-mcp test --write`.",
      }),
    );
  if (yanked)
    findings.push(
      error("PACKAGE_YANKED", { what: `${release} is yanked: ${quoted(yanked)}`, why: "Its maker withdrew it.", fix }),
    );
  if (deprecated && !manifest.deprecated)
    findings.push(
      error("PACKAGE_DEPRECATED", {
        what: `${release} is deprecated: ${quoted(deprecated)}`,
        why: "Users would take it for a supported server.",
        fix,
      }),
    );
  return findings;
}

/** Checks that each package exists at its version, and is not yanked or deprecated. Findings have `at` into the manifest. */
export async function onlineFindings(manifest: Manifest, { pin, ...options }: OnlineOptions = {}): Promise<Finding[]> {
  // The entry stays in the index to explain itself, long after its package is gone.
  if (manifest.withdrawn) return [];
  const findings = namedPackages(manifest, pin).map(async (named) => {
    const lookup = await lookUpPackage(named.spec, { digestOnly: true, ...options });
    return packageFindings(named, lookup, manifest).map((finding) => ({ ...finding, at: named.at }));
  });
  return (await Promise.all(findings)).flat();
}
