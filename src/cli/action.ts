import { appendFileSync } from "node:fs";
import { type Finding, findingsOf, usageError } from "../findings/finding.ts";
import { listed } from "../findings/text.ts";
import { launchedPackage } from "../launch/blocks.ts";
import { readEntry } from "../manifest/entry.node.ts";
import { FAIL_ON } from "../review/author-check.ts";
import { setOutput, variable } from "../review/jobs/job.ts";
import { authorSummary } from "../review/report/author-summary.ts";
import { run as test } from "./commands/test.ts";

function runTest(path: string, packageFiles: string[]) {
  const failOn = FAIL_ON.find((choice) => choice === process.env.INPUT_FAIL_ON);
  if (!failOn) throw usageError('"fail-on" has an unknown value', `Use ${listed([...FAIL_ON], "or")}.`);
  if (packageFiles.length > 1)
    throw usageError(`"package" matches ${listed(packageFiles)}`, "Give a pattern that matches one file.");
  const [file] = packageFiles;
  // The recorded release always matches its own contract, so with no file the newest published one is tested.
  const update = !file && launchedPackage(readEntry(path).manifest) !== undefined;
  return test(path, { failOn, package: file, update, env: process.env.INPUT_ENV?.match(/\S+/g) ?? [] });
}

/** `action.yml`: runs `hive-mcp test` in an author's repository, and writes the step's summary and outputs. */
export async function runAction(packageFiles: string[]): Promise<Finding[]> {
  const path = variable("INPUT_PATH");
  const summarize = (text: string) => appendFileSync(variable("GITHUB_STEP_SUMMARY"), `${text}\n`);
  try {
    const { json } = await runTest(path, packageFiles);
    const wasListed = json.protocol_version !== undefined;
    summarize(authorSummary(path, json.findings, wasListed ? json : undefined));
    if (wasListed) setOutput("bump", json.bump ?? "none");
    return json.findings;
  } catch (cause) {
    summarize(authorSummary(path, findingsOf(cause)));
    throw cause;
  }
}
