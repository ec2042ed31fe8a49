import { type Finding, hasErrors } from "../../findings/finding.ts";

/** One line of a diagnosis. */
export interface Check {
  status: "ok" | "warning" | "failed" | "skipped";
  note: string;
  findings: Finding[];
  /** Set when the check applies to the server, but could not be made. */
  isUnchecked?: true;
}

export const skipped = (note: string): Check => ({ status: "skipped", note, findings: [] });

export const notChecked = (note: string): Check => ({ ...skipped(note), isUnchecked: true });

/** `note` is shown when there is no finding. Otherwise the first finding is. */
export function judged(note: string, findings: Finding[] = []): Check {
  const [first] = findings;
  if (!first) return { status: "ok", note, findings };
  return { status: hasErrors(findings) ? "failed" : "warning", note: first.what, findings };
}
