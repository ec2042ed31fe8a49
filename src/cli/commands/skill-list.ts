import { asWarning } from "../../findings/finding.ts";
import { firstSentence, truncate } from "../../findings/text.ts";
import { readInstalledSkills } from "../../local/skills.ts";
import { summaryOf } from "../../skills/skill.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

export function run(): Outcome {
  const installed = readInstalledSkills();
  const skills = [...installed.skills.values()].map(({ definition, path }) => ({
    ...summaryOf(definition),
    folder: path,
  }));
  // A broken skill does not make the list fail.
  const findings = installed.failed.flatMap(({ findings }) => findings.map(asWarning));
  const rows = skills.map(({ name, version = "", kind, description }) => [
    name,
    version,
    kind,
    truncate(firstSentence(description), 80),
  ]);
  return withFindings(findings, { skills }, () =>
    rows.length > 0
      ? table([["NAME", "VERSION", "KIND", "DESCRIPTION"], ...rows])
      : "No skills are installed. Try: hive-mcp search --kind skill text",
  );
}
