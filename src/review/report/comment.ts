import { wordDiffText } from "../../contract/word-diff.ts";
import { type Finding, isError } from "../../findings/finding.ts";
import { needsMaintainer } from "../../findings/needs-maintainer.ts";
import { explanationOf, placeOf } from "../../findings/print.ts";
import type { Advisory, Credential, ToolChange } from "../../formats/types.ts";
import { isRequired, isSecret } from "../../launch/credentials.ts";
import { reachLines } from "../../launch/reach.ts";
import { isCommandLine } from "../../launch/shell.ts";
import { describeTreeChange } from "../../manifest/release/tree.ts";
import type { Review } from "../decide/review.ts";
import type { EntrySummary } from "../decide/summary.ts";
import { factLines, HEADLINES, versionText } from "./lines.ts";
import { code, codeBlock, firstOf, paragraphs, prose } from "./markdown.ts";

/** In bytes, with room under GitHub's 65,536 characters and 1 MiB for what is put around the report. */
export const SIZE_LIMITS = { comment: 60_000, summary: 1_000_000 };

/** How many items each list shows, tried in turn until the report fits. */
const LIST_LENGTHS = [2000, 300, 100, 50, 20, 10, 5, 2, 1];

const ICONS = { pass: "✅", needs_maintainer: "👀", fail: "❌" };

export function findingText(finding: Finding): string {
  const { file, fix, detail } = finding;
  return paragraphs([
    `${code(finding.code)}${file ? ` at ${code(placeOf(finding))}` : ""}: ${prose(explanationOf(finding))}\n**Fix:** ${isCommandLine(fix) ? code(fix) : prose(fix)}`,
    detail && codeBlock(detail),
  ]);
}

/** A bump of many entries would repeat this finding for each, and fill the comment. */
function foldAuthorFindings(findings: Finding[]): Finding[] {
  const [first, ...rest] = findings.filter(({ code }) => code === "REVIEW_NOT_THE_MAINTAINER");
  if (!first || rest.length < 3) return findings;
  const folded = { ...first, file: undefined, what: `The author does not maintain ${rest.length + 1} of the entries` };
  return findings.filter((finding) => !rest.includes(finding)).map((finding) => (finding === first ? folded : finding));
}

function findingSections(findings: Finding[], maxItems: number): string[] {
  const warnings = findings.filter((finding) => !isError(finding));
  const groups: [string, Finding[]][] = [
    ["Errors", findings.filter(isError)],
    ["For a maintainer", foldAuthorFindings(warnings.filter(needsMaintainer))],
    ["Warnings", warnings.filter((finding) => !needsMaintainer(finding))],
  ];
  return groups.flatMap(([title, group]) =>
    group.length ? [`### ${title}`, ...firstOf(group, maxItems, findingText)] : [],
  );
}

const changeText = ({ tool, bump, text, before, after }: ToolChange): string =>
  paragraphs([
    `**${bump}** ${tool ? code(tool) : "The server"}: ${prose(text)}`,
    (before ?? after) !== undefined && codeBlock(wordDiffText(before ?? "", after ?? ""), "diff"),
  ]);

/** Collapsed, because it is long and there is no older text to compare it with. */
function addedWording(added: ToolChange[], maxItems: number): string | false {
  const worded = added.filter(({ after }) => after);
  if (worded.length === 0) return false;
  if (maxItems === 0) return "There is no room here for what the added tools tell a model.";
  const blocks = firstOf(worded, maxItems, ({ tool, after = "" }) => paragraphs([code(tool), codeBlock(after)]));
  return paragraphs(["<details><summary>What the added tools tell a model</summary>", ...blocks, "</details>"]);
}

export function changesText(changes: ToolChange[], maxItems: number, maxWorded = maxItems): string {
  const added = changes.filter(({ kind, tool }) => kind === "added" && tool);
  // Breaks and changed wording come first. Wording is how a tool is poisoned, and must not be the part that is cut.
  const rank = ({ bump, after }: ToolChange) => Number(after !== undefined) + Number(bump === "major");
  const others = changes.filter((change) => !added.includes(change)).sort((a, b) => rank(b) - rank(a));
  return paragraphs([
    added.length > 0 && `**Added tools:** ${firstOf(added, maxItems, ({ tool }) => code(tool)).join(", ")}`,
    addedWording(added, maxWorded),
    ...firstOf(others, maxItems, changeText),
  ]);
}

const credentialText = (credential: Credential): string =>
  `${code(credential.env_var)} (${isRequired(credential) ? "required" : "optional"}${isSecret(credential) ? ", secret" : ""}): ${code(credential.description)}`;

const advisoryText = ({ id, package: name, version, summary }: Advisory): string =>
  `${code(id)} in ${code(`${name} ${version}`)}${summary ? `: ${code(summary)}` : ""}`;

function entrySection(summary: EntrySummary, maxItems: number, maxWorded: number): string {
  const { name, version, launches, changes, tree, new_credentials, advisories, ownership } = summary;
  const list = <T>(title: string, items: T[], render: (item: T) => string) =>
    items.length > 0 && `**${title}**\n${firstOf(items, maxItems, render, "- ").join("\n")}`;
  return paragraphs([
    `### ${code(name)} ${code(versionText(version))}`,
    launches.length > 0 && codeBlock(launches.join("\n"), "sh"),
    [
      ...factLines(summary).map(([label, text]) => `- **${label}:** ${text}`),
      ...(summary.reach ? reachLines(summary.reach) : []).map(
        ([label, text]) => `- **${label}:** ${label === "Reach" ? text : code(text)}`,
      ),
      ...(ownership ? [`- **Repository:** ${code(ownership.repository)}`] : []),
    ].join("\n"),
    list("New credentials", new_credentials, credentialText),
    list("Advisories", advisories ?? [], advisoryText),
    changesText(changes, maxItems, maxWorded),
    list("Dependency tree", tree ?? [], (change) => code(describeTreeChange(change))),
  ]);
}

/** The report in Markdown. Lists are shortened until it fits, so it is never cut inside a code block. */
export function renderReport({ verdict, findings, entries }: Review, maxBytes: number): string {
  const { title, turn } = HEADLINES[verdict];
  const heading = `## ${ICONS[verdict]} ${title}\n\n${turn}`;
  for (const maxItems of LIST_LENGTHS) {
    const reportWith = (maxWorded: number) => {
      const sections = firstOf(entries, maxItems, (entry) => entrySection(entry, maxItems, maxWorded));
      return paragraphs([heading, ...findingSections(findings, maxItems), ...sections]);
    };
    const fits = (maxWorded: number) => Buffer.byteLength(reportWith(maxWorded)) <= maxBytes;
    // The added tools' wording gets only the room that everything else leaves.
    if (fits(0)) return reportWith(LIST_LENGTHS.find(fits) ?? 0);
  }
  return `${heading}\n\nThe report is too large to show. Run ${code("hive-mcp registry check")} on this branch.`;
}
