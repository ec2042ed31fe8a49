import { type Finding, hasErrors } from "../../findings/finding.ts";

/** One line of a diagnosis. */
export interface Check {
  status: "ok" | "warning" | "failed" | "skipped";
  note: string;
  findings: Finding[];
}

export const skipped = (note: string): Check => ({ status: "skipped", note, findings: [] });

/** `note` says what was found to be well, and gives way to the first finding. */
export function judged(note: string, findings: Finding[] = []): Check {
  const [first] = findings;
  if (!first) return { status: "ok", note, findings };
  return { status: hasErrors(findings) ? "failed" : "warning", note: first.what, findings };
}
