import { type Finding, hasErrors } from "../../findings/finding.ts";
import type { ToolChange } from "../../formats/types.ts";
import { type AuthorCheck, versionAdvice } from "../author-check.ts";
import { changesText, findingText } from "./comment.ts";
import { code, firstOf, paragraphs } from "./markdown.ts";

/** Few enough that the longest texts fit in a step's summary. */
const MAX_ITEMS = 100;

const isChange = ({ code }: Finding): boolean => code === "PROBE_DRIFT" || code === "PROBE_BREAKING_CHANGE";

/** The action's summary in Markdown. With no `check`, the server's tools were not seen. */
export function authorSummary(
  path: string,
  findings: Finding[],
  check?: Partial<AuthorCheck> & { changes: ToolChange[] },
): string {
  return paragraphs([
    `## ${hasErrors(findings) ? "❌" : "✅"} ${code(path)}`,
    check && versionAdvice(check),
    check && changesText(check.changes, MAX_ITEMS),
    ...firstOf(
      findings.filter((finding) => !isChange(finding)),
      MAX_ITEMS / 10,
      findingText,
    ),
  ]);
}
