import pLimit from "p-limit";
import { isMalware } from "../../ecosystems/facts.ts";
import { hasErrors } from "../../findings/finding.ts";
import { needsProbe } from "../comparison.ts";
import { type Facts, isReadable, type ProbeEvidence, type ReadableEntry } from "../facts.ts";
import { readGitChange } from "./git-change.ts";
import { lookUpEntry } from "./look-up.ts";
import { withMergedTree } from "./merged-tree.ts";
import { readFacts } from "./read-facts.ts";

const AT_ONCE = 3;

/** Adds the facts that need the network, for the entries whose launch or tools change. */
export async function withEvidence(
  facts: Facts,
  observe: (entry: ReadableEntry) => Promise<ProbeEvidence> | ProbeEvidence | undefined,
): Promise<Facts> {
  const entries = await pLimit(AT_ONCE).map(facts.entries, async (entry) => {
    if (!isReadable(entry) || !needsProbe(entry)) return entry;
    const published = await lookUpEntry(entry.after, facts.settings.private_hosts);
    const isRefused = hasErrors(published?.findings ?? []) || published?.advisories?.some(isMalware);
    const lookedUp = { ...entry, package: published };
    return isRefused ? lookedUp : { ...lookedUp, observation: await observe(lookedUp) };
  });
  return { ...facts, entries };
}

interface GateOptions {
  base: string;
  author?: string;
  authorId?: number;
  allowNetwork?: boolean;
  now: Date;
  onProgress?: (step: string) => void;
}

/** Every fact about the commits since `base`. */
export function gatherFromGit(root: string, { base, author, authorId, ...options }: GateOptions): Promise<Facts> {
  const { change, isCheckedOut, findings } = readGitChange(root, base, author);
  const read = (tree: string) => readFacts(root, { ...change, authorId }, tree, options.now);
  const facts = isCheckedOut ? read(root) : withMergedTree(root, change, read);
  return withEvidence({ ...facts, findings: [...facts.findings, ...findings] }, async (entry) => {
    const { observeEntry } = await import("./observe.ts");
    return observeEntry(entry, { ...options, privateHosts: facts.settings.private_hosts });
  });
}
