import type { ToolFilter } from "../clients/tool-filter.ts";
import { allowedTools } from "./rules.ts";
import type { ToolOwner } from "./tools.ts";

const isExact = (pattern: string): boolean => !pattern.includes("*");

/**
 * A server's rules for a client that reads only exact names. Undefined when that takes a list of tools, and none is known.
 * A pattern in `deny` gives a list of what is allowed too, since it may match a tool that appears later.
 */
export function toolFilterOf(server: ToolOwner): ToolFilter | undefined {
  const { allow, deny = [], read_only } = server.rules ?? {};
  const needsTools = read_only || ![...(allow ?? []), ...deny].every(isExact);
  if (needsTools && server.tools.length === 0) return undefined;

  const namesOf = (tools: ToolOwner["tools"]) => tools.map(({ name }) => name);
  const tools = server.tools.length > 0 ? server.tools : (allow ?? []).map((name) => ({ name }));
  const notDenied = namesOf(allowedTools({ ...server, tools, rules: { deny } }));
  const denied = namesOf(tools).filter((name) => !notDenied.includes(name));
  return {
    ...((allow || needsTools) && { allow: namesOf(allowedTools({ ...server, tools })) }),
    deny: [...new Set([...denied, ...deny.filter(isExact)])],
  };
}
