import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { asWarning, error, type Finding, FindingError, findingsOf, hasErrors, isError } from "../findings/finding.ts";
import { checkJsonFile } from "../formats/files.node.ts";
import { validate } from "../formats/generated/mcp_registry.ts";
import { locate } from "../formats/json-document.ts";
import { valueAt } from "../formats/json-value.ts";
import type { AgentSelection } from "../formats/types.ts";
import { requireFolder, walkFolders } from "./folder-walk.ts";
import { withoutNulls } from "./index/shape.ts";
import { projectServerFindings } from "./project/check.ts";

export const SELECTION_FILE = "mcp_registry.json";

export interface Agent {
  /** Its folder's name. */
  name: string;
  folder: string;
  /** Its `mcp_registry.json`, when it has one. */
  file?: string;
  /** Empty when there is no file, which means no servers. */
  selection: AgentSelection;
  /** Warnings about the fields that are ignored. */
  findings: Finding[];
}

/** The names that people give to a field that takes something away, such as `deny`, `read_only` or `blockedTools`. */
const RESTRICTING_FIELD =
  /deny|denied|block|blacklist|whitelist|allow|forbid|exclu|except|disable|ignore|omit|skip|hide|hidden|only|restrict|permission/i;

/** `_comment`, `$comment` and `//` are the usual ways to write a comment in JSON. */
const COMMENT_FIELD = /^[_$/]/;

/**
 * Hive ignores a null and a field that it does not know, so such a file works here too. But a field that may be meant to
 * take something away is refused: ignoring it would give the agent what it must not have.
 */
function judge(finding: Finding, value: unknown): Finding[] {
  const { code, at = [], suggestion } = finding;
  if (code !== "SCHEMA_UNKNOWN_FIELD") return at.length === 1 && valueAt(value, at) === null ? [] : [finding];
  if (suggestion) return [finding];
  const field = String(at.at(-1));
  if (COMMENT_FIELD.test(field)) return [];
  // Hive does not read `servers`, so no field in there can be meant for it.
  if (at.length > 1) return [finding];
  if (!RESTRICTING_FIELD.test(field) || valueAt(value, at) === null) return [asWarning(finding)];
  const why = "It looks like a restriction, but nothing would enforce it, so the agent would get everything.";
  return [error("SELECTION_UNKNOWN_RULE", { ...finding, why })];
}

function readSelection(file: string): Pick<Agent, "selection" | "findings"> {
  const document = checkJsonFile(file, validate);
  const { value, findings: faults } = document;
  const findings = faults.flatMap((fault) => judge(fault, value));
  if (hasErrors(findings)) throw new FindingError(findings.filter(isError));
  const selection: AgentSelection = withoutNulls(value as object);
  const clashes = Object.entries(selection.servers ?? {}).flatMap(([name, server]) =>
    projectServerFindings(name, server),
  );
  if (clashes.length > 0) throw new FindingError(locate(clashes, document));
  return { selection, findings };
}

/** Reads an agent from its folder, or from the path of its `mcp_registry.json`. Throws a `FindingError`. */
export function readAgent(path: string): Agent {
  const folder = requireFolder(basename(path) === SELECTION_FILE ? dirname(path) : path);
  const file = join(folder, SELECTION_FILE);
  const agent = { name: basename(folder), folder };
  return existsSync(file) ? { ...agent, file, ...readSelection(file) } : { ...agent, selection: {}, findings: [] };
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
