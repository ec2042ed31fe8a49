import type { Code } from "./codes.ts";
import { redactTokens } from "./tokens.ts";

export type JsonPath = (string | number)[];

/** The one right answer to a finding, applied to the value at its path. */
export type Autofix = { set: unknown } | { rename: string } | { remove: true };

export interface Finding {
  code: Code;
  severity: "error" | "warning";
  what: string;
  why: string;
  /** A command, or the exact edit. */
  fix: string;
  /** Where in a JSON or YAML value the fault is. */
  at?: JsonPath;
  /** Set when the fault is the key at that path, not its value. */
  at_key?: boolean;
  autofix?: Autofix;
  /** The words that `what` begins with, such as "The server". A caller that knows a better name can replace them. */
  subject?: string;
  /** A server's own error message, when `what` quotes one. */
  server_text?: string;
  /** The HTTP status that a server answered with. */
  http_status?: number;
  /** The known name that was probably meant. */
  suggestion?: string;
  /** Text to show as it is, such as a server's stderr. */
  detail?: string;
  file?: string;
  line?: number;
  column?: number;
  /** The part of the line around the fault, and where the fault is in it. */
  excerpt?: { text: string; start: number; length: number };
}

export type FindingParts = Omit<Finding, "code" | "severity">;

function finding(severity: Finding["severity"], code: Code, parts: FindingParts): Finding {
  // The parts may be another finding's, whose code and severity must not win. Naming them first keeps the JSON's order.
  const own = { code, severity, what: redactTokens(parts.what), why: parts.why, fix: redactTokens(parts.fix) };
  const made: Finding = Object.assign({}, own, parts, own);
  if (parts.detail) made.detail = redactTokens(parts.detail);
  if (parts.server_text) made.server_text = redactTokens(parts.server_text);
  return made;
}

export const error = (code: Code, parts: FindingParts): Finding => finding("error", code, parts);
export const warning = (code: Code, parts: FindingParts): Finding => finding("warning", code, parts);
export const asWarning = (finding: Finding): Finding => ({ ...finding, severity: "warning" });

/** `what` as a sentence about `subject`, which can be replaced later with `withSubject`. */
export const about = (subject: string, rest: string) => ({ subject, what: `${subject} ${rest}` });

/** The same finding, with a `what` that begins with `subject`. */
export function withSubject(finding: Finding, subject: string): Finding {
  const rest = finding.subject ? finding.what.slice(finding.subject.length) : `: ${finding.what}`;
  return { ...finding, subject, what: subject + rest };
}

/** All that the server itself wrote in a finding: its error message and its output. */
export const serverOutput = ({ server_text = "", detail = "" }: Finding): string => `${server_text}\n${detail}`;

export const isError = ({ severity }: Finding): boolean => severity === "error";
export const hasErrors = (findings: readonly Finding[]): boolean => findings.some(isError);

/** Stops a job that cannot go on, with what the user should be told. */
export class FindingError extends Error {
  readonly findings: Finding[];

  constructor(findings: Finding | Finding[]) {
    const all = [findings].flat();
    super(all.map(({ what }) => what).join("; "));
    this.findings = all;
  }
}

/** For a `catch` that goes on after a refusal. Anything else is a fault, and is thrown on. */
export function findingsOf(cause: unknown): Finding[] {
  if (cause instanceof FindingError) return cause.findings;
  throw cause;
}

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause));

/** Wrong use of a command, which exits with 2. */
export function usageError(what: string, fix: string): FindingError {
  return new FindingError(error("USAGE", { what, why: "The command cannot run as given.", fix }));
}
