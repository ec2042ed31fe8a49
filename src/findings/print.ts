import { type Finding, isError } from "./finding.ts";
import { counted, printable } from "./text.ts";

export const placeOf = ({ file, line, column }: Finding): string =>
  [file, line, column].filter((part) => part !== undefined).join(":");

/** What went wrong and why it matters, as two sentences. */
export const explanationOf = ({ what, why }: Finding): string => `${what}${/[.?!]$/.test(what) ? "" : "."} ${why}`;

function excerptLines({ line, excerpt }: Finding): string[] {
  if (!excerpt) return [];
  const indent = " ".repeat(printable(excerpt.text.slice(0, excerpt.start)).length);
  return [`${line} | ${excerpt.text}`, `${" ".repeat(String(line).length)} | ${indent}${"^".repeat(excerpt.length)}`];
}

function formatFinding(finding: Finding): string {
  const heading = `${placeOf(finding)} ${finding.severity} ${finding.code}`.trimStart();
  const detail = finding.detail?.trimEnd().replace(/^/gm, "> ");
  const body = [...excerptLines(finding), explanationOf(finding), ...(detail ? [detail] : []), `Fix: ${finding.fix}`];
  return printable(`${heading}\n${body.join("\n").replace(/^/gm, "  ")}`);
}

export const formatFindings = (findings: readonly Finding[]): string => findings.map(formatFinding).join("\n\n");

/** "2 errors, 1 warning" */
export function tallyFindings(findings: readonly Finding[]): string {
  const errors = findings.filter(isError).length;
  return `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`;
}
