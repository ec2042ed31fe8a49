import parse from "semver/functions/parse.js";
import { highestBump } from "../contract/bump.ts";
import { groupChanges } from "../contract/diff-text.ts";
import { error, type Finding, warning } from "../findings/finding.ts";
import { truncate } from "../findings/text.ts";
import type { Bump } from "../formats/types.ts";
import { placeInManifest } from "../manifest/check.ts";
import type { Entry } from "../manifest/entry.node.ts";
import type { ProbeResult } from "../probe/probe.ts";
import { nextVersion } from "./decide/versions.ts";

export const FAIL_ON = ["breaking", "change", "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

/** What an author's unreleased server changes, and the lowest versions that it can then have. */
export interface AuthorCheck {
  bump: Bump;
  /** Of the entry. */
  needs_version?: string;
  /** Of the package, when the contract records a release with a semantic version. */
  needs_package_version?: string;
  findings: Finding[];
}

const nothingCompared = (): Finding =>
  error("PROBE_NOT_RUN", {
    what: "The server's tools were not seen, so nothing was compared",
    why: "A breaking change would go unnoticed.",
    fix: "Give it a real credential with --env NAME.",
  });

/** One finding for each change, at the tool's line in the manifest. `failOn` says which of them are errors. */
export function checkAsAuthor(entry: Entry, probed: ProbeResult, failOn: FailOn): AuthorCheck {
  const { manifest, contract, document } = entry;
  const groups = groupChanges(probed.changes);
  const changed = groups.map(({ tool, bump, sentence }) => {
    const position = manifest.tools.findIndex(({ name }) => name === tool);
    const parts = {
      at: position < 0 ? ["tools"] : ["tools", position],
      what: truncate(sentence, 1000),
      why: `This is a ${bump} change${bump === "major" ? ": a call that worked can now fail" : ""}.`,
      fix: `If it is intended, release it as ${nextVersion(manifest.version, bump)} or later, and record it with \`hive-mcp test --write\`.`,
    };
    const fails = failOn === "change" || (failOn === "breaking" && bump === "major");
    return (fails ? error : warning)(bump === "major" ? "PROBE_BREAKING_CHANGE" : "PROBE_DRIFT", parts);
  });
  const others = probed.findings.filter(({ code }) => code !== "PROBE_DRIFT");
  const unseen = probed.health.state === "auth_required" ? [nothingCompared()] : [];
  const findings = [...others, ...unseen, ...placeInManifest(changed, document)];

  const bump = highestBump(groups.map((group) => group.bump));
  if (groups.length === 0) return { bump, findings };
  const released = parse(contract?.package?.version)?.version;
  return {
    bump,
    needs_version: nextVersion(manifest.version, bump),
    needs_package_version: released && nextVersion(released, bump),
    findings,
  };
}

/** "This is a major change. It needs version 2.0.0 of the entry, and 3.0.0 of the package." */
export function versionAdvice({ bump, needs_version, needs_package_version }: Partial<AuthorCheck>): string {
  if (!needs_version) return "Nothing has changed.";
  const ofPackage = needs_package_version ? `, and ${needs_package_version} of the package` : "";
  return `This is a ${bump} change. It needs version ${needs_version} of the entry${ofPackage}.`;
}
