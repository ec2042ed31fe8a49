import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { formatPackageSpec, packageIdentity } from "../../ecosystems/package-spec.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted, truncate } from "../../findings/text.ts";
import type { Contract, Manifest } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";

/** Whether the recorded package is the one that the manifest asks for. A tag such as `next` fits any version. */
export function contractFits(manifest: Manifest, { package: recorded }: Contract): boolean {
  const wanted = launchedPackage(manifest);
  if (!wanted || !recorded) return !wanted && !recorded;
  const isTag = ADAPTERS[wanted.ecosystem].pinnedBy === "version" && !/^\d/.test(wanted.version ?? "");
  const versionFits = !wanted.version || isTag || wanted.version === recorded.version;
  const digestFits = !wanted.digest || wanted.digest === recorded.digest;
  return packageIdentity(wanted) === packageIdentity(recorded) && versionFits && digestFits;
}

/** Findings in the contract. `rerecord` is the command that records it again. */
export function contractFindings(manifest: Manifest, contract: Contract, now: Date, rerecord: string): Finding[] {
  const findings: Finding[] = [];
  const recorded = contract.package;
  if (!contractFits(manifest, contract)) {
    const wanted = launchedPackage(manifest);
    const named = (text: string | undefined) => (text ? quoted(text) : "no package");
    findings.push(
      error("MANIFEST_STALE_CONTRACT", {
        at: ["package"],
        what: `The contract records ${named(recorded && formatPackageSpec({ ...recorded, digest: undefined }))}, but the manifest runs ${named(wanted && formatPackageSpec(wanted))}`,
        why: "What is published must be what was recorded.",
        fix: rerecord,
      }),
    );
  }
  if (recorded && Date.parse(recorded.resolved_at) > now.getTime()) {
    findings.push(
      error("LAUNCH_FUTURE_DATE", {
        at: ["package", "resolved_at"],
        what: `${recorded.resolved_at} is in the future`,
        why: "Dependencies that are published until then would get in unchecked.",
        fix: `Check this machine's clock, delete the contract, and run: ${rerecord}`,
      }),
    );
  }
  return findings;
}

/** A finding in the manifest. The index follows the contract, so this only warns. */
export function toolsFollowContract({ tools }: Manifest, contract: Contract, rerecord: string): Finding[] {
  const claimed = new Set(tools.map(({ name }) => name));
  const recorded = new Set(contract.tools.map(({ name }) => name));
  const differing = [...claimed, ...recorded].filter((name) => claimed.has(name) !== recorded.has(name));
  if (differing.length === 0) return [];
  return [
    warning("MANIFEST_TOOLS_DIFFER", {
      at: ["tools"],
      what: `The manifest and the contract disagree about ${truncate(listed(differing.map(quoted)), 300)}`,
      why: "The contract's tools are the ones that are published.",
      fix: rerecord,
    }),
  ];
}
