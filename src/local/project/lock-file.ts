import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../contract/digest.node.ts";
import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { byCodeUnit } from "../../findings/text.ts";
import { checkJsonFile, shownPath, writeTextFile } from "../../formats/files.node.ts";
import { validate } from "../../formats/generated/project-lock.ts";
import { LIMITS } from "../../formats/limits.ts";
import { schemaUrl } from "../../formats/settings.ts";
import type { LockedServer, ProjectLock } from "../../formats/types.ts";

const LOCK_FILE = "mcp_registry.lock.json";

/** A project's lock, by server name. */
export type LockedServers = Map<string, LockedServer>;

export const lockPath = (folder: string): string => join(folder, LOCK_FILE);

export const lockDigest = (locked: LockedServer | undefined): string | undefined => locked && digestOf(locked);

export const invalidLock = (folder: string, parts: Pick<Finding, "what" | "why" | "fix" | "line">): FindingError =>
  new FindingError(error("PROJECT_LOCK_INVALID", { file: shownPath(lockPath(folder)), ...parts }));

/** A project with no lock has an empty one. Throws a `FindingError`. */
export function readProjectLock(folder: string): LockedServers {
  const path = lockPath(folder);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return new Map();
  if (!stats.isFile())
    throw invalidLock(folder, {
      what: "The lock is not a plain file",
      why: "Through a link, a cloned project could have any file of yours written.",
      fix: "Remove it, and run `hive-mcp sync`.",
    });
  const { value, text, findings } = checkJsonFile(path, validate, LIMITS.toolFileBytes);
  if (findings.length === 0) return new Map(Object.entries((value as ProjectLock).servers));
  const conflictLine = text.split("\n").findIndex((line) => line.startsWith("<<<<<<<")) + 1;
  if (conflictLine === 0) throw new FindingError(findings);
  throw invalidLock(folder, {
    line: conflictLine,
    what: "The lock has a merge conflict",
    why: "Both branches changed it. Where they added different servers, you can keep both.",
    fix: `Or take one side, and let the rest be locked again: git checkout --theirs ${LOCK_FILE} && hive-mcp sync`,
  });
}

function serverText([name, { packages, ...fields }]: [string, LockedServer]): string {
  const members = JSON.stringify(fields, null, 2).slice(2, -2);
  const tree = packages?.map((locked) => `    ${JSON.stringify(locked)}`).join(",\n");
  const text = `${JSON.stringify(name)}: {\n${members}${tree ? `,\n  "packages": [\n${tree}\n  ]` : ""}\n}`;
  return text.replace(/^/gm, "    ");
}

export const isSameLock = (a: LockedServers, b: LockedServers): boolean =>
  a.size === b.size && [...a].every(([name, locked]) => lockDigest(locked) === lockDigest(b.get(name)));

/**
 * Writes the lock, unless it says this already. Gives whether it did. No line sums up the others, and each tool and each
 * package has a line of its own, so changes to different servers merge.
 */
export function writeProjectLock(folder: string, servers: LockedServers): boolean {
  if (isSameLock(readProjectLock(folder), servers) && existsSync(lockPath(folder))) return false;
  const entries = [...servers].sort(([a], [b]) => byCodeUnit(a, b)).map(serverText);
  const body = entries.length > 0 ? `{\n${entries.join(",\n")}\n  }` : "{}";
  const text = `{\n  "$schema": "${schemaUrl("project-lock")}",\n  "format_version": 1,\n  "servers": ${body}\n}\n`;
  writeTextFile(lockPath(folder), text);
  return true;
}
