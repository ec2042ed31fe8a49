import { error, FindingError, hasErrors } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { commandLine } from "../../launch/shell.ts";
import { readAgent } from "../../local/agents.ts";
import type { Consent } from "../../local/install/dialogue.ts";
import { nearestAgentFolder, projectOf } from "../../local/project/project.ts";
import { syncWords } from "../../local/project/servers.ts";
import { type SyncResult, syncProject } from "../../local/project/sync.ts";
import { hasRules } from "../../selection/rules.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";

interface Options extends Consent {
  frozen?: boolean;
  timeout?: number;
}

export async function run(dir: string | undefined, options: Options): Promise<Outcome> {
  const agent = readAgent(dir ?? nearestAgentFolder() ?? ".");
  if (!agent.file)
    throw new FindingError(
      error("FILE_UNREADABLE", {
        what: `There is no mcp_registry.json in ${agent.folder}`,
        why: "It names the servers to install.",
        fix: "Run this in the project's folder, or start the file with: hive-mcp install NAME --project",
      }),
    );
  const project = projectOf(agent);
  const { frozen, yes, acceptSensitive } = options;
  const flags = [frozen && "--frozen", yes && "--yes", acceptSensitive && "--accept-sensitive"].filter(
    (flag) => typeof flag === "string",
  );
  const retry = [...syncWords(project.folder), ...flags];
  const { servers, isLockChanged, findings } = await syncProject(project, { ...options, retry }, terminalDialogue());
  const installed = servers.filter(({ status }) => status === "installed").map(({ name }) => name);
  if (installed.length > 0 || Object.values(agent.selection.servers ?? {}).some(hasRules)) {
    const { ruleWarningsOf, shadowWarningsOf } = await import("../../local/agent-servers.ts");
    findings.push(...ruleWarningsOf(agent), ...shadowWarningsOf(agent, installed));
  }

  const text = () => {
    const changed = servers.filter(({ status }) => status !== "unchanged");
    const serve = commandLine("serve", "--agent", shownPath(project.folder));
    return [
      ...changed.map(describe),
      ...(isLockChanged ? ["Wrote mcp_registry.lock.json. Commit it with mcp_registry.json."] : []),
      ...(hasErrors(findings) ? [] : [`${counted(servers.length, "server")} in sync.`]),
      ...(changed.length > 0 && !hasErrors(findings) ? [`Next: point your client at \`${serve}\`.`] : []),
    ].join("\n");
  };
  return withFindings(
    [...agent.findings, ...findings],
    { project: project.folder, servers, lock_changed: isLockChanged },
    text,
  );
}

const describe = ({ name, version, status }: SyncResult["servers"][number]): string =>
  status === "installed" ? `Installed ${name}${version ? ` ${version}` : ""}.` : `${name} was not installed.`;
