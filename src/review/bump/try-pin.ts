import { isMalware } from "../../ecosystems/facts.ts";
import { isError } from "../../findings/finding.ts";
import type { Advisory, Contract, Health, Lock } from "../../formats/types.ts";
import type { Entry } from "../../manifest/entry.node.ts";
import { probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { advisoriesIn, treeOf } from "../gather/observe.ts";
import { type Pin, withPin } from "./edit.ts";

export interface BumpOutcome {
  /** `refused`: there is something newer, and it does not pass. `unchecked`: this run could not tell. */
  state: "current" | "bumped" | "refused" | "unchecked";
  reason: string;
  /** What the probe saw, for `bumped`. */
  contract?: Contract;
  lock?: Lock;
  health?: Health;
  advisories?: Advisory[];
}

/** Installs and starts an entry with another version or date. Its tools may change, but it must start and hold no malware. */
export async function tryPin(entry: Entry, pin: Pin, options: ProbeOptions): Promise<BumpOutcome> {
  const manifest = JSON.parse(withPin(entry, pin));
  const probed = await probeEntry({ manifest, contract: entry.contract }, { ...options, pin });
  const { contract, lock, health } = probed;
  const fault = probed.findings.find((finding) => isError(finding) && finding.code !== "PROBE_DRIFT");
  if (!contract || fault) {
    const state = health.state === "unchecked" ? "unchecked" : "refused";
    return { state, reason: `${pin.version}: ${fault?.what ?? health.reason}` };
  }

  const advisories = await advisoriesIn(treeOf(probed));
  const malware = advisories?.find(isMalware);
  if (malware) return { state: "refused", reason: `${pin.version}: OSV reports ${malware.package} as malware` };
  const passing: Health = { state: "passing", start_ms: health.start_ms };
  return { state: "bumped", reason: `${pin.version} passes.`, contract, lock, health: passing, advisories };
}
