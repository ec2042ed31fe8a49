import { type Finding, hasErrors, isError } from "../../findings/finding.ts";
import { needsMaintainer } from "../../findings/needs-maintainer.ts";
import { layout } from "../../formats/layout.ts";
import { placeInManifest } from "../../manifest/check.ts";
import { differ, launchSettingsOf, ungrantedPermissions } from "../comparison.ts";
import { type EntryFacts, type EntryRule, type Facts, isReadable, type ReadableEntry } from "../facts.ts";
import { contractIsWhatWasSeen, noMalware, toolsWereSeen, vulnerabilitiesAreShown } from "./evidence.ts";
import { exampleResultsAreReal } from "./examples.ts";
import { lockIsWhatResolves, lockStays } from "./lock.ts";
import { authorIsMaintainer, claimIsChecked } from "./maintainer.ts";
import { changeWasReadInFull, nothingIsRemoved, onlyEntriesChange, skillsAreRead } from "./scope.ts";
import {
  contractStays,
  entryIsKnown,
  guardedFieldsStay,
  newEntryIsNotWithdrawn,
  riskyChangesAreApproved,
  safetyMarksStay,
  tagsExistOnBase,
} from "./trust.ts";
import { versionIsComparable, versionRisesEnough } from "./versions.ts";

export const VERDICTS = ["pass", "needs_maintainer", "fail"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Decision {
  verdict: Verdict;
  /** Errors, then what a maintainer must look at, then the other warnings. */
  findings: Finding[];
}

const ENTRY_RULES: EntryRule[] = [
  versionIsComparable,
  versionRisesEnough,
  contractIsWhatWasSeen,
  exampleResultsAreReal,
  lockIsWhatResolves,
  lockStays,
  noMalware,
  entryIsKnown,
  authorIsMaintainer,
  claimIsChecked,
  guardedFieldsStay,
  safetyMarksStay,
  newEntryIsNotWithdrawn,
  contractStays,
  riskyChangesAreApproved,
  tagsExistOnBase,
  toolsWereSeen,
  vulnerabilitiesAreShown,
];

const CHANGE_RULES = [nothingIsRemoved, skillsAreRead, onlyEntriesChange, changeWasReadInFull];

/** Validation does not know the base branch, so it also warns about things that a maintainer has already approved. */
function isApproved({ code }: Finding, entry: ReadableEntry): boolean {
  const { wasListed, before, after } = entry;
  if (code === "MANIFEST_LOOKALIKE_NAME") return wasListed;
  if (code === "MANIFEST_PROBE_PERMISSION") return ungrantedPermissions(entry).length === 0;
  return (
    code === "LAUNCH_OTHER_COMMAND" &&
    !!before &&
    !differ(launchSettingsOf(before.manifest), launchSettingsOf(after.manifest))
  );
}

function judgeEntry(entry: EntryFacts, facts: Facts): Finding[] {
  if (!isReadable(entry)) return entry.findings;
  const found = [
    ...(entry.package?.findings ?? []),
    ...(entry.observation?.findings ?? []),
    ...ENTRY_RULES.flatMap((rule) => rule(entry, facts)),
  ];
  const unplaced = found.filter(({ file }) => !file);
  return [
    ...entry.findings.filter((finding) => !isApproved(finding, entry)),
    ...placeInManifest(unplaced, { ...entry.after.document, file: layout.manifest(entry.name) }),
    ...found.filter(({ file }) => file),
  ];
}

export function decide(facts: Facts): Decision {
  const rank = (finding: Finding) => (isError(finding) ? 0 : needsMaintainer(finding) ? 1 : 2);
  const findings = [
    ...facts.entries.flatMap((entry) => judgeEntry(entry, facts)),
    ...CHANGE_RULES.flatMap((rule) => rule(facts)),
    ...facts.findings,
  ].sort((a, b) => rank(a) - rank(b));
  const verdict = hasErrors(findings) ? "fail" : findings.some(needsMaintainer) ? "needs_maintainer" : "pass";
  return { verdict, findings };
}
