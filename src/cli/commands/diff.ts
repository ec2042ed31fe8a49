import { isSummary } from "../../contract/diff.ts";
import { diffListings } from "../../contract/diff-listing.ts";
import { formatDiff } from "../../contract/diff-text.ts";
import { readToolLists } from "../../contract/tool-list.node.ts";
import type { Outcome } from "../outcome.ts";

const NO_SCHEMAS = "A list without schemas, such as a manifest's, is compared by names and descriptions alone.";

export function run(oldFile: string, newFile: string): Outcome {
  const [before, after] = readToolLists(oldFile, newFile);
  const diff = diffListings(before, after);
  return {
    json: diff,
    text: () => formatDiff(diff) + (isSummary(before) || isSummary(after) ? `\n${NO_SCHEMAS}` : ""),
  };
}
