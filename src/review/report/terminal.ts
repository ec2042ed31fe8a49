import { wordDiffText } from "../../contract/word-diff.ts";
import { formatFindings, tallyFindings } from "../../findings/print.ts";
import { oneLine, truncate } from "../../findings/text.ts";
import { reachLines } from "../../launch/reach.ts";
import { describeTreeChange } from "../../manifest/release/tree.ts";
import type { Review } from "../decide/review.ts";
import type { EntrySummary } from "../decide/summary.ts";
import { factLines, HEADLINES, versionText } from "./lines.ts";

function summaryText(summary: EntrySummary): string {
  const { name, version, launches, changes, tree = [], new_credentials, advisories } = summary;
  const lines = [
    ...launches.map((launch) => `Runs: ${oneLine(launch)}`),
    ...factLines(summary).map(([label, text]) => `${label}: ${text}`),
    ...(summary.reach ? reachLines(summary.reach) : []).map(([label, text]) => oneLine(`${label}: ${text}`)),
    ...new_credentials.map(({ env_var }) => `New credential: ${env_var}`),
    ...(advisories ?? []).map((advisory) => `${advisory.id} in ${advisory.package} ${advisory.version}`),
    ...(version.before === undefined ? [] : changes).flatMap(({ tool, bump, text, before = "", after = "" }) => [
      oneLine(`${bump}  ${tool || "The server"}: ${text}`),
      ...(before || after ? [truncate(wordDiffText(before, after), 2000).replace(/^/gm, "  ")] : []),
    ]),
    ...tree.map((change) => `tree   ${describeTreeChange(change)}`),
  ];
  return `${name} ${versionText(version)}\n${lines.join("\n").replace(/^/gm, "  ")}`;
}

export function reviewText({ verdict, findings, entries }: Review): string {
  const { title, turn } = HEADLINES[verdict];
  const closing = `${title} (${tallyFindings(findings)}). ${turn}`;
  return [...entries.map(summaryText), formatFindings(findings), closing].filter(Boolean).join("\n\n");
}
