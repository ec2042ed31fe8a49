import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { type Finding, findingsOf, hasErrors, usageError } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { printable } from "../../findings/text.ts";
import { readJsonFile } from "../../formats/files.node.ts";
import { LIMITS } from "../../formats/limits.ts";
import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import type { Review } from "../decide/review.ts";
import { annotations } from "../report/annotations.ts";
import { renderReport, SIZE_LIMITS } from "../report/comment.ts";
import { withPackageCredentials } from "./package-credentials.ts";

export interface Job {
  root: string;
  now: Date;
  /** The folder that is uploaded, or was downloaded. */
  results: () => string;
  log: (line: string) => void;
}

export function variable(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw usageError(`${name} is not set`, "Run this script from its workflow.");
}

export const readEvent = <Event>(): Event =>
  readJsonFile(variable("GITHUB_EVENT_PATH"), () => true, LIMITS.toolFileBytes);

export const setOutput = (name: string, value: string): void =>
  appendFileSync(variable("GITHUB_OUTPUT"), `${name}=${value}\n`);

export const writeSummary = (review: Review): void =>
  appendFileSync(variable("GITHUB_STEP_SUMMARY"), `${renderReport(review, SIZE_LIMITS.summary)}\n`);

const log = (line: string) => console.log(printable(line));

/** Runs one job of a registry's workflows. */
export function runJob(work: (job: Job) => Promise<Finding[]> | Finding[]): Promise<void> {
  const results = () => variable("RESULTS");
  return runStep(() =>
    withPackageCredentials(() => work({ root: requireRegistryRoot(), now: new Date(), results, log })),
  );
}

/**
 * Runs a workflow's step and annotates its findings. Workflow commands are turned off meanwhile, because the log has
 * untrusted text.
 */
export async function runStep(work: () => Promise<Finding[]>): Promise<void> {
  const resume = randomUUID();
  console.log(`::stop-commands::${resume}`);
  let findings: Finding[];
  try {
    findings = await work();
  } catch (cause) {
    findings = findingsOf(cause);
  }
  log(formatFindings(findings));
  console.log([`::${resume}::`, ...annotations(findings)].join("\n"));
  if (hasErrors(findings)) process.exitCode = 1;
}
