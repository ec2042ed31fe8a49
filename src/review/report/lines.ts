import { summariseChanges } from "../../contract/diff-text.ts";
import { counted, withCommas } from "../../findings/text.ts";
import type { Health } from "../../formats/types.ts";
import { summariseTree } from "../../manifest/release/tree.ts";
import type { EntrySummary } from "../decide/summary.ts";
import type { Verdict } from "../decide/verdict.ts";

// The sentences that the terminal report and the comment share. They contain no untrusted text.

export const HEADLINES: Record<Verdict, { title: string; turn: string }> = {
  pass: { title: "Passed", turn: "A code owner's turn: the change only needs an approval." },
  needs_maintainer: {
    title: "Needs a maintainer",
    turn: "A maintainer's turn: the checks found no error, but a person must look at the points below.",
  },
  fail: { title: "Failed", turn: "The author's turn: fix each error, and push again." },
};

const healthText = ({ state, start_ms }: Health): string =>
  state.replace("_", " ") + (start_ms === undefined ? "" : `, started in ${withCommas(start_ms)} ms`);

function tokensText({ before, after }: EntrySummary["tokens"]): string {
  const cost = after === undefined ? "not known" : withCommas(after);
  return before === undefined || before === after ? cost : `${withCommas(before)} → ${cost}`;
}

function advisoriesText(advisories: EntrySummary["advisories"]): string {
  if (!advisories) return "not known, since OSV could not be asked about what it installs";
  return advisories.length === 0 ? "none" : counted(advisories.length, "advisory", "advisories");
}

function ownershipText(ownership: NonNullable<EntrySummary["ownership"]>): string {
  const { repository_matches: matches, provenance, author_owns_repository: owns } = ownership;
  const named = matches === null ? "no repository" : matches ? "this repository" : "ANOTHER repository";
  return [
    matches === undefined ? "no package metadata was read" : `the package names ${named}`,
    ...(provenance === undefined ? [] : [`it has ${provenance ? "" : "no "}provenance`]),
    owns === undefined ? "the author is not known" : `the author ${owns ? "owns" : "does not own"} the repository`,
  ].join("; ");
}

export function factLines(summary: EntrySummary): [label: string, text: string][] {
  const { health, tokens, tree, advisories, ownership } = summary;
  const lines: [string, string | false | undefined][] = [
    ["Health", health ? healthText(health) : "not started for this change"],
    ["Examples", summary.examples_passed !== undefined && `${summary.examples_passed} passed`],
    ["Tools", summariseChanges(summary.changes) || "no change"],
    ["Dependencies", tree && (summariseTree(tree) || "no change")],
    ["Token cost", tokensText(tokens)],
    ["Known vulnerabilities", advisories !== undefined && advisoriesText(advisories)],
    ["Ownership", ownership && ownershipText(ownership)],
  ];
  return lines.filter((line): line is [string, string] => !!line[1]);
}

export const versionText = ({ before, after }: EntrySummary["version"]): string =>
  before === undefined ? `${after} (new)` : before === after ? after : `${before} → ${after}`;
