import { applyChanges, planPull } from "../../catalog/upstream/pull.ts";
import type { PullResult } from "../../catalog/upstream/pull-entry.ts";
import { oneLine } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { openUpstream } from "../../local/index/upstream.ts";
import { type Outcome, withFindings } from "../outcome.ts";

function describe({ name, status, from, to, urgent, reason }: PullResult): string {
  const text = {
    added: `added at ${to}`,
    updated: `updated from ${from} to ${to}`,
    withdrawn: `withdrawn. ${reason}`,
    current: `up to date at ${to}`,
    skipped: `skipped. ${reason}`,
  }[status];
  return oneLine(`${urgent ? "URGENT " : ""}${name}: ${text}`);
}

export async function run({ root: given, write }: { root?: string; write?: boolean }): Promise<Outcome> {
  const root = requireRegistryRoot(given);
  const { results, findings, changesOf } = await planPull(root, openUpstream, new Date());
  if (write) applyChanges(root, changesOf(results));

  function closing(): string {
    if (results.length === 0) return `There is nothing to pull. Name entries under "upstreams" in ${layout.settings}.`;
    if (!results.some(({ files }) => files)) return "Nothing has changed.";
    return write ? "Next: commit the changes, or run `hive-mcp registry index`." : "Nothing was written: add --write.";
  }
  const json = {
    written: Boolean(write),
    results: results.map(({ name, status, from, to, urgent, reason }) => ({ name, status, from, to, urgent, reason })),
  };
  return withFindings(findings, json, () => [...results.map(describe), closing()].join("\n"));
}
