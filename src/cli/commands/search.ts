import { formatFindings } from "../../findings/print.ts";
import { counted, oneLine, truncate } from "../../findings/text.ts";
import { NEED_LABELS } from "../../launch/needs.ts";
import { searchOf } from "../../local/index/search.ts";
import { loadIndex } from "../../local/index/source.ts";
import type { Filters, Sort } from "../../search/filters.ts";
import { searchNotice } from "../../search/notice.ts";
import type { SearchAnswer, SearchResult } from "../../search/search.ts";
import { type Outcome, progress } from "../outcome.ts";

interface Options extends Omit<Filters, "noCredentials" | "network"> {
  index?: string;
  credentials: boolean;
  network: boolean;
  sort: Sort;
  limit: number;
}

export async function run(
  words: string[],
  { index: address, credentials, network, sort, limit, ...filters }: Options,
): Promise<Outcome> {
  const loaded = await loadIndex({ index: address });
  if (loaded.findings.length > 0) progress(formatFindings(loaded.findings));
  const search = searchOf(loaded);
  const answer = search(words.join(" "), {
    filters: { ...filters, noCredentials: !credentials, network: network ? undefined : "none" },
    sort,
    limit,
  });
  const { total, results, related, corrected = null, ignored } = answer;
  return {
    json: { total, results: results.map(jsonOf), related: related.map(jsonOf), corrected, ignored },
    text: () => textOf(answer),
  };
}

const jsonOf = ({ document: { tools, ...document }, matchedTool }: SearchResult) => ({
  ...document,
  tool_count: tools.length,
  matched_tool: matchedTool,
});

function textOf(answer: SearchAnswer): string {
  const { total, results, related } = answer;
  const paragraphs = [
    searchNotice(answer),
    total === 0 ? "Nothing fits. Try other words, or fewer filters." : results.map(describe).join("\n"),
    related.length > 0 && ["Related, but not a close match:", ...related.map(describe)].join("\n"),
    total > 0 && closing(results.length, total),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

function describe({ document, matchedTool }: SearchResult): string {
  const { kind, name, description, health, deprecated, tier, tools, needs, no_network } = document;
  const facts =
    kind === "skill" ? ["skill"] : [health?.replace("_", " "), tier, tools.length > 0 && counted(tools.length, "tool")];
  const notes = [
    ...facts,
    needs && NEED_LABELS[needs].toLowerCase(),
    no_network && "no network",
    deprecated && "deprecated",
  ].filter(Boolean);
  const tool = matchedTool ? `\n  tool: ${oneLine(matchedTool)}` : "";
  return `${oneLine(`${name} (${notes.join(", ")})`)}\n  ${truncate(oneLine(description), 110)}${tool}`;
}

const closing = (shown: number, total: number): string =>
  `${shown < total ? `${shown} of ` : ""}${counted(total, "match", "matches")}. Next: hive-mcp info NAME`;
