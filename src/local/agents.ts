import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Finding, FindingError } from "../findings/finding.ts";
import { readJsonFile } from "../formats/files.node.ts";
import { validate } from "../formats/generated/mcp_registry.ts";
import type { AgentSelection } from "../formats/types.ts";
import { requireFolder, walkFolders } from "./folder-walk.ts";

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

/** Reads an agent from its folder, or from the path of its `mcp_registry.json`. Throws a `FindingError`. */
export function readAgent(path: string): Agent {
  const folder = requireFolder(basename(path) === SELECTION_FILE ? dirname(path) : path);
  const file = join(folder, SELECTION_FILE);
  const agent = { name: basename(folder), folder };
  return existsSync(file) ? { ...agent, file, selection: readJsonFile(file, validate) } : { ...agent, selection: {} };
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
        if (!(cause instanceof FindingError)) throw cause;
        findings.push(...cause.findings.map((finding): Finding => ({ ...finding, severity: "warning" })));
        return [];
      }
    });
  return { agents, findings };
}
