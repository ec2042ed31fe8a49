import SemVer from "semver/classes/semver.js";
import parse from "semver/functions/parse.js";
import { groupChanges } from "../../contract/diff-text.ts";
import { error } from "../../findings/finding.ts";
import { truncate } from "../../findings/text.ts";
import type { Bump } from "../../formats/types.ts";
import { withoutEvidence } from "../../probe/trial/evidence.ts";
import { differ, entryDiff, withoutTreeDigest } from "../comparison.ts";
import type { EntryRule, ReadableEntry } from "../facts.ts";

/** The lowest version that may follow `version` after a change of this size. */
export const nextVersion = (version: string, bump: Bump): string =>
  new SemVer(version).inc(bump === "none" ? "patch" : bump).version;

/** Notes, layout, evidence, a first contract and a first lock make no new release. */
function isNewRelease({ before, after }: ReadableEntry): boolean {
  const content = (value: object | undefined) => value && { ...value, $schema: undefined };
  const contract = after.contract && !before?.lock ? withoutTreeDigest(after.contract) : after.contract;
  const [old, current] = [before?.contract, contract].map((one) => content(one && withoutEvidence(one)));
  const contractChanged = !!old && differ(old, current);
  return contractChanged || differ(content(before?.manifest), content(after.manifest));
}

export const versionIsComparable: EntryRule = ({ after: { manifest } }) => {
  if (parse(manifest.version)) return [];
  return [
    error("REVIEW_VERSION_NOT_RAISED", {
      at: ["version"],
      what: `${manifest.version} cannot be compared as a semantic version`,
      why: "Each version is compared with the one before.",
      fix: "Write three numbers of ordinary size, and no leading zero in a pre-release.",
    }),
  ];
};

export const versionRisesEnough: EntryRule = (entry) => {
  const [old, current] = [entry.before, entry.after].map((state) => parse(state?.manifest.version));
  if (!old || !current) return [];
  const [largest] = groupChanges(entryDiff(entry).changes);
  if (!largest && !isNewRelease(entry)) return [];
  const lowest = nextVersion(old.version, largest?.bump ?? "patch");
  const place = { at: ["version"], fix: `Write "version": "${lowest}".` };
  if (current.compare(old) <= 0) {
    const what =
      current.compare(old) === 0
        ? `The entry changed, and its version is still ${old.version}`
        : `The version falls from ${old.version} to ${current.version}`;
    const why = "Versions only rise, in semver order: that is how clients learn of a change.";
    return [error("REVIEW_VERSION_NOT_RAISED", { ...place, what, why })];
  }
  // A pre-release of the required version is enough.
  if (!largest || current.compareMain(lowest) >= 0) return [];
  return [
    error("REVIEW_VERSION_TOO_LOW", {
      ...place,
      what: `${old.version} to ${current.version} is too small a step for a ${largest.bump} change (${truncate(largest.sentence, 300)})`,
      why: "Users rely on the version to tell whether an update is safe.",
    }),
  ];
};
