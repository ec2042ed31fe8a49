import { shownPath } from "../../formats/files.node.ts";
import { fileWarnings, selectable, serversOfAgent } from "../../local/agent-servers.ts";
import { findAgents } from "../../local/agents.ts";
import { currentProject } from "../../local/project/project.ts";
import { serversHere } from "../../local/project/servers.ts";
import { requireServer } from "../../local/servers/find.ts";
import { resolvedConfig, type Setting } from "../../local/servers/resolved-config.ts";
import { readServers } from "../../local/servers/store.ts";
import { ruledServer, rulesOf } from "../../local/servers/tool-rules.ts";
import { explainServer, explanationLines } from "../../selection/explain.ts";
import { unmatchedRules } from "../../selection/rules.ts";
import { type Outcome, withFindings } from "../outcome.ts";

export function run(name: string, options: { agents: string }): Outcome {
  const server = requireServer(name);
  const { enabled, pinned, version } = server;
  const config = resolvedConfig(server);
  const rules = rulesOf(server);
  const ofProject = server.project && { servers: currentProject()?.selection.servers };
  const withoutAgent = explainServer(name, { profile: "all", ...ofProject }, serversHere().map(selectable));
  const machine = readServers();
  const found = findAgents(options.agents);
  // To an agent in another project, the name may mean another server.
  const concerned = found.agents.flatMap((agent) => {
    const servers = serversOfAgent(agent, machine);
    const isThisInstance = servers.some((one) => one.name === name && one.project === server.project);
    return isThisInstance ? { ...agent, available: servers.map(selectable) } : [];
  });
  const agents = concerned.map(({ name: agent, folder, selection, available }) => ({
    agent,
    folder,
    ...explainServer(name, selection, available),
  }));

  const section = (heading: string, lines: string[]) => [heading, ...lines].join("\n  ");
  return withFindings(
    [
      ...found.findings,
      ...(concerned.length > 0 ? [] : unmatchedRules(ruledServer(server))),
      ...concerned.flatMap((agent) => fileWarnings(agent, agent.available)),
    ],
    { name, version, enabled, pinned, config, rules, without_agent: withoutAgent, agents },
    () =>
      [
        section(
          `${name} ${version} (${enabled ? "enabled" : "disabled"}${pinned ? ", pinned" : ""})`,
          config.map(settingLines),
        ),
        section('With every installed server, as under "profile": "all"', explanationLines(withoutAgent)),
        ...agents.map((agent) => section(`Agent ${shownPath(agent.folder)}`, explanationLines(agent))),
        ...(agents.length > 0 ? [] : ["No agent was found. Name their folder with --agents."]),
      ].join("\n\n"),
  );
}

const settingLines = ({ key, value, source }: Setting): string => `${key}: ${value ?? "none"}\n    ← ${source}`;
