import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** No shell expands a `~` that a client's config puts in a variable. */
export const absolutePath = (path: string, from = ""): string =>
  resolve(
    from,
    path.replace(/^~(?=$|[/\\])/, () => homedir()),
  );

export const hiveHome = (): string => absolutePath(process.env.HIVE_HOME || "~/.hive");

/** A path in `$HIVE_HOME/mcp_registry/`, the folder that this command shares with Hive's own client. */
export const statePath = (...parts: string[]): string => join(hiveHome(), "mcp_registry", ...parts);

/** A server's name may hold any character, and a file's may not. */
export const fileNameOf = (name: string): string =>
  name.replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`).slice(0, 120);

const addressKeys = new Map<string, string>();

/** A folder's name for an index's address or a project's path. It is remembered, since each path of a project needs it. */
export function addressKey(address: string): string {
  const key = addressKeys.get(address) ?? createHash("sha256").update(address).digest("hex").slice(0, 16);
  addressKeys.set(address, key);
  return key;
}

/** A path in the state of one project's servers, or with no project, of the whole machine's. Both have the same layout. */
export const storePath = (project: string | undefined, ...parts: string[]): string =>
  project === undefined ? statePath(...parts) : statePath("projects", addressKey(project), ...parts);

/** Holds what a confined server keeps from one release to the next, such as its home. */
export const dataFolder = ({ name, project }: { name: string; project?: string }): string =>
  storePath(project, "data", fileNameOf(name));
