import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { text } from "node:stream/consumers";
import { FindingError, isError, messageOf, usageError } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { parseExactly } from "../../formats/exact-numbers.ts";
import { installedSkillFolder } from "../../local/skills.ts";
import { runEvent } from "../../local/skills-log.ts";
import { skillRefusals } from "../../local/skills-policy.ts";
import { isSkillFolder } from "../../skills/folder.ts";
import { loadSkill } from "../../skills/load.ts";
import { createRunner, failedResult, type SkillResult } from "../../skills/run/runner.ts";
import { sandboxWarning } from "../../skills/run/start.ts";
import { SKILL_FILE } from "../../skills/skill.ts";
import { type CommonOptions, printOutcome, progress } from "../outcome.ts";
import { record } from "./skill-record.ts";

function parseInputs(json: string): unknown {
  try {
    return parseExactly(json);
  } catch (cause) {
    const fix = `Quote it for your shell, as in --input '{"text": "Hello"}', or pipe it to --input -.`;
    throw usageError(`--input is not JSON (${messageOf(cause)})`, fix);
  }
}

function folderOf(target: string): string {
  if (basename(target) === SKILL_FILE) return dirname(target);
  const isPath = /^\.|[/\\]/.test(target) || (target.includes(".") && existsSync(target));
  if (isSkillFolder(target) || isPath) return target;
  const folder = installedSkillFolder(target);
  const refusal = skillRefusals()(folder);
  if (refusal) throw new FindingError(refusal);
  return folder;
}

async function resultOf(folder: string, inputs: unknown): Promise<SkillResult> {
  const { skill, findings } = loadSkill(folder);
  if (!skill) return failedResult(findings.filter(isError));
  const warnings = [...findings, ...[(await sandboxWarning()) ?? []].flat()];
  if (warnings.length > 0) progress(formatFindings(warnings));
  let printed = "";
  const result = await createRunner({ onPrinted: (text) => (printed = text) }).run(skill, inputs);
  // A failure's finding shows it.
  if (printed && result.status === "success") progress(printed);
  record(runEvent("cli", skill, result));
  return result;
}

export async function run(target: string, options: CommonOptions & { input: string }): Promise<undefined> {
  const inputs = parseInputs(options.input === "-" ? await text(process.stdin) : options.input);
  const result = await resultOf(folderOf(target), inputs);
  const failed = result.status !== "success";
  if (failed && !options.json) progress(formatFindings(result.findings));
  // The text form is JSON too. The findings were printed above it.
  const json = options.json ? result : { ...result, findings: undefined };
  printOutcome({ json, text: () => "", failed }, { json: true });
}
