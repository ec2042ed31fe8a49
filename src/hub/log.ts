import { error, type Finding, FindingError, messageOf } from "../findings/finding.ts";
import { printable } from "../findings/text.ts";

/** Writes one line of JSON. A finding's fields can be spread into it. */
export type Log = (event: string, fields?: object) => void;

export const logToStderr: Log = (event, fields) => {
  const line = JSON.stringify({ time: new Date().toISOString(), event, ...fields }, (_key, value) =>
    typeof value === "string" ? printable(value) : value,
  );
  process.stderr.write(`${line}\n`);
};

/** Whatever was thrown, as findings: a running hub reports a fault and goes on. */
export function findingsIn(cause: unknown): Finding[] {
  if (cause instanceof FindingError) return cause.findings;
  const fix = "Report it with the hub's log.";
  return [error("INTERNAL", { what: messageOf(cause), why: "The hub did not expect this.", fix })];
}

export function logFailure(log: Log, event: string, cause: unknown, fields?: object): void {
  for (const finding of findingsIn(cause)) log(event, { ...fields, ...finding });
}
