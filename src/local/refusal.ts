import { type Finding, FindingError } from "../findings/finding.ts";

/** For a `catch` that lets one server's trouble leave the others alone. Anything but findings is thrown on. */
export function findingsOf(cause: unknown): Finding[] {
  if (cause instanceof FindingError) return cause.findings;
  throw cause;
}

export const asWarning = (finding: Finding): Finding => ({ ...finding, severity: "warning" });
