import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { packagesIn } from "../../ecosystems/lock.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { ownershipOf } from "../../ecosystems/ownership.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import { onlineFindings } from "../../manifest/online.node.ts";
import type { EntryState, PackageEvidence } from "../facts.ts";

/** Asks about the release that users would get, and every package in its lock. Undefined for an entry that runs no package. */
export async function lookUpEntry(
  { manifest, contract, lock }: EntryState,
  privateHosts: string[],
): Promise<PackageEvidence | undefined> {
  const pin = contract?.package;
  const spec = launchedPackage(manifest);
  const options = { privateHosts };
  const [findings, lookup] = await Promise.all([
    onlineFindings(manifest, { ...options, pin }),
    spec && lookUpPackage({ ...spec, ...(pin && { version: pin.version }) }, options),
  ]);
  if (!spec) return findings.length > 0 ? { findings } : undefined;
  const published = lookup?.status === "found" ? lookup.package : undefined;
  // Malware is soon unpublished, so OSV is asked about a pin that no longer exists too.
  const written = spec.version && /^\d/.test(spec.version) ? { ...spec, version: spec.version } : undefined;
  const release = published ?? pin ?? written;
  const { osvName, pinnedBy } = ADAPTERS[spec.ecosystem];
  const osv = release && osvName ? await lookUpAdvisories([release, ...packagesIn(lock)], options) : undefined;
  return {
    findings,
    // A registry can refuse an image's look-up, which counts as a pull, and still work otherwise.
    outage: lookup?.status === "unavailable" && pinnedBy !== "digest" ? lookup.reason : undefined,
    ownership: published && ownershipOf(manifest, published),
    advisories: osv?.status === "found" ? osv.advisories : undefined,
  };
}
