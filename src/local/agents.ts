import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asWarning, type Finding, FindingError, findingsOf } from "../findings/finding.ts";
import { checkJsonFile } from "../formats/files.node.ts";
import { validate } from "../formats/generated/mcp_registry.ts";
import { valueAt } from "../formats/json-value.ts";
import type { AgentSelection } from "../formats/types.ts";
import { requireFolder, walkFolders } from "./folder-walk.ts";
import { withoutNulls } from "./index/shape.ts";

const SELECTION_FILE = "mcp_registry.json";

export interface Agent {
  /** Its folder's name. */
  name: string;
  folder: string;
  /** Its `mcp_registry.json`, when it has one. */
  file?: string;
  /** Empty when there is no file, which means no servers. */
  selection: AgentSelection;
}

/**
 * Hive passes over a null and a field that it does not know, so such a file works here too. A field that is nearly one of
 * ours is still refused, since a misspelt `exclude` would give the agent what it must not have.
 */
function readSelection(file: string): AgentSelection {
  const { value, findings } = checkJsonFile(file, validate);
  const isPassedOver = ({ code, at = [], fix }: Finding) =>
    code === "SCHEMA_UNKNOWN_FIELD" ? !fix.startsWith("Did you mean") : at.length === 1 && valueAt(value, at) === null;
  const faults = findings.filter((finding) => !isPassedOver(finding));
  if (faults.length > 0) throw new FindingError(faults);
  return withoutNulls(value as object);
}

/** Reads an agent from its folder, or from the path of its `mcp_registry.json`. Throws a `FindingError`. */
export function readAgent(path: string): Agent {
  const folder = requireFolder(basename(path) === SELECTION_FILE ? dirname(path) : path);
  const file = join(folder, SELECTION_FILE);
  const agent = { name: basename(folder), folder };
  return existsSync(file) ? { ...agent, file, selection: readSelection(file) } : { ...agent, selection: {} };
}

/** Every agent in or under a folder. One that cannot be read is a warning, and the others are still found. */
export function findAgents(root: string): { agents: Agent[]; findings: Finding[] } {
  const { files, findings } = walkFolders(requireFolder(root));
  const agents = files
    .filter(({ name }) => name === SELECTION_FILE)
    .flatMap(({ folder }) => {
      try {
        return readAgent(folder);
      } catch (cause) {
        findings.push(...findingsOf(cause).map(asWarning));
        return [];
      }
    });
  return { agents, findings };
}
