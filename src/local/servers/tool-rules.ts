import { everyTool } from "../../contract/variants.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { ToolRules } from "../../selection/rules.ts";
import type { ToolOwner } from "../../selection/tools.ts";
import { readAgent } from "../agents.ts";
import { type InstalledServer, knownListing } from "./servers.ts";

/** A project's server has its rules in the project's file, and any other in this machine's state. */
export function rulesOf({ name, project, rules }: InstalledServer): ToolRules | undefined {
  if (!project) return rules;
  const { allow, deny, read_only } = getOwnProperty(readAgent(project).selection.servers, name) ?? {};
  return { allow, deny, read_only };
}

/** A server with its rules, and its tools as last seen or else as declared. */
export function ruledServer(server: InstalledServer): ToolOwner {
  const { name, manifest } = server;
  const known = knownListing(server);
  const tools = known ? everyTool(known) : (manifest.tools ?? []);
  return { name, hive: manifest.hive, tools, markedTools: manifest.tools, rules: rulesOf(server) };
}
