import { diffListings } from "../../contract/diff-listing.ts";
import { groupChanges } from "../../contract/diff-text.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import { isMalware } from "../../ecosystems/facts.ts";
import { error, type Finding, hasErrors, warning } from "../../findings/finding.ts";
import { counted, listed } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import type { Advisory, Contract } from "../../formats/types.ts";
import { differ, needsProbe, withoutTreeDigest } from "../comparison.ts";
import type { EntryFacts, EntryRule } from "../facts.ts";

/**
 * The parts of a contract that must match the running server. Resources can depend on the machine, so only their names
 * are compared.
 */
const PARTS: [noun: string, read: (contract: Contract) => unknown][] = [
  ["tools", ({ tools }) => toolsDigest({ tools })],
  ["tools for capable clients", ({ variants }) => variants],
  ["instructions", ({ instructions }) => instructions || undefined],
  ["token counts", ({ tokens }) => tokens],
  // The tree has a rule of its own, and a contract may be given its lock after the merge.
  ["package", (contract) => withoutTreeDigest(contract).package],
  ["protocol revision", ({ protocol_version }) => protocol_version],
  ["prompts", ({ prompts = [] }) => prompts],
  ["resources", ({ resources = [] }) => resources.map(({ name }) => name)],
  ["resource templates", ({ resource_templates = [] }) => resource_templates],
];

const untrue = (name: string, what: string, detail?: string): Finding =>
  error("REVIEW_CONTRACT_UNTRUE", {
    file: layout.contract(name),
    what,
    why: "What is published must be what was checked.",
    fix: `hive-mcp test ${layout.entry(name)} --write`,
    ...(detail && { detail }),
  });

export const contractIsWhatWasSeen: EntryRule = ({ name, after: { contract }, observation }) => {
  const seen = observation?.seen;
  if (!contract || !seen) return [];
  const wrong = PARTS.filter(([, read]) => differ(read(contract), read(seen))).map(([noun]) => noun);
  if (wrong.length === 0) return [];
  const changes = groupChanges(diffListings(contract, seen).changes).slice(0, 20);
  const what = `The contract differs from the running server in its ${listed(wrong)}`;
  return [untrue(name, what, changes.map(({ sentence }) => sentence).join("\n"))];
};

export const toolsWereSeen: EntryRule = (entry) => {
  const { observation, package: published } = entry;
  const isRefused = hasErrors([...(published?.findings ?? []), ...(observation?.findings ?? [])]);
  if (!needsProbe(entry) || observation?.seen || isRefused || advisoriesOf(entry)?.some(isMalware)) return [];
  const { code, reason = "It was not started" } = observation?.health ?? {};
  return [
    warning("REVIEW_NOT_PROBED", {
      at: ["tools"],
      what: `The server's tools were not seen. ${reason}`,
      why: "That does not count against the entry, but nothing confirms what it claims.",
      fix:
        code === "PROBE_NEEDS_NETWORK"
          ? "Add --allow-network, as the check of a pull request does."
          : `Wait for a maintainer, who can run \`hive-mcp test ${layout.entry(entry.name)} --sandbox\`.`,
      ...(observation?.health.stderr && { detail: observation.health.stderr }),
    }),
  ];
};

/** Undefined when OSV was not asked, or did not answer. */
export function advisoriesOf({ package: published, observation }: EntryFacts): Advisory[] | undefined {
  if (!published?.advisories && !observation?.advisories) return undefined;
  const all = [...(published?.advisories ?? []), ...(observation?.advisories ?? [])];
  return [...new Map(all.map((advisory) => [`${advisory.id} ${advisory.package}`, advisory])).values()];
}

export const malwareFinding = (advisory: Advisory): Finding =>
  error("REVIEW_MALWARE", {
    at: ["install"],
    what: `OSV reports ${advisory.package} ${advisory.version} as malware (${advisory.id})`,
    why: "It would run on every user's machine.",
    fix: "Use a release that does not depend on it.",
  });

export const noMalware: EntryRule = (entry) => (advisoriesOf(entry) ?? []).filter(isMalware).map(malwareFinding);

export const vulnerabilitiesAreShown: EntryRule = (entry) => {
  const known = (advisoriesOf(entry) ?? []).filter((advisory) => !isMalware(advisory));
  if (known.length === 0) return [];
  return [
    warning("REVIEW_VULNERABLE", {
      at: ["install"],
      what: `OSV knows of ${counted(known.length, "vulnerability", "vulnerabilities")} in the package and its dependencies`,
      why: "Each is shown on the entry's page.",
      fix: "Use a newer release, if one has the fixes.",
    }),
  ];
};
