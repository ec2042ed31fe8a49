import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { error, type Finding, FindingError, messageOf, warning } from "../findings/finding.ts";
import { byCodeUnit } from "../findings/text.ts";
import { readJsonFile, shownPath } from "../formats/files.node.ts";
import { validate } from "../formats/generated/mcp_registry.ts";
import type { AgentSelection } from "../formats/types.ts";

const SELECTION_FILE = "mcp_registry.json";
const MAX_DEPTH = 6;
const MAX_FOLDERS = 20_000;

/** Folders that hold other people's code, or the tools' own. */
export const isForeignFolder = (name: string): boolean =>
  name.startsWith(".") || ["node_modules", "venv", "vendor", "site-packages", "__pycache__"].includes(name);

export interface Agent {
  /** Its folder's name. */
  name: string;
  folder: string;
  /** Its `mcp_registry.json`, when it has one. */
  file?: string;
  /** Empty when there is no file, which means no servers. */
  selection: AgentSelection;
}

export function requireFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return resolve(path);
  throw new FindingError(
    error("FILE_UNREADABLE", {
      file: shownPath(path),
      what: "There is no such folder",
      why: "The command reads it.",
      fix: "Check the path.",
    }),
  );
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
  const agents: Agent[] = [];
  const findings: Finding[] = [];
  const queue = [{ folder: requireFolder(root), depth: 0 }];
  const incomplete = (folder: string, what: string, fix: string) =>
    warning("AGENT_SEARCH_INCOMPLETE", { file: shownPath(folder), what, why: "Agents in it may be missed.", fix });

  for (const [visited, { folder, depth }] of queue.entries()) {
    if (visited === MAX_FOLDERS) {
      findings.push(incomplete(root, `The search stopped after ${MAX_FOLDERS} folders`, "Name a smaller folder."));
      break;
    }
    try {
      const children = readdirSync(folder, { withFileTypes: true });
      for (const child of children) {
        if (depth < MAX_DEPTH && child.isDirectory() && !isForeignFolder(child.name))
          queue.push({ folder: join(folder, child.name), depth: depth + 1 });
      }
      if (children.some(({ name }) => name === SELECTION_FILE)) agents.push(readAgent(folder));
    } catch (cause) {
      if (cause instanceof FindingError)
        findings.push(...cause.findings.map((finding): Finding => ({ ...finding, severity: "warning" })));
      else findings.push(incomplete(folder, messageOf(cause), "Check its permissions."));
    }
  }
  return { agents: agents.sort((a, b) => byCodeUnit(a.folder, b.folder)), findings };
}
