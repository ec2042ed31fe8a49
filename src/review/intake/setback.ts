import type { Code } from "../../findings/codes.ts";
import { type Finding, serverOutput } from "../../findings/finding.ts";
import { oneLine, truncate } from "../../findings/text.ts";

export const REASON_LENGTH = 600;
const OUTPUT_LENGTH = 250;

export interface Reason {
  code: Code;
  reason: string;
  fix: string;
}

/** Why a record did not become an entry in this run. */
export interface Setback extends Reason {
  /**
   * `refused` is remembered. `postponed` is not the server's fault, and is forgotten. `unreachable` is a remote server
   * that did not answer, which becomes a refusal when it lasts.
   */
  state: "refused" | "postponed" | "unreachable";
  /** The server's name at the source. */
  source: string;
  /** Absent for a record that has no usable name, which cannot be remembered. */
  release?: string;
  retry_at?: string;
  /** The entry that this record clashes with. */
  rival?: string;
}

/** The end of a server's own output is often all that tells its author what went wrong. */
export function reasonOf(finding: Finding): Reason {
  const output = finding.code === "PROBE_EXITED" && oneLine(serverOutput(finding)).slice(-OUTPUT_LENGTH);
  const reason = output ? `${finding.what}. Its output ends with: ${output}` : finding.what;
  return { code: finding.code, reason, fix: finding.fix };
}

type Subject = Pick<Setback, "source" | "release">;

/** A reason can quote a stranger, and it is kept in a file, so it is cut short. */
export const setback = (
  state: Setback["state"],
  { source, release }: Subject,
  { code, reason, fix }: Reason,
): Setback => ({
  state,
  source,
  release,
  code,
  reason: truncate(reason, REASON_LENGTH),
  fix: truncate(fix, REASON_LENGTH),
});

export const isSetback = (value: object): value is Setback => "reason" in value;

/** A bug of ours does not count against the record, and does not stop the others. */
export const internalFault = (message: string): Reason => ({
  code: "INTERNAL",
  reason: `Intake itself failed: ${message}`,
  fix: "Report it with this output.",
});
