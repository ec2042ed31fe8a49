import { join } from "node:path";
import pLimit from "p-limit";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { type Finding, isError, messageOf } from "../../findings/finding.ts";
import { writeTextFile } from "../../formats/files.node.ts";
import { layout } from "../../formats/layout.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import type { Contract, Manifest } from "../../formats/types.ts";
import { checkEntry } from "../../manifest/check-entry.node.ts";
import { registryContext } from "../../manifest/validate.node.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { decide } from "../decide/verdict.ts";
import type { Facts } from "../facts.ts";
import { withEvidence } from "../gather/gather.ts";
import { composeEntry, type Started } from "./entry.ts";
import { foreignSignIn } from "./evidence.ts";
import { internalFault, isSetback, type Reason, reasonOf, type Setback, setback } from "./setback.ts";
import { topicPicker } from "./topics.ts";
import type { Trial, Tried } from "./trial.ts";
import { type Candidate, MALWARE_UNKNOWN } from "./vet.ts";

const AT_ONCE = 4;

/** An entry that has passed the gate. */
export interface Admitted {
  source: string;
  release: string;
  manifest: Manifest;
  contract?: Contract;
  /** By their paths from the registry's root. */
  files: Record<string, string>;
  warnings: Finding[];
}

/** The probe's word is not taken for which release it installed, or for whether it needs a lock. */
function isWhatWasPlanned({ pin }: Candidate, { state, contract, lock }: Started): boolean {
  if ((state === "passing") !== !!contract) return false;
  const recorded = contract?.package;
  if (!pin || !recorded) return !pin && !recorded;
  const isPinned = ADAPTERS[recorded.ecosystem].pinnedBy === "digest" ? recorded.digest === pin.digest : !!lock;
  return isPinned && recorded.version === pin.version && recorded.resolved_at === pin.resolved_at;
}

function obstacleTo(candidate: Candidate, trial: Started): Setback | undefined {
  if (trial.state === "auth_required") {
    const unseen: Reason = {
      code: "PROBE_AUTH_REQUIRED",
      reason: "The package lists no tools without a real credential",
      fix: "List the tools before checking the credential, or submit the entry yourself.",
    };
    const reason = candidate.draft.block.command ? unseen : foreignSignIn(candidate.source, candidate.manifest);
    if (reason) return setback("refused", candidate, reason);
  }
  if (isWhatWasPlanned(candidate, trial)) return undefined;
  const reason = "The probe's result is not about the release that was planned";
  return setback("postponed", candidate, { code: "REVIEW_ARTIFACT", reason, fix: "Read the probe's log." });
}

/** Writes each started candidate's entry into a scratch folder, and judges it as the gate judges a pull request. */
export async function admitAll(root: string, now: Date, tried: Tried[]) {
  const settings = readSettings(root);
  const context = registryContext(root, now);
  const pickTopics = topicPicker(context.taxonomy);
  const scratch = privateFolder();

  async function admit(candidate: Candidate, trial: Trial): Promise<Admitted | Setback> {
    if ("reason" in trial) return setback(trial.state, candidate, trial);
    const obstacle = obstacleTo(candidate, trial);
    if (obstacle) return obstacle;

    const { manifest, files } = composeEntry(candidate, trial, pickTopics);
    const { name } = manifest;
    for (const [path, text] of Object.entries(files)) writeTextFile(join(scratch, path), text);
    const { entry, findings } = checkEntry(join(scratch, layout.manifest(name)), { ...context, folderName: name });
    const offline: Facts = {
      change: { base: "", files: [], isComplete: true },
      settings,
      taxonomy: context.taxonomy,
      entries: [{ name, wasListed: false, isListed: true, after: entry, findings }],
      findings: [],
    };
    const { state, contract, lock } = trial;
    const facts = await withEvidence(offline, () => ({ health: { state }, seen: contract, lock, findings: [] }));
    const decision = decide(facts);
    const fault = decision.findings.find(isError);
    if (fault) return setback("refused", candidate, reasonOf(fault));
    const needsOsv = contract?.package && ADAPTERS[contract.package.ecosystem].osvName;
    if (needsOsv && !facts.entries[0]?.package?.advisories) return setback("postponed", candidate, MALWARE_UNKNOWN);
    const warnings = decision.findings.filter(({ code }) => code !== "REVIEW_NEW_ENTRY");
    return { source: candidate.source, release: candidate.release, manifest, contract, files, warnings };
  }

  try {
    const results = await pLimit(AT_ONCE).map(tried, ({ candidate, trial }) =>
      admit(candidate, trial).catch((cause) => setback("postponed", candidate, internalFault(messageOf(cause)))),
    );
    return { admitted: results.flatMap((one) => (isSetback(one) ? [] : one)), setbacks: results.filter(isSetback) };
  } finally {
    removeFolder(scratch);
  }
}
