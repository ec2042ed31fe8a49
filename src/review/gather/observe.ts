import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { packagesIn } from "../../ecosystems/lock.ts";
import { type ExactPackage, lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { type Finding, FindingError, isError } from "../../findings/finding.ts";
import type { Advisory, Health } from "../../formats/types.ts";
import { type ProbeResult, probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { grantedPermissions, keepsCheckedLock, ungrantedPermissions, withoutTreeDigest } from "../comparison.ts";
import type { ProbeEvidence, ReadableEntry } from "../facts.ts";

/** A lock also has the packages for other platforms, which this machine did not install. */
export const treeOf = ({ lock, dependencies }: ProbeResult): ExactPackage[] => (lock ? packagesIn(lock) : dependencies);

/** Undefined when there is no tree to ask about, or no answer. */
export async function advisoriesIn(tree: ExactPackage[]): Promise<Advisory[] | undefined> {
  const osv = tree.some(({ ecosystem }) => ADAPTERS[ecosystem].osvName) ? await lookUpAdvisories(tree) : undefined;
  return osv?.status === "found" ? osv.advisories : undefined;
}

/** Starts a changed entry in the sandbox, with the permissions that it has on the base branch and no others. */
export async function observeEntry(entry: ReadableEntry, options: ProbeOptions): Promise<ProbeEvidence> {
  const { manifest, contract, lock } = entry.after;
  // An installer would wait for the same registry again, and for much longer.
  if (entry.package?.outage) return unchecked(`The package's registry gave no answer: ${entry.package.outage}`);
  // A new or changed lock is never installed. The tree is resolved here, and a rule compares the two.
  // The recorded results are left out, so that a rule can compare them with real ones.
  const claimed = contract && { ...contract, examples: undefined };
  const recorded = keepsCheckedLock(entry)
    ? { contract: claimed, lock }
    : { contract: claimed && withoutTreeDigest(claimed) };
  const probed = await probeEntry(
    { manifest: { ...manifest, probe: grantedPermissions(entry) }, ...recorded },
    options,
  ).catch((cause) => {
    if (cause instanceof FindingError) return cause;
    throw cause;
  });
  // A machine with no sandbox starts nothing, which is not the entry's fault.
  if (probed instanceof FindingError) return unchecked(probed.message);

  const { health } = probed;
  const advisories = lock ? entry.package?.advisories : await advisoriesIn(treeOf(probed));
  const withheld = ungrantedPermissions(entry);
  if (health.state === "failing" && withheld.length > 0) {
    const reason = `It was tried without ${withheld.join(", ")}, which a maintainer has yet to approve: ${health.reason}`;
    return { ...unchecked(reason, health.stderr), lock: probed.lock, advisories };
  }
  return {
    health,
    seen: probed.contract,
    lock: probed.lock,
    findings: probeFindings(probed, !!contract),
    advisories,
  };
}

function unchecked(reason: string, stderr?: Health["stderr"]): ProbeEvidence {
  return { health: { state: "unchecked", reason, stderr }, findings: [] };
}

/** Validation and the gate's rules already check a contract, so the probe's findings about it are dropped. */
function probeFindings({ health, findings, contract }: ProbeResult, hasContract: boolean): Finding[] {
  const isReportedElsewhere = ({ code }: Finding) => code === "PROBE_DRIFT" || code.startsWith("CONTRACT_");
  return findings
    .filter((finding) => health.state !== "unchecked" || !isError(finding))
    .filter((finding) => !(hasContract && contract && isReportedElsewhere(finding)))
    .map(({ at, autofix: _autofix, ...finding }) => {
      const isInManifest = at?.[0] === "examples" || at?.[0] === "permissions";
      return { ...finding, at: isInManifest ? at : [contract ? "tools" : "transport"] };
    });
}
