import { error, type Finding, FindingError, hasErrors, messageOf } from "../findings/finding.ts";
import { formatFindings } from "../findings/print.ts";
import { printable } from "../findings/text.ts";
import { stringifyExactly } from "../formats/exact-numbers.ts";

/** What a command has to say. A server that owns stdout returns none. */
export interface Outcome {
  /** What `--json` prints. */
  json: unknown;
  /** What a person reads. It is made safe for the terminal on its way out. */
  text: () => string;
  /** Exits with 1. */
  failed?: boolean;
}

/** The options that every command has. */
export interface CommonOptions {
  json?: boolean;
}

/** Prints the findings and then the closing text. It fails if one of the findings is an error. */
export function withFindings<Json extends object>(
  findings: Finding[],
  json: Json,
  closing: () => string,
): Outcome & { json: Json & { findings: Finding[] } } {
  return {
    json: { ...json, findings },
    text: () => [formatFindings(findings), closing()].filter(Boolean).join("\n\n"),
    failed: hasErrors(findings),
  };
}

/** A line of progress, on stderr. */
export function progress(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** JSON leaves C1 controls and bidirectional marks as they are, and a terminal obeys them. */
export const escapeControls = (json: string): string =>
  json.replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export function printOutcome(outcome: Outcome, { json }: CommonOptions): void {
  const text = json ? escapeControls(stringifyExactly(outcome.json, 2)) : printable(outcome.text());
  if (text) process.stdout.write(`${text}\n`);
  if (outcome.failed) process.exitCode = 1;
}

function explained(cause: unknown): Finding[] {
  if (cause instanceof FindingError) return cause.findings;
  const what = messageOf(cause);
  if (cause instanceof Error && "syscall" in cause) {
    const fix = "Check the path, its permissions and the free space, then run the command again.";
    return [error("SYSTEM", { what, why: "The operating system refused it.", fix })];
  }
  const detail = cause instanceof Error ? cause.stack : undefined;
  return [error("INTERNAL", { what, why: "This is a fault in hive-mcp.", fix: "Report it with this output.", detail })];
}

export function printFailure(cause: unknown, options: CommonOptions): void {
  const findings = explained(cause);
  if (options.json) printOutcome({ json: { findings }, text: () => "" }, options);
  else progress(formatFindings(findings));
  process.exitCode = findings.some(({ code }) => code === "USAGE") ? 2 : 1;
}
