import { formatFindings } from "../../findings/print.ts";
import { counted, oneLine, truncate } from "../../findings/text.ts";
import { NEED_LABELS } from "../../launch/needs.ts";
import { searchOf } from "../../local/index/search.ts";
import { loadIndex } from "../../local/index/source.ts";
import type { Filters, Sort } from "../../search/filters.ts";
import type { SearchResult } from "../../search/search.ts";
import { type Outcome, progress } from "../outcome.ts";

interface Options extends Omit<Filters, "noCredentials"> {
  index?: string;
  credentials: boolean;
  sort: Sort;
  limit: number;
}

export async function run(
  words: string[],
  { index: address, credentials, sort, limit, ...filters }: Options,
): Promise<Outcome> {
  const loaded = await loadIndex({ index: address });
  if (loaded.findings.length > 0) progress(formatFindings(loaded.findings));
  const search = searchOf(loaded);
  const { total, results } = search(words.join(" "), {
    filters: { ...filters, noCredentials: !credentials },
    sort,
    limit,
  });
  return {
    json: {
      total,
      results: results.map(({ document: { tools, ...document }, matchedTool }) => ({
        ...document,
        tool_count: tools.length,
        matched_tool: matchedTool,
      })),
    },
    text: () =>
      total === 0
        ? "Nothing matches. Try other words, or fewer filters."
        : [...results.map(describe), closing(results.length, total)].join("\n"),
  };
}

function describe({ document, matchedTool }: SearchResult): string {
  const { kind, name, description, health, deprecated, tier, tools, needs } = document;
  const facts =
    kind === "skill" ? ["skill"] : [health?.replace("_", " "), tier, tools.length > 0 && counted(tools.length, "tool")];
  const notes = [...facts, needs && NEED_LABELS[needs].toLowerCase(), deprecated && "deprecated"].filter(Boolean);
  const tool = matchedTool ? `\n  tool: ${oneLine(matchedTool)}` : "";
  return `${oneLine(`${name} (${notes.join(", ")})`)}\n  ${truncate(oneLine(description), 110)}${tool}`;
}

const closing = (shown: number, total: number): string =>
  `\n${shown < total ? `${shown} of ` : ""}${counted(total, "match", "matches")}. Next: hive-mcp info NAME`;
