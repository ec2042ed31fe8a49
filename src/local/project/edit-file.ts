import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { patchJson } from "../../clients/edit-json.ts";
import { writeTextFile } from "../../formats/files.node.ts";
import { toJsonText } from "../../formats/json-value.ts";
import type { AgentSelection } from "../../formats/types.ts";
import { readAgent, SELECTION_FILE } from "../agents.ts";
import { withLock } from "../state/lock.ts";
import { type Project, projectOf } from "./project.ts";

/** Changes a project's `mcp_registry.json`, or makes it. Only the text of what changes is touched. */
export function editProjectFile(
  folder: string,
  change: (selection: AgentSelection) => AgentSelection,
): Promise<Project> {
  const path = join(folder, SELECTION_FILE);
  return withLock(() => {
    if (existsSync(path)) {
      // Refuses a file with a fault in it.
      readAgent(folder);
      const [, byteOrderMark = "", text = ""] = /^(\ufeff?)(.*)$/s.exec(readFileSync(path, "utf8")) ?? [];
      const before = JSON.parse(text);
      const edited = patchJson(text, [], before, change(before));
      if (edited !== text) writeTextFile(path, byteOrderMark + edited);
    } else writeTextFile(path, toJsonText(change({})));
    return projectOf(readAgent(folder));
  });
}

/** A copy of an object without these keys. */
export const without = <T>(record: Record<string, T>, keys: string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
