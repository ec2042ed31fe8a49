import { didYouMean } from "../../findings/did-you-mean.ts";
import { shownPath } from "../../formats/files.node.ts";
import { missingCredentials } from "../../launch/credentials.ts";
import { commandLine } from "../../launch/shell.ts";
import { fileWarnings, selectable, serversOfAgent } from "../../local/agent-servers.ts";
import { type Agent, readAgent } from "../../local/agents.ts";
import { withoutSecrets } from "../../local/servers/secrets.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import { setCommand } from "../../local/servers/settings.ts";
import { type Explanation, explainServer, explanationLines, serversWithTool } from "../../selection/explain.ts";
import { type Outcome, withFindings } from "../outcome.ts";

export function run(name: string, options: { agent: string }): Outcome {
  const agent = readAgent(options.agent);
  const servers = serversOfAgent(agent);
  const available = servers.map(selectable);
  const explain = (subject: string) => {
    const explanation = explainServer(subject, agent.selection, available);
    const server = servers.find((candidate) => candidate.name === subject);
    return { ...explanation, notes: server ? troubles(server) : [] };
  };

  const warnings = fileWarnings(agent, available);

  const isServer = servers.some((server) => server.name === name) || agent.selection.include?.includes(name);
  const owners = isServer ? [] : serversWithTool(name, available).map(explain);
  if (owners.length > 0) {
    const blocks = owners.map((owner) => describe(owner, agent, `${owner.name} has the tool ${name}.`));
    return withFindings(warnings, { agent: agent.folder, tool: name, servers: owners }, () => blocks.join("\n\n"));
  }
  const explanation = explain(name);
  const guess = isServer
    ? undefined
    : didYouMean(
        name,
        servers.map((server) => server.name),
      );
  if (guess) explanation.notes.push(guess);
  return withFindings(warnings, { agent: agent.folder, ...explanation }, () => describe(explanation, agent, name));
}

/** Reasons why an agent may not get the tools of a server that it has selected. */
function troubles(server: InstalledServer): string[] {
  const { name, manifest, values, health, kind } = server;
  if (server.kind === "damaged" && server.needsSync) return [];
  const doctor = commandLine("doctor", name);
  return withoutSecrets(server, [
    ...missingCredentials(manifest, values).map(
      ({ env_var }) => `It has no ${env_var}: ${setCommand(["config", name], [env_var])}`,
    ),
    ...(health.state === "failing" || kind === "damaged" ? [`It is not in working order: ${doctor}`] : []),
  ]);
}

function describe(explanation: Explanation & { notes: string[] }, { file, folder }: Agent, heading: string): string {
  const source = file
    ? `Agent: ${shownPath(file)}`
    : `There is no mcp_registry.json in ${folder}, so the agent gets no servers.`;
  return [heading, source, ...explanationLines(explanation), ...explanation.notes].join("\n  ");
}
