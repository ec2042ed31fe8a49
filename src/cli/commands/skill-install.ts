import { installSkill } from "../../local/skills-install.ts";
import { summaryOf } from "../../skills/skill.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { record } from "./skill-record.ts";

export async function run(source: string, options: { index?: string; overwrite?: boolean }): Promise<Outcome> {
  const { definition, folder, replaced, digest, findings } = await installSkill(source, options);
  const { name, version, execution } = definition;
  record({ event: "install", via: "cli", status: "success", skill: name, version, digest });
  const servedAs = execution ? `a tool${execution.network ? ", whose script uses the network" : ""}` : "a prompt";
  return withFindings(
    findings,
    { ...summaryOf(definition), folder, replaced, digest },
    () =>
      `${replaced ? "Replaced" : "Installed"} ${[name, version].join(" ").trim()} in ${folder}\n\`hive-mcp serve\` offers it as ${servedAs}.`,
  );
}
