import { asWarning, type Finding, findingsOf } from "../../findings/finding.ts";
import { shownPath } from "../../formats/files.node.ts";
import { selectServers } from "../../selection/select.ts";
import { selectable, serversOfAgent } from "../agent-servers.ts";
import { readAgent } from "../agents.ts";
import { readServers } from "../servers/store.ts";

/** What the folder's `mcp_registry.json`, if it has one, asks for and does not get. */
export function agentFindings(folder: string): Finding[] {
  try {
    const agent = readAgent(folder);
    const { file, selection, findings } = agent;
    if (!file) return [];
    const unmet = selectServers(selection, serversOfAgent(agent).map(selectable), [], readServers()).findings;
    return [...findings, ...unmet.map((finding) => ({ ...finding, file: shownPath(file) }))];
  } catch (cause) {
    return findingsOf(cause).map(asWarning);
  }
}
