import { type Finding, isError } from "../../findings/finding.ts";
import { explanationOf } from "../../findings/print.ts";
import { printable, truncate } from "../../findings/text.ts";

/** GitHub shows at most this many annotations of each severity for one step. */
const MOST = 10;

const inMessage = (text: string): string => printable(text).replace(/[%\n]/g, encodeURIComponent);
const inProperty = (text: string): string => inMessage(text).replace(/[:,]/g, encodeURIComponent);

function annotation(finding: Finding): string {
  const { severity, code, file, line, column, fix } = finding;
  const properties = Object.entries({ file, line, col: column, title: code })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${inProperty(String(value))}`);
  const message = `${truncate(explanationOf(finding), 2000)}\nFix: ${truncate(fix, 1000)}`;
  return `::${severity} ${properties.join(",")}::${inMessage(message)}`;
}

/** Workflow commands that put findings on their lines. Each is one line, whatever its text holds. */
export const annotations = (findings: Finding[]): string[] =>
  [findings.filter(isError), findings.filter((finding) => !isError(finding))].flatMap((group) =>
    group.slice(0, MOST).map(annotation),
  );
