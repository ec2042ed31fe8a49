import { type Finding, warning } from "../findings/finding.ts";
import { listed, quoted } from "../findings/text.ts";
import type { AgentSelection } from "../formats/types.ts";
import { comparable } from "./tool-names.ts";
import { hasTool, type ToolOwner, type ToolRule } from "./tools.ts";

export interface Exclusions {
  servers: Set<string>;
  toolRule: ToolRule;
  findings: Finding[];
}

const ONLY_EXACT_IN_HIVE = "The hub leaves it out, but Hive's own client reads only a server's exact name here.";

function inexactName(written: string, servers: string[], toolOwners: string[]): Finding {
  const name = `${quoted(written)} in "exclude"`;
  if (servers.length > 0) {
    const meant = listed(servers.map(quoted));
    const what = `${name} is taken to mean ${meant}`;
    return warning("SELECTION_INEXACT_EXCLUDE", { what, why: ONLY_EXACT_IN_HIVE, fix: `Write it as ${meant}.` });
  }
  if (toolOwners.length > 0) {
    const owners = listed(toolOwners.map(quoted));
    return warning("SELECTION_INEXACT_EXCLUDE", {
      what: `${name} is not a server, but a tool of ${owners}`,
      why: ONLY_EXACT_IN_HIVE,
      fix: `Connect the agent through \`hive-mcp serve\`, or exclude all of ${owners}.`,
    });
  }
  return warning("SELECTION_INEXACT_EXCLUDE", {
    what: `${name} is not the name of an installed server or of a known tool`,
    why: "It takes nothing away from the agent now.",
    fix: "Check the spelling against `hive-mcp list`. If the server is just not installed here, nothing is wrong.",
  });
}

/**
 * Works out what `exclude` takes away. A name that is not exactly a server's still removes the server or the tool that it
 * was meant for, with a warning: a small mistake must not give the agent what it should not have.
 */
export function exclusionsOf(
  { exclude = [], include = [] }: AgentSelection,
  servers: readonly ToolOwner[],
  builtIn: readonly ToolOwner[],
): Exclusions {
  const names = [...new Set([...servers.map(({ name }) => name), ...include])];
  const excludedServers = new Set(exclude);
  const excludedTools = new Set<string>();
  const findings: Finding[] = [];

  for (const written of new Set(exclude.filter((name) => !names.includes(name)))) {
    const wanted = comparable(written.trim());
    const matches = (name: string) => comparable(name) === wanted;
    const meant = names.filter(matches);
    for (const name of meant) excludedServers.add(name);
    if (meant.length === 0) excludedTools.add(wanted);
    const toolOwners = [...servers, ...builtIn].filter((server) => hasTool(server, matches)).map(({ name }) => name);
    findings.push(inexactName(written, meant, toolOwners));
  }

  const isExcluded = (name: string) => excludedTools.size > 0 && excludedTools.has(comparable(name));
  const toolRule: ToolRule = (_server, tool, name) =>
    isExcluded(tool.name) || isExcluded(name) ? 'it is in "exclude"' : undefined;
  return { servers: excludedServers, toolRule, findings };
}
